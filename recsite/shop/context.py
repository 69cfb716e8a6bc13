"""What every presenter draws on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import Http404

from critiquing.domain import PRICE
from critiquing.reviewers import BuyerKind
from explain.needs.text import LONGEST_TEXT
from explain.ranking import Ranking
from explain.settings import Settings
from explain.turns import Turn
from recsite.catalog.models import Catalog
from recsite.shop import visits
from recsite.shop.formatting import Card, Formatter, formatter_of
from recsite.shop.models import Step, Visit


@dataclass
class ShopContext:
    """A catalog under some settings, with or without a visit."""

    catalog: Catalog
    formatter: Formatter
    settings: Settings
    visit: Visit | None

    @staticmethod
    def of_visit(visit: Visit) -> "ShopContext":
        formatter = formatter_of(visit.snapshot_id)
        catalog = Catalog.objects.select_related("appearance").get(pk=formatter.snapshot.catalog_id)
        return ShopContext(catalog, formatter, visits.settings_of(visit), visit)

    def at(self, turn: Turn, step: Step | None, shortlist: Sequence[str]) -> "StepContext":
        formatter = self.formatter.with_topics(turn.state.preferences.weights)
        return StepContext(
            self.catalog, formatter, self.settings, self.visit, turn, step, shortlist
        )

    @cached_property
    def hosted(self) -> bool:
        return bool(self.visit and self.visit.hosted)

    @cached_property
    def shows_opinions(self) -> bool:
        return self.settings.shows_opinions and self.formatter.snapshot.plain.mined

    @cached_property
    def takes_words(self) -> bool:
        return self.settings.own_words and self.settings.ranks

    @cached_property
    def answers_questions(self) -> bool:
        return self.settings.answers_questions and self.shows_opinions

    @cached_property
    def shows_verdicts(self) -> bool:
        return self.settings.shows_verdicts and self.shows_opinions

    @cached_property
    def remote_pictures(self) -> bool:
        return self.catalog.remote_pictures and not self.hosted

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        if not (self.settings.rank_with_reviews and self.settings.ranks):
            return ()
        return self.formatter.snapshot.recommender(self.settings.recommender).kinds

    @cached_property
    def weighed(self) -> list[str]:
        """The features whose weight can move the ranking."""
        formatter = self.formatter
        uses_opinions = self.settings.rank_with_reviews and formatter.products.opinions.known.any()
        return list(formatter.domain.keys) if uses_opinions else formatter.valued

    def require(self, is_offered: bool) -> None:
        """What a visit's settings leave out cannot be reached by its address either."""
        if not is_offered:
            raise Http404

    def picture_of(self, product: str) -> str:
        return self.formatter.snapshot.info[product].picture_address(self.remote_pictures)

    def card_at(self, row: int) -> Card:
        if not 0 <= row < len(self.formatter.products):
            raise Http404
        return self.formatter.card(self.formatter.products.ids[row])

    def values(self) -> dict[str, Any]:
        """What every template can use."""
        snapshot = self.formatter.snapshot
        return {
            "catalog": self.catalog,
            "snapshot": snapshot,
            "noun": snapshot.domain.noun,
            "nouns": snapshot.domain.name,
            "visit": self.visit,
            "hosted": self.hosted,
            "task": self.visit.task if self.visit else "",
            "shows_opinions": self.shows_opinions,
            "takes_words": self.takes_words,
            "answers_questions": self.answers_questions,
            "longest_text": LONGEST_TEXT,
            "ranks": self.settings.ranks,
            "critiques": self.settings.critiques,
        }


@dataclass
class StepContext(ShopContext):
    """The same at one turn. It has no step if it is only the preview of a shared link."""

    turn: Turn
    step: Step | None
    shortlist: Sequence[str]

    @staticmethod
    def of_step(step: Step, shortlist: Sequence[str]) -> "StepContext":
        return ShopContext.of_visit(step.visit).at(visits.turn_of(step), step, shortlist)

    @cached_property
    def ranking(self) -> Ranking:
        """For looks. A step's own page is drawn from what the step stored, and ranks nothing."""
        turn = self.turn
        return Ranking(self.formatter.snapshot, self.settings, turn.state, turn.page.weights)

    @cached_property
    def here(self) -> str:
        """The step's address, from which those of its looks follow."""
        return self.step.get_absolute_url() if self.step else ""

    def values(self) -> dict[str, Any]:
        return super().values() | {
            "here": self.here,
            "step": self.step,
            "undo": self.step and self.step.undo and self.step.address_of(self.step.undo),
            "saved_count": len(self.shortlist),
            "has_prices": PRICE in self.formatter.valued,
        }
