"""What an opinion engine is given, and what it finds."""

from typing import NamedTuple


class Passage(NamedTuple):
    """A review's text, and the words in it that name other products than the one reviewed."""

    text: str
    rivals: frozenset[str] = frozenset()


class Opinion(NamedTuple):
    """One mention of a feature. Offsets index the text exactly as it was given."""

    feature: str
    score: float  # 1 to 5; exactly 3 where the mention takes no side
    start: int  # the sentence
    end: int
    mark_start: int  # the words that carry the opinion
    mark_end: int
    clarity: float  # 0 to 1: how well the sentence would serve as a quotation
    certainty: float = 1.0  # 0 to 1: the chance, from the words alone, that it takes this side
