"""The part of a domain that says how to read products out of files."""

from critiquing.types import Record


class Reading(Record):
    """Where a feature's value is found."""

    columns: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


class Listings(Record):
    """Which listings are products of the domain, and which of them are one model."""
