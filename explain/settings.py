"""The settings of a visit. A study's condition is one of these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator

from critiquing import reviewers
from critiquing.ranking.learning import LEARNERS
from critiquing.ranking.utility import ALPHA
from critiquing.registry import Registry
from critiquing.types import Record
from explain.categories import RULES


@dataclass(frozen=True)
class Interface:
    """How the alternatives are laid out, and whether mined opinions can be seen and critiqued."""

    title: str
    layout: Literal["categories", "list", "filters"]
    shows_opinions: bool
    critiques: bool = True  # whether there are forms and buttons to state and critique with


INTERFACES = Registry(
    "interfaces",
    {
        "senti-org": Interface("Grouped by specifications and opinions", "categories", True),
        "org": Interface("Grouped by specifications only", "categories", False),
        "list": Interface("A plain ranked list", "list", True),
        "filters": Interface("Filters and sorting only", "filters", False, critiques=False),
        "ask": Interface("Own words and a ranked list", "list", True, critiques=False),
    },
)
# The settings that name a method, each with the methods that it can name.
REGISTRIES: dict[str, Registry[Any]] = {
    "interface": INTERFACES,
    "rule": RULES,
    "recommender": reviewers.METHODS,
    "learner": LEARNERS,
}
STORED = object()  # the context of settings that must open though their plug-in has gone
# What format 1 had no setting for. Its visits and designs never gain what came later.
NOT_IN_FORMAT_1 = dict.fromkeys(
    ("priorities_lead", "resemblance", "reviewers_chose", "own_words", "ask_reviews", "verdicts"),
    False,
)


class Settings(Record):
    """How products are ranked and shown."""

    interface: str = Field(
        "senti-org",
        description="Categories titled with values and opinions (senti-org), categories with no "
        "opinion shown anywhere (org), a plain ranked list (list), an ordinary shop's filters and "
        "sorting (filters), or own words and a ranked list with no critiques (ask).",
    )
    rule: str = Field("default", description="How tradeoffs are found and categories chosen.")
    recommender: str = Field(
        "lcrm-plus",
        description="The reviewer model that fills in unstated weights and finds what like-minded "
        "reviewers chose.",
    )
    learner: str = Field(
        "bayes", description="How critiques and chosen categories change the weights."
    )
    rank_with_reviews: bool = Field(
        True, description="Whether reviews count in the ranking, be their opinions shown or not."
    )
    priorities_lead: bool = Field(
        True, description="Whether high weights count far more than in the paper's linear sum."
    )
    resemblance: bool = Field(
        True, description="Whether results stay near the product critiqued or started from."
    )
    reviewers_chose: bool = Field(
        True, description="Whether the places that categories leave go to the recommender's picks."
    )
    own_words: bool = Field(
        True, description="Whether needs and critiques can be typed in the shopper's own words."
    )
    ask_reviews: bool = Field(
        True, description="Whether reviews can be asked questions, where opinions are shown."
    )
    verdicts: bool = Field(
        True, description="Whether a product's page has a verdict, where opinions are shown."
    )
    candidates: Literal["matches", "recommender"] = Field(
        "matches",
        description="Whether a page is made from all the matches, or from the k of them that the "
        "recommender likes best.",
    )
    alpha: float = Field(
        ALPHA,
        ge=0,
        le=1,
        description="The share of an attribute's weight that goes to its value, and not to "
        "reviewers' opinion of it.",
    )
    k: int = Field(25, ge=1, le=100, description="Products on a page, the top candidate included.")
    m: int = Field(4, ge=1, le=8, description="The most categories on a page.")
    z: int = Field(6, ge=1, le=12, description="The most products in a category.")

    @field_validator(*REGISTRIES)
    @classmethod
    def _is_registered(cls, name: str, info: ValidationInfo) -> str:
        registry = REGISTRIES[info.field_name or ""]
        if not (registry.group and info.context is STORED):
            registry[name]
        return name

    @classmethod
    def stored(cls, fields: Mapping[str, Any]) -> Self:
        """Settings that any release wrote out in full."""
        return cls.model_validate({**NOT_IN_FORMAT_1, **fields}, context=STORED)

    @property
    def layout(self) -> str:
        return INTERFACES[self.interface].layout

    @property
    def ranks(self) -> bool:
        return self.layout != "filters"

    @property
    def critiques(self) -> bool:
        return INTERFACES[self.interface].critiques

    @property
    def shows_opinions(self) -> bool:
        return INTERFACES[self.interface].shows_opinions

    @property
    def answers_questions(self) -> bool:
        return self.ask_reviews and self.shows_opinions

    @property
    def shows_verdicts(self) -> bool:
        return self.verdicts and self.shows_opinions


PRESETS = Registry(
    "presets",
    {
        "default": Settings(),
        "published": Settings(
            rule="published",
            recommender="lcrm",
            learner="published",
            priorities_lead=False,
            resemblance=False,
            reviewers_chose=False,
            own_words=False,
            ask_reviews=False,
            verdicts=False,
            candidates="recommender",
        ),
    },
)
