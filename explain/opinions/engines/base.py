"""What every opinion engine does."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.opinion import Opinion


class Verdict(NamedTuple):
    score: float
    favourable: bool  # the likelier side, even where the score is neutral


class Engine(ABC):
    """Turns reviews of one kind of product into opinions on its features."""

    name: str
    batch_characters: int  # how much text is worth sending to a worker at once

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def mine(self, texts: Sequence[str]) -> list[list[Opinion]]:
        """The opinions in each text, in reading order. No text's result depends on another."""

    @abstractmethod
    def judge_term(self, sentence: str, start: int, end: int) -> Verdict:
        """What a sentence says of the term at `start:end`."""

    @abstractmethod
    def merge(self, scores: Sequence[float]) -> float:
        """One score for a review's several scores on a feature."""

    def summarise(self, opinions: Iterable[Opinion]) -> dict[str, tuple[float, int]]:
        """One review's score and number of mentions, for each feature that it mentions."""
        scores: dict[str, list[float]] = {}
        for opinion in opinions:
            scores.setdefault(opinion.feature, []).append(opinion.score)
        return {key: (round(self.merge(each), 2), len(each)) for key, each in scores.items()}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that can change a result: code, weights and vocabulary."""
        domain = self.domain
        features = [(key, domain.features[key]) for key in domain.keys]
        vocabulary = [(key, feature.label, feature.vocabulary) for key, feature in features]
        digest = hashlib.sha256(repr((domain.noun, domain.talk, vocabulary)).encode())
        for path in sorted(filter(_is_source, Path(__file__).parents[1].rglob("*.*"))):
            digest.update(path.read_bytes())
        return f"{self.name}-{digest.hexdigest()[:20]}"


def _is_source(path: Path) -> bool:
    return path.suffix in (".py", ".toml", ".json")
