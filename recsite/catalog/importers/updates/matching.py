"""Which of a catalog's listings each row of an upload is about."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from critiquing.domain import PRICE
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats.rows import as_key, header_key, one_line, plain
from recsite.catalog.importers.products.listings import Listing
from recsite.catalog.importers.updates.inventory import Inventory, StoredListing

NEW, SKIP = "+", "-"  # answers, beside the id of a listing after `SAME`
SAME = "="
ELLIPSES = ("...", "…")
MOST_LONGER_NAMES = 200  # a name whose rarest word is in more says nothing

Index = dict[str, list[StoredListing]]

_DIGESTS = re.compile(r"( [\da-f]{8})+$")  # by which ids made from one name differ
_WORD = re.compile(r"(?:[\w+]|(?<=\d)[.,](?=\d))+")
_DECIMAL_MARK = re.compile(r"(?<=\d)[.,](?=\d)")


class Question(NamedTuple):
    """A row without an id, which could be about any of these listings."""

    key: str
    row: Listing
    candidates: list[StoredListing]


@dataclass
class Matcher:
    """Rows that end in neither `found` nor `questions` nor `skipped` are new."""

    inventory: Inventory
    columns: dict[str, str]
    specifications: list[str]  # the headers of the upload that describe the model
    answers: Mapping[str, str]
    found: dict[Listing, StoredListing] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    skipped: list[Listing] = field(default_factory=list)
    spared: set[StoredListing] = field(default_factory=set)  # a skipped row may be any of these
    _taken: set[StoredListing] = field(default_factory=set)

    def match(self, rows: list[Listing]) -> None:
        if not self.inventory.listings:
            return
        for row in rows:
            if row.has_own_id:
                self._pair(row, self._with_id(row.id))
        namesakes: dict[str, list[Listing]] = defaultdict(list)
        for row in rows:
            if row not in self.found and row.name:
                namesakes[_spelling(row.name)].append(row)
        strangers: dict[str, list[Listing]] = defaultdict(list)
        for name, same in namesakes.items():
            if not (named := self._named(name, same)):
                strangers[_bare(name)] += [row for row in same if not row.has_own_id]
            if all(row.has_own_id for row in same):  # these may be the first ids that it gets
                named = [each for each in named if self._lacks_id(each)]
            self._match_namesakes(same, named)
        for name, same in strangers.items():  # last, so that the exact spelling has first pick
            if same:
                self._match_namesakes(same, self._by_bare_name.get(name, []))
        unknown = (same for name, same in strangers.items() if name not in self._by_bare_name)
        for row in chain.from_iterable(unknown):
            self._match_shortened(row)

    def _match_shortened(self, row: Listing) -> None:
        """`Trek 5` may be short for `Trek 5 Pro`, or another model. Only `Trek 5 P…` is sure."""
        words, is_cut = _words(row.name), row.name.endswith(ELLIPSES)
        whole = words[:-1] if is_cut else words
        rarest = min((self._by_word.get(word, []) for word in whole), key=len, default=[])
        if len(words) < 2 or len(rarest) > MOST_LONGER_NAMES:
            return
        longer = [
            each
            for each in rarest
            if each not in self._taken
            and self._owners.get(each.id)
            and self._has_values_of(row, each)
            and (
                _bare(each.name).startswith(_bare(row.name))
                if is_cut
                else set(words) <= set(_words(each.name))
            )
        ]
        if is_cut and len(self._products(longer)) == 1:
            self._match_namesakes([row], longer)
        elif longer:
            self._ask(row, longer)

    def _has_values_of(self, row: Listing, listing: StoredListing) -> bool:
        stated = ((listing.fields.get(k), value) for k, value in row.specifications.items())
        return all(old in (None, value) for old, value in stated)

    def _pair(self, row: Listing, candidates: Iterable[StoredListing]) -> None:
        if listing := next((each for each in candidates if each not in self._taken), None):
            self.found[row] = listing
            self._taken.add(listing)

    def _with_id(self, key: str) -> list[StoredListing]:
        """A column of the same header counts most, then ids, then SKUs and other codes."""
        header = header_key(self.columns["id"])
        if same := self._by_id_column.get(key):
            return same
        listings = self._by_id.get(key) or self._by_code.get(key, [])
        return [
            each
            for each in listings
            if (header == "id" and each.id == key) or header not in map(header_key, each.cells)
        ]

    def _lacks_id(self, listing: StoredListing) -> bool:
        if listing.final:
            return _spelling(listing.name).startswith(_spelling(stem(listing.id)))
        return not listing.has_own_id and "id" not in listing.origins

    def _named(self, name: str, rows: list[Listing]) -> list[StoredListing]:
        """By a listing's name, its product's, or the one from which its id was made."""
        own = _spelling(stem(rows[0].id))
        exact = [*self._by_name.get(name, ()), *self._by_product_name.get(name, ())]
        by_stem = self._by_stem.get(own, [])
        if exact:
            return list(dict.fromkeys([*exact, *(each for each in by_stem if each.final)]))
        if column := self._by_name_column.get(name):
            return column
        return [each for each in by_stem if each.final or own == name]

    def _match_namesakes(self, rows: list[Listing], named: list[StoredListing]) -> None:
        if not named:
            return
        named = sorted(named, key=lambda each: self._owners.get(each.id) != each.id)
        headers = list(rows[0].row.cells)
        keys = [key for key in self.columns if key != PRICE and key in rows[0].values]
        self._pair_alike(rows, named, *_cells_in(headers), surely=True)
        self._pair_alike(rows, named, _made_id, lambda each: each.id, surely=True)
        self._pair_alike(rows, named, *_cells_in(self.specifications))
        self._pair_alike(
            rows,
            named,
            lambda row: tuple(map(row.values.get, keys)),
            lambda each: tuple(map(each.fields.get, keys)),
        )
        left = [row for row in rows if row not in self.found]
        if len(left) == 1 and len(self._products(named)) <= 1:
            self._pair(left[0], named)
            return
        for row in left:
            self._ask(row, [each for each in named if each not in self._taken])

    def _ask(self, row: Listing, free: list[StoredListing]) -> None:
        """Take the owner's answer, or else put the question."""
        answer = self.answers.get(key := f"{row.row.file}:{row.row.number}")
        self._pair(row, (each for each in free if answer == SAME + each.id))
        if answer == SKIP:
            self.skipped.append(row)
            self.spared.update(free)
        elif free and answer != NEW and row not in self.found:
            self.questions.append(Question(key, row, free))

    def _pair_alike(
        self,
        rows: list[Listing],
        named: list[StoredListing],
        of_row: Callable[[Listing], Hashable],
        of_listing: Callable[[StoredListing], Hashable],
        surely: bool = False,
    ) -> None:
        """Pair rows with listings that are like them, `surely` or if those are one product."""
        alike = defaultdict(list)
        for each in named:
            if each not in self._taken:
                alike[of_listing(each)].append(each)
        usable = {
            key: same for key, same in alike.items() if surely or len(self._products(same)) <= 1
        }
        for row in rows:
            if row not in self.found:
                self._pair(row, usable.get(of_row(row), ()))

    def _products(self, listings: list[StoredListing]) -> set[str]:
        return {self._owners.get(each.id, "") for each in listings} - {""}

    def _index(self, keys: Callable[[StoredListing], Iterable[str]]) -> Index:
        index = defaultdict(list)
        for listing in self.inventory.listings:
            for key in set(keys(listing)) - {""}:
                index[key].append(listing)
        return index

    def _by_cells(self, wanted: Callable[[str], bool], spell: Callable[[str], str]) -> Index:
        headers = {header for each in self.inventory.listings for header in each.cells}
        chosen = list(filter(wanted, headers))
        return self._index(lambda each: (spell(each.cells.get(header, "")) for header in chosen))

    def _by_column(self, field: str, spell: Callable[[str], str]) -> Index:
        key = header_key(self.columns[field])
        return self._by_cells(lambda header: header_key(header) == key, spell)

    @cached_property
    def _owners(self) -> dict[str, str]:
        return self.inventory.owners()

    @cached_property
    def _by_id(self) -> Index:
        return self._index(lambda each: [each.id])

    @cached_property
    def _by_id_column(self) -> Index:
        return self._by_column("id", as_key)

    @cached_property
    def _by_code(self) -> Index:
        return self._by_cells(is_code, as_key)

    @cached_property
    def _by_name(self) -> Index:
        return self._index(lambda each: [_spelling(each.name)])

    @cached_property
    def _by_name_column(self) -> Index:
        return self._by_column("name", _spelling)

    @cached_property
    def _by_product_name(self) -> Index:
        names = {product.id: _spelling(product.name) for product in self.inventory.products}
        return self._index(lambda each: [names.get(self._owners.get(each.id, ""), "")])

    @cached_property
    def _by_bare_name(self) -> Index:
        names = {product.id: product.name for product in self.inventory.products}
        return self._index(
            lambda each: map(_bare, (each.name, names.get(self._owners.get(each.id, ""), "")))
        )

    @cached_property
    def _by_word(self) -> Index:
        return self._index(lambda each: _words(each.name))

    @cached_property
    def _by_stem(self) -> Index:
        return self._index(lambda each: [_spelling(stem(each.id))])


def is_code(header: str) -> bool:
    """Whether a column holds something that an owner may know a listing by, such as its SKU."""
    key = header_key(header)
    return key in mapping.PRODUCT_NAMES["id"] or key.endswith(("sku", "barcode"))


def stem(key: str) -> str:
    """The name from which an id was made."""
    return _DIGESTS.sub("", key)


def _spelling(name: str) -> str:
    return one_line(name).casefold()


def _bare(name: str) -> str:
    """Without spaces and punctuation. `S9+` is still not `S9`, nor `1.5` `15`."""
    parts = _DECIMAL_MARK.split(_spelling(plain(name)))
    return ".".join(
        "".join(sign for sign in part if unicodedata.category(sign)[0] not in "PZ")
        for part in parts
    )


def _words(name: str) -> list[str]:
    return _WORD.findall(_spelling(plain(name)))


def _made_id(row: Listing) -> str | None:
    """An id that was made from a row's specifications, and so vouches for them."""
    return row.id if _DIGESTS.search(row.id) else None


def _cells_in(
    headers: list[str],
) -> tuple[Callable[[Listing], Hashable], Callable[[StoredListing], Hashable]]:
    def of(cells: dict[str, str]) -> Hashable:
        return tuple(_spelling(cells.get(header, "")[:200]) for header in headers)

    return lambda row: of(row.row.cells), lambda listing: of(listing.cells)
