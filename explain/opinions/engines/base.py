"""What every opinion engine does."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.opinion import Opinion, Passage

_PACKAGE = Path(__file__).parents[1]
_SHARED_SOURCES = ("opinion.py", "text.py")


class Judgement(NamedTuple):
    score: float
    favourable: bool  # the likelier side, even where the score is neutral


class Engine(ABC):
    """Turns reviews of one kind of product into opinions on its features."""

    name: str
    batch_characters: int  # how much text is worth sending to a worker at once
    sources: tuple[str, ...]  # patterns for the files of this package that shape what it mines

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def mine(self, texts: Sequence[str | Passage]) -> list[list[Opinion]]:
        """The opinions in each text, in reading order. No text's result depends on another."""
        return self.read([Passage(text) if isinstance(text, str) else text for text in texts])

    @abstractmethod
    def read(self, passages: Sequence[Passage]) -> list[list[Opinion]]: ...

    @abstractmethod
    def judge_term(self, sentence: str, start: int, end: int) -> Judgement:
        """What a sentence says of the term at `start:end`."""

    def judge_terms(self, terms: Sequence[tuple[str, int, int]]) -> list[Judgement]:
        """`judge_term` of each, which an engine may do much faster together."""
        return [self.judge_term(*term) for term in terms]

    @abstractmethod
    def merge(self, opinions: Sequence[Opinion], stars: float | None) -> float:
        """One score for a review's mentions of a feature. Unless it is 3, one of them backs it."""

    @abstractmethod
    def inputs(self) -> object:
        """All else that shapes what it mines, such as the vocabulary, with a stable `repr`."""

    def summarise(
        self, opinions: Iterable[Opinion], stars: float | None = None
    ) -> dict[str, tuple[float, int]]:
        """One review's score and number of mentions, for each feature that it mentions."""
        mentions: dict[str, list[Opinion]] = {}
        for opinion in opinions:
            mentions.setdefault(opinion.feature, []).append(opinion)
        return {
            key: (round(self.merge(each, stars), 2), len(each)) for key, each in mentions.items()
        }

    @cached_property
    def fingerprint(self) -> str:
        """Changes with what can change a mined opinion: this engine's code, data and inputs."""
        digest = hashlib.sha256(repr(self.inputs()).encode())
        for pattern in (*_SHARED_SOURCES, *self.sources):
            for path in sorted(_PACKAGE.glob(pattern)):
                digest.update(path.read_bytes())
        return f"{self.name}-{digest.hexdigest()[:20]}"
