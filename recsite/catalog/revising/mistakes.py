"""Changes that look like a mistake, and are published only after a plain yes."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from critiquing.domain import PRICE, Domain
from recsite.catalog.importers import mapping
from recsite.catalog.importers.products.names import Names
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.uploading import Upload
from recsite.catalog.revising.changes import Comparison

MOST_GONE = 1 / 3
PRICE_FACTOR = 2
FEWEST_PRICES = 3  # for "most" to mean anything, unless they are most of the catalog's
FEWEST_NAMES = 5
MOSTLY = 0.9


def is_another_kind(old: Domain, new: Domain) -> bool:
    return old.name != new.name and old.noun != new.noun and old.keys != new.keys


def mistakes(comparison: Comparison, upload: Upload, removed: int) -> list[str]:
    """Each in a sentence."""
    if not comparison.old:
        return []
    found = [wrong] if (wrong := wrong_file(comparison, upload)) else []
    if removed > MOST_GONE * len(comparison.old):
        found.append(f"{removed:,} of the {len(comparison.old):,} products would be removed.")
    found += [*_values_gone(comparison), *_prices_off(comparison, upload)]
    if count := len(upload.questions):
        rows = "1 row has" if count == 1 else f"{count:,} rows have"
        found.append(
            f"{rows} no id, and a name that several products share or that may be short for "
            "another, and would be left out. "
            f"The first is row {upload.questions[0].row.row.number}."
        )
    return found


def wrong_file(comparison: Comparison, upload: Upload) -> str:
    """Why the upload seems not to be meant for this catalog, or ""."""
    return next(_signs_of_a_wrong_file(comparison, upload), "") if comparison.old else ""


def _signs_of_a_wrong_file(comparison: Comparison, upload: Upload) -> Iterator[str]:
    old, domain = comparison.old_domain, comparison.domain
    if is_another_kind(old, domain):
        yield f"The catalog holds {old.name}, and would hold {domain.name}."
    if _holds_reviews(comparison, upload):
        yield "The product file looks like a file of reviews."
    listed = {key for product in comparison.after.products for key in product.listings}
    strangers = sum(listing.id not in listed for listing in upload.new)
    if strangers > len(upload.rows) / 2 or _are_unlike(comparison, upload):
        yield f"The file's products do not look like the catalog's {old.name}."
    renamed = sum(not _words(old.name) & _words(new.name) for old, new in comparison.staying)
    if renamed > MOST_GONE * len(comparison.old) and upload.rows:
        yield f"{renamed:,} of the {len(comparison.old):,} products would get an unrelated name."


def _holds_reviews(comparison: Comparison, upload: Upload) -> bool:
    """Whether the file has reviews and no values, where the catalog has had values."""

    def has(field: str) -> bool:
        free = [header for header in upload.headers if header != upload.columns.get("bullets")]
        return any(mapping.matching(mapping.REVIEW_NAMES[field], free))

    features = comparison.domain.features.keys()
    return (
        (upload.has_reviews or (has("review.text") and has("review.rating")))
        and features.isdisjoint(upload.columns)
        and any(not features.isdisjoint(each.fields) for each in comparison.before.listings)
    )


def _are_unlike(comparison: Comparison, upload: Upload) -> bool:
    """Whether nearly all rows are new, lack the usual values, and have other columns or names."""
    keys = {listing.id for listing in upload.new}
    added = [product for product in comparison.after.products if product.id in keys]
    old = list(comparison.old.values())
    if not added or len(upload.new) < 0.9 * len(upload.rows):
        return False
    stated = Counter(key for product in old for key in product.values)
    usual = [key for key, count in stated.items() if count >= len(old) / 2]
    having = Counter(key for product in added for key in product.values)
    rare = sum(having[key] / len(added) < stated[key] / len(old) / 2 for key in usual)
    if rare < max(1, MOST_GONE * len(usual)):
        return False
    seen = {header for listing in comparison.before.listings for header in listing.cells}
    described = mapping.specification_columns(comparison.domain, upload.headers, upload.columns)
    strange = set(described) - seen - set(upload.columns.values())
    if len(added) < FEWEST_NAMES and _share_no_word(comparison.domain, old, added):
        return bool(strange) or (_share_with_digits(old) > MOSTLY and not _share_with_digits(added))
    return len(strange) > 1 or _have_other_names(old, added)


def _share_no_word(
    domain: Domain, old: Sequence[ProductRecord], added: Sequence[ProductRecord]
) -> bool:
    known = _words(" ".join([domain.noun, domain.name, *(product.name for product in old)]))
    names = Names(domain)
    return not any(
        names.has_sign(each.name) or any(len(word) > 2 for word in known & _words(each.name))
        for each in added
    )


def _share_with_digits(products: Sequence[ProductRecord]) -> float:
    """Of their names, as a model's has and a "Steel kettle" has not."""
    return statistics.fmean(any(map(str.isdigit, product.name)) for product in products)


def _have_other_names(old: Sequence[ProductRecord], added: Sequence[ProductRecord]) -> bool:
    """Whether hardly any begins as one of the catalog's does, with its maker as a rule."""
    makers = {product.name.casefold().split()[0] for product in old}
    familiar = sum(product.name.casefold().split()[0] in makers for product in added)
    return len(added) >= FEWEST_NAMES and familiar < len(added) / 3


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold())) or {name}


def _values_gone(comparison: Comparison) -> Iterator[str]:
    had = Counter(key for old, _ in comparison.staying for key in old.values)
    lost = Counter(
        key for old, new in comparison.staying for key in old.values.keys() - new.values.keys()
    )
    for key, feature in comparison.domain.features.items():
        if feature.direction and lost[key] > MOST_GONE * had[key]:
            yield f"{lost[key]:,} of {had[key]:,} products would lose their {feature.label}."


def _prices_off(comparison: Comparison, upload: Upload) -> Iterator[str]:
    uploaded = {listing.id for listing in upload.rows}
    priced = [
        (old, new) for old, new in comparison.staying if PRICE in old.values.keys() & new.values
    ]
    ratios = [
        float(new.values[PRICE]) / float(old.values[PRICE])
        for old, new in priced
        if old.values[PRICE] and new.values[PRICE] and uploaded.intersection(new.listings)
    ]
    off = [ratio for ratio in ratios if not 1 / PRICE_FACTOR < ratio < PRICE_FACTOR]
    if len(off) > len(ratios) / 2 and (len(off) >= FEWEST_PRICES or len(off) > len(priced) / 2):
        factor = statistics.median(max(ratio, 1 / ratio) for ratio in off)
        yield (
            f"{len(off):,} of the file's {len(ratios):,} prices would change by a factor of "
            f"about {factor:,.0f}. Check its currency and its decimal mark."
        )
