"""The part of a domain that says how reviewers talk."""

from critiquing.types import Record


class Vocabulary(Record):
    """The words that reviewers use for a feature."""

    words: tuple[str, ...] = ()


class Talk(Record):
    """The words that reviewers use for the product as a whole."""

    words: tuple[str, ...] = ()
