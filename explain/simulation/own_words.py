"""Held-out reviewers as shoppers who type what they wrote of their own need."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critiquing.evaluation.metrics import Results, outcomes
from critiquing.evaluation.protocols import FEWEST_BUYERS, FOLDS, Experiment, TooFewBuyers
from critiquing.registry import Registry
from critiquing.types import Floats, Ints
from explain.actions import Start
from explain.conversation import advance
from explain.needs import english
from explain.needs.index import ReviewIndex
from explain.needs.lexicon import lexicon_of
from explain.needs.others import OtherProducts
from explain.needs.text import LONGEST_TEXT, words_of
from explain.opinions.text import Plain, sentences
from explain.settings import Settings
from explain.simulation.first_page import page_scores
from explain.snapshot import Snapshot

MOST_BUYERS = 2000
_NEED = re.compile(
    r"""\b(?:(?:I|we)\ (?:\w+\ )?(?:wanted|needed|(?:was|were|been)\ (?:looking|searching)\ for)
      | (?:bought|purchased|got|chose|use|using|booked|stayed)\ (?:this|it|here)
        (?:\ \w+)?\ (?:for|to)
      | (?:perfect|ideal|best|great|good)\ for(?!\ (?:the|this|its)\ (?:price|money)))\b""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Training:
    """All that a method may know while one fold is held out."""

    snapshot: Snapshot
    texts: Sequence[str]  # in the order of its index
    settings: Settings


Method = Callable[[Training, Sequence[str]], Floats]  # Q needs to (Q, P) scores


def _shop(training: Training, needs: Sequence[str]) -> Floats:
    snapshot, settings = training.snapshot, training.settings.model_copy(update={"own_words": True})
    pages = (advance(snapshot, settings, None, Start(text=need)).page for need in needs)
    return np.array([page_scores(snapshot.products, page.shown) for page in pages])


def _bm25(training: Training, needs: Sequence[str]) -> Floats:
    """Each product's reviews are one document, with the same stems as the shop's."""
    import bm25s

    logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own to DEBUG

    def stems(texts: Sequence[str]) -> list[list[str]]:
        def stemmer(words: list[str]) -> list[str]:
            return list(map(english.stem, words))

        return bm25s.tokenize(list(texts), stemmer=stemmer, return_ids=False, show_progress=False)

    documents: list[list[str]] = [[] for _ in training.snapshot.products.ids]
    for row, words in zip(training.snapshot.index.product, stems(training.texts), strict=True):
        documents[row] += words
    model = bm25s.BM25()
    model.index(documents, show_progress=False)
    return np.array([model.get_scores(words or [""]) for words in stems(needs)])


def _popular(training: Training, needs: Sequence[str]) -> Floats:
    unstated = np.full((len(needs), len(training.snapshot.products.domain.keys)), np.nan)
    return training.snapshot.recommender("popular").scores(unstated)


METHODS: Registry[Method] = Registry(
    "methods for own words", {"shop": _shop, "bm25": _bm25, "popular": _popular}
)


@dataclass(frozen=True)
class OwnWords:
    """The five-star reviewers who said what they needed, in five folds."""

    snapshot: Snapshot
    experiment: Experiment
    texts: Sequence[str]  # of its reviews

    @property
    def seed(self) -> int:
        return self.experiment.setup.seed

    @cached_property
    def needs(self) -> dict[int, str]:
        """By the review's row: its sentences about a need, less every name."""
        found: dict[int, str] = {}
        for row in np.random.default_rng(self.seed).permutation(self.experiment.buyers).tolist():
            if len(found) == MOST_BUYERS:
                break
            if _NEED.search(text := Plain(self.texts[row]).text):
                said = filter(_NEED.search, (text[start:end] for start, end in sentences(text)))
                words = [word for word in " ".join(said).split() if not self._is_name(word)]
                if need := " ".join(words)[:LONGEST_TEXT]:
                    found[row] = need
        if len(found) < FEWEST_BUYERS:
            raise TooFewBuyers(
                f"This needs {FEWEST_BUYERS} five-star reviews that say what the product was "
                f"wanted for, and there are {len(found)}."
            )
        return found

    @cached_property
    def _names(self) -> set[str]:
        """The words of products' names, but for those that several makers use to describe."""
        lexicon, makers = lexicon_of(self.snapshot), defaultdict(set)
        for maker, name in zip(lexicon.makers.tolist(), lexicon.names, strict=True):
            for word in name:
                makers[word].add(maker)
        return {word for word, users in makers.items() if len(users) == 1} - english.FILLERS

    def _is_name(self, written: str) -> bool:
        lexicon = lexicon_of(self.snapshot)
        words = [lexicon.spelled(word) for word in words_of(written) if word.isalnum()]
        words += [word.removesuffix("s") for word in words]
        choices = (lexicon.choice([word]) for word in words)
        is_code = re.search(r"[A-Za-z]-?\d|\d[Dd]\b", written)
        is_brand = any(choice and choice[0] == "brand" for choice in choices)
        return bool(is_code) or is_brand or not self._names.isdisjoint(words)

    @cached_property
    def _own_texts(self) -> list[str]:
        others = OtherProducts(self.experiment.products, self.snapshot.wording.names)
        return list(others.left_out(self.texts, self.experiment.reviews.product))

    def training(self, fold: int, settings: Settings) -> Training:
        products, reviews = self.experiment.training(fold)
        order: Ints = np.argsort(reviews.product, kind="stable")
        rows = np.flatnonzero(self.experiment.fold != fold)[order]
        texts = [self.texts[row] for row in rows]
        own = (self._own_texts[row] for row in rows)
        index = ReviewIndex.of(own, reviews.product[order], reviews.stars[order], rows)
        snapshot = Snapshot.of(products, reviews, self.seed).worded(index, self.snapshot.wording)
        return Training(snapshot, texts, settings)

    def run(
        self,
        methods: Iterable[str],
        settings: Settings,
        progress: Callable[[], object] = lambda: None,
    ) -> Results:
        """Put every buyer's need to every method. `progress` is called after each fold."""
        experiment, rows = self.experiment, np.array(list(self.needs))
        chosen = {name: METHODS[name] for name in methods}
        targets = experiment.reviews.product[rows]
        found = {name: np.empty((len(rows), 4)) for name in chosen}
        for fold in range(FOLDS):
            if (held_out := experiment.fold[rows] == fold).any():
                training = self.training(fold, settings)
                needs = [self.needs[row] for row in rows[held_out].tolist()]
                columns = np.searchsorted(experiment.candidates, targets[held_out])
                for name, method in chosen.items():
                    scores = method(training, needs)[:, experiment.candidates]
                    found[name][held_out] = outcomes(scores, columns)
            progress()
        return Results(targets, {name: {0: each} for name, each in found.items()})
