"""Stars per aspect: the columns in which reviewers rated single features."""

import re
from collections.abc import Iterable, Sequence

from critiquing.domain import PRICE, Domain
from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells import ratings
from recsite.catalog.importers.formats.rows import Row, header_key, headers_of

VALUE = ("value", "valueformoney")
LEAST_BARE_COLUMNS = 3
LEAST_SHARE_RATED = 0.8

_MARKER = "(ratings?|scores?|stars)"
# "ratingValue" is schema.org's overall rating.
_OTHER_FIELDS = {"ratingvalue"}.union(*mapping.REVIEW_NAMES.values())


def propose(domain: Domain, rows: Sequence[Row], taken: Iterable[str]) -> dict[str, str]:
    """Each field's column, for the columns that are plainly a feature's stars.

    A header such as "Service rating" says so. A bare "Rooms" might count the rooms booked, so it
    takes several such columns side by side, and a bare "Zoom" heads that specification's values.
    """
    others = _OTHER_FIELDS | set(map(header_key, taken))
    free = [header for header in headers_of(rows) if header_key(header) not in others]
    marked: dict[str, str] = {}
    bare: dict[str, str] = {}
    for name, key in _names(domain).items():
        with_marker = re.compile(f"{name}s?{_MARKER}|.*{_MARKER}{name}s?")
        may_be_bare = name in VALUE or not domain.features[key].direction
        for header in free:
            spellings = mapping.spellings(header)[:2]
            is_marked = any(map(with_marker.fullmatch, spellings))
            is_bare = may_be_bare and spellings[0] in (name, f"{name}s")
            if (is_marked or is_bare) and _holds_ratings(rows, header):
                (marked if is_marked else bare).setdefault(mapping.ASPECT + key, header)
    return bare | marked if len(bare) >= LEAST_BARE_COLUMNS else marked


def _names(domain: Domain) -> dict[str, str]:
    """The feature that each name stands for: its own names first, then reviewers' words for it."""
    own = [(name, key) for key in domain.keys for name in (key, domain.features[key].label)]
    own += [(name, PRICE) for name in VALUE if PRICE in domain.keys]
    phrases = [(each, key) for key in domain.keys for each in domain.features[key].vocabulary.words]
    words = [(word, key) for each, key in phrases if " " not in each for word in each.split("|")]
    names: dict[str, str] = {}
    for name, key in own + words:
        names.setdefault(header_key(name).removesuffix("s") or key, key)
    return names


def _holds_ratings(rows: Sequence[Row], column: str) -> bool:
    cells = [cell for row in rows if not ratings.is_unrated(cell := row.cells.get(column, ""))]
    return sum(map(bool, map(ratings.parse, cells))) >= LEAST_SHARE_RATED * len(cells) > 0
