"""Which of a catalog's reviews an upload has in another wording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from critiquing.types import Bools, Ints
from recsite.catalog.importers.formats.rows import clean, one_line
from recsite.catalog.models import Review
from recsite.catalog.publishing.ledger import Ledger, digest
from recsite.catalog.storage.writing import batches

MOST_COMPARED = 200  # new reviews of one product and day, with each earlier one
FEWEST_PAIRS = 7  # of words; strangers write shorter reviews alike
SHARE_OF_BOTH = 0.6
SHARE_OF_SHORTER = 0.9  # as when an update is added at the end


def superseded(catalog_id: int, before: Ledger, uploaded: Ledger, products: Ints) -> Bools:
    """(L,) the earlier links that are to go. `products` numbers the product of each place."""
    both = before, uploaded, products
    return _edited(*both) | _reread(catalog_id, *both) | _reworded(catalog_id, *both)


def _edited(before: Ledger, uploaded: Ledger, products: Ints) -> Bools:
    """(L,) the earlier links whose review the upload has in another wording, on that product.

    Ids that start from 1 may only number a file's rows. They are believed if most of those that
    are known lead to the same reviews as before, and otherwise only with the same date.
    """
    old, new = before.facts[before.review], uploaded.facts[uploaded.review]
    again = np.isin(old["identity"], uploaded.facts["identity"])
    known = (old["source"] != 0) & np.isin(old["source"], new["source"])
    is_counted = np.isin([digest("0"), digest("1")], new["source"]).any()
    needs_date = is_counted and (known & again).sum() < known.sum() / 2

    def keys(facts: NDArray[Any], places: Ints) -> Ints:
        day = facts["day"].astype(np.int64) << 32 if needs_date else 0
        return facts["source"] ^ products[places] ^ day

    edited = known & ~again & np.isin(keys(old, before.product), keys(new, uploaded.product))
    return edited & (old["day"] > 0) if needs_date else edited


def _reread(catalog_id: int, before: Ledger, uploaded: Ledger, products: Ints) -> Bools:
    """(L,) the links of reviews stored without an id, as all of 1.0.0's were, that come again.

    Either the text is now cleaned better, or the identity was made from a new review's id.
    """

    def unmatched(ledger: Ledger, other: Ledger) -> tuple[Bools, Ints, Ints]:
        facts = ledger.facts[ledger.review]
        when = products[ledger.product].astype(np.int64) << 32 | facts["day"]
        return ~np.isin(facts["identity"], other.facts["identity"]), when, facts["number"]

    (stale, old_when, old_numbers), (fresh, new_when, new_numbers) = (
        unmatched(before, uploaded),
        unmatched(uploaded, before),
    )
    stale &= (before.facts["source"][before.review] == 0) & np.isin(old_when, new_when[fresh])
    fresh &= np.isin(new_when, old_when[stale])
    rivals = defaultdict(list)
    for when, new in zip(new_when[fresh], _stored(catalog_id, new_numbers[fresh]), strict=True):
        rivals[when].append((new[0], one_line(new[1])))
    links = np.flatnonzero(stale)
    for link, (_, text) in zip(links, _stored(catalog_id, old_numbers[links]), strict=True):
        identity = int(before.facts["identity"][before.review[link]]) + 2**63
        cleaned = one_line(text) if clean(text) != text else None
        stale[link] = any(
            new == cleaned or (key and xxh3_64_intdigest(f"{key}\0{text}".encode()) == identity)
            for key, new in rivals[old_when[link]][:MOST_COMPARED]
        )
    return stale


def _reworded(catalog_id: int, before: Ledger, uploaded: Ledger, products: Ints) -> Bools:
    """(L,) the earlier links that the upload lacks, where it has a new review in much their words.

    Both must be of one day, unless the upload repeats most of that product's reviews. Then it is
    the whole of them, and a review that it lacks is gone from its source in any case.
    """
    old, new = before.facts[before.review], uploaded.facts[uploaded.review]
    again = np.isin(old["identity"], new["identity"])
    has, repeats = (np.bincount(products[before.product], w, len(products)) for w in (None, again))
    is_whole = repeats >= has / 2

    def groups(ledger: Ledger, facts: NDArray[Any]) -> tuple[Ints, Bools]:
        product = products[ledger.product].astype(np.int64)
        is_unnamed = (facts["source"] == 0) & (facts["day"] > 0)
        day = np.where(is_whole[product], 0, facts["day"])
        return product << 32 | day, is_whole[product] | is_unnamed

    (old_group, stale), (new_group, fresh) = groups(before, old), groups(uploaded, new)
    fresh &= ~np.isin(new["identity"], old["identity"])
    stale &= ~again & np.isin(old_group, new_group[fresh])
    fresh &= np.isin(new_group, old_group[stale])

    def texts(group: Ints, facts: NDArray[Any], chosen: Bools) -> dict[int, dict[int, str]]:
        found: dict[int, dict[int, str]] = defaultdict(dict)
        numbers = facts["number"][chosen]
        rows = zip(group[chosen], numbers, _stored(catalog_id, numbers), strict=True)
        for key, number, (own_id, text) in rows:
            if not own_id:
                found[key][number] = text
        return found

    rivals, gone = texts(new_group, new, fresh), set()
    for key, earlier in texts(old_group, old, stale).items():
        numbers = list(earlier)
        places = matched(list(earlier.values()), list(rivals[key].values()))
        gone |= {(key, numbers[place]) for place in places}
    stale[stale] = [
        each in gone for each in zip(old_group[stale], old["number"][stale], strict=True)
    ]
    return stale


def _stored(catalog_id: int, numbers: Ints) -> Iterator[tuple[str, str]]:
    """Each review's id at its source, and its text."""
    rows = Review.objects.filter(catalog_id=catalog_id).values_list("number", "source_id", "text")
    for batch in batches(numbers.tolist(), 900):
        found = {number: (key, text) for number, key, text in rows.filter(number__in=batch)}
        yield from map(found.__getitem__, batch)


def matched(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The places of the old texts that are like just one new text, which is like no other."""
    if len(new) > MOST_COMPARED:
        return []
    before, after = list(map(_word_pairs, old)), list(map(_word_pairs, new))
    alike = [(i, j) for i, a in enumerate(before) for j, b in enumerate(after) if _are_alike(a, b)]
    olds, news = Counter(i for i, _ in alike), Counter(j for _, j in alike)
    return [i for i, j in alike if olds[i] == news[j] == 1]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text.casefold())))


def _are_alike(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> bool:
    fewer, more = sorted([len(one), len(other)])
    needed = min(SHARE_OF_BOTH * more, SHARE_OF_SHORTER * fewer)
    return fewer >= FEWEST_PAIRS and len(one & other) >= needed
