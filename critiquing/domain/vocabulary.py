"""The part of a domain that says how reviewers talk.

Every entry is a phrase. Within one, `a|b` is either word, `a?` is a word that may be left out,
`7..24` is a number in that range, and `*` is up to three words of any kind.
"""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from critiquing.types import Record


def _is_anchored(phrase: str) -> str:
    slots = phrase.split()
    if any(slot == "*" or slot.endswith("?") for slot in (slots[0], slots[-1])):
        raise ValueError(f"{phrase!r} must begin and end with a word that is not optional")
    return phrase


Phrase = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=400),
    AfterValidator(_is_anchored),
]
Phrases = tuple[Phrase, ...]


class Vocabulary(Record):
    """The words that reviewers use for a feature. Without `words`, its label is used."""

    words: Phrases = Field((), description="Its names; plurals are understood")
    hints: Phrases = Field((), description="Its names only when they are clearly judged")
    praise: Phrases = Field((), description="Praise of it that needs no name")
    complaints: Phrases = Field((), description="Complaints about it that need no name")
    good: Phrases = Field((), description="Words that are praise when said of this feature")
    bad: Phrases = Field((), description="Words that are complaints when said of this feature")


class Talk(Record):
    """The words that reviewers use for everything that is not a feature."""

    words: Phrases = Field((), description="Names for the product, besides the domain's noun")
    rivals: Phrases = Field((), description="Other kinds of product that it gets compared with")
    topics: Phrases = Field((), description="Other things they judge, and features' look-alikes")
