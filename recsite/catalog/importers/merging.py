"""Listings into products: leave out other things, and join the colours and bundles of a model."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from critiquing.domain import PRICE, Domain
from recsite.catalog.importers.listings import Listing
from recsite.catalog.importers.names import Model, Names
from recsite.catalog.importers.prose import agree
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.rows import header_key

SHORT_NAME = 40
FEWEST_TO_COMPARE = 20
MOST_CONFIGURATIONS = 200


@dataclass(eq=False)
class Group:
    """The listings of one product. The first speaks for it."""

    listings: list[Listing]
    name: str = ""
    facts: dict[str, float | str] = field(default_factory=dict)

    def record(self) -> ProductRecord:
        first = self.listings[0]
        ids = tuple(dict.fromkeys(listing.id for listing in self.listings))
        return ProductRecord(
            id=first.id,
            name=self.name or first.name,
            values=first.values,
            labels=first.labels,
            bullets=first.bullets,
            url=first.url,
            picture=first.picture,
            listings=ids,
        )


def merge(domain: Domain, listings: list[Listing], report: Report, final: bool) -> list[Group]:
    """The products, in the order of the file. `final` listings are each a product already."""
    names = Names(domain)
    order = {listing: place for place, listing in enumerate(listings)}
    if final:
        return [Group([listing]) for listing in _once(domain, listings, report)]
    listings = _once(domain, _of_the_domain(names, listings, report), report)
    models = {listing: names.model(listing.name) for listing in listings}
    by_model: dict[str, list[Listing]] = defaultdict(list)
    for listing in listings:
        by_model[models[listing].key].append(listing)
    groups = [group for same in by_model.values() for group in _configurations(domain, same)]
    for group in groups:
        if len(group.listings) > 1:
            group.listings.sort(key=lambda listing: _standing(listing, names))
        group.name = _name(group, models, names)
    _tell_apart(domain, groups)
    for group in groups:
        first, *others = group.listings
        for other in others:
            detail = f"{other.id} is part of {first.id}, {group.name}: {other.name}"
            report.merge(other.row, "another listing of the same model", detail)
    return sorted(groups, key=lambda group: min(map(order.__getitem__, group.listings)))


def _of_the_domain(names: Names, listings: list[Listing], report: Report) -> list[Listing]:
    """Where nearly every name shows what it is of, one that shows nothing is of something else."""
    shows = {
        listing: bool(listing.values.keys() - {PRICE}) or names.has_sign(listing.name)
        for listing in listings
    }
    all_prose = not any(listing.tabulated for listing in listings)
    telling = sum(names.has_sign(listing.name) for listing in listings) if all_prose else 0
    strict = telling >= max(FEWEST_TO_COMPARE, len(listings) / 2)
    kept = []
    for listing in listings:
        if words := names.other_thing(listing.name, is_specified=listing.tabulated >= 2):
            report.skip(listing.row, "another kind of product", f"{words!r} in {listing.name}")
        elif strict and not shows[listing]:
            report.skip(listing.row, "another kind of product", listing.name)
        else:
            kept.append(listing)
    return kept


def _once(domain: Domain, listings: list[Listing], report: Report) -> list[Listing]:
    """Of listings with one id, the first stays. Two different products cannot share an id."""
    firsts: dict[str, Listing] = {}
    for listing in listings:
        first = firsts.setdefault(listing.id, listing)
        if first is listing:
            continue
        detail = f"{listing.id}, as in {first.row.file}, row {first.row.number}"
        if first.name == listing.name and _fit(domain, _facts(first), _facts(listing)):
            report.merge(listing.row, "the same listing again", detail)
            if PRICE not in first.values and PRICE in listing.values:
                firsts[listing.id] = listing
        else:
            report.skip(listing.row, "an id that another product has", detail)
    return list(firsts.values())


def _facts(listing: Listing) -> dict[str, float | str]:
    """All that tells one configuration from another."""
    details = {f"detail {name}": header_key(text) for name, text in listing.details.items()}
    facts = listing.values | listing.labels | details
    facts.pop(PRICE, None)
    return facts


def _fit(domain: Domain, one: dict[str, float | str], other: dict[str, float | str]) -> bool:
    return all(
        one[key] == other[key]
        or (key in domain.features and agree(domain.features[key], one[key], other[key]))
        for key in one.keys() & other.keys()
    )


def _configurations(domain: Domain, listings: list[Listing]) -> list[Group]:
    """Split one model's listings. One that says too little to place stays alone."""
    if len(listings) == 1:
        return [Group(listings)]
    groups: list[Group] = []
    alike: dict[frozenset[tuple[str, float | str]], Group] = {}
    for listing in sorted(listings, key=lambda listing: -len(_facts(listing))):
        facts = _facts(listing)
        if listing.inferred:
            facts = {key: value for key, value in facts.items() if key not in listing.inferred}
        group = alike.get(frozenset(facts.items()))
        if group is None:
            few = groups if len(groups) < MOST_CONFIGURATIONS else []
            fitting = [group for group in few if _fit(domain, group.facts, facts)]
            group = fitting[0] if len(fitting) == 1 else Group([])
            if not group.listings:
                groups.append(group)
        group.listings.append(listing)
        group.facts = facts | group.facts
        alike[frozenset(facts.items())] = group
    for group in groups:
        # Silence does not speak for a product of which another listing makes the claim.
        for listing in group.listings:
            for key in listing.inferred:
                if group.facts.get(key):
                    del listing.values[key]
    return groups


def _standing(listing: Listing, names: Names) -> tuple[bool, bool, int, float, str]:
    """Least for the listing that speaks: priced, plain, fully specified, and then cheapest."""
    price = float(listing.values.get(PRICE, math.inf))
    stated = len(listing.values) - len(listing.inferred)
    return price == math.inf, names.is_bundle(listing.name), -stated, price, listing.id


def _name(group: Group, models: dict[Listing, Model], names: Names) -> str:
    written = {listing.name for listing in group.listings}
    if len(written) == 1 and len(group.listings[0].name) <= SHORT_NAME:
        return written.pop()
    plain = [listing for listing in group.listings if not names.is_bundle(listing.name)]
    return Counter(models[listing].name for listing in plain or group.listings).most_common(1)[0][0]


def _tell_apart(domain: Domain, groups: list[Group]) -> None:
    """Give products of one name the specifications in which they differ."""
    namesakes: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        namesakes[group.name.casefold()].append(group)
    for same in namesakes.values():
        if len(same) == 1:
            continue
        described = [_in_words(domain, group.listings[0]) for group in same]
        telling: list[str] = []
        distinct = 1
        for key in dict.fromkeys(key for words in described for key in words):
            count = len({tuple(words.get(k) for k in [*telling, key]) for words in described})
            if count > distinct:
                telling, distinct = [*telling, key], count
        for group, words in zip(same, described, strict=True):
            if suffix := ", ".join(words[key] for key in telling if key in words):
                group.name += f" ({suffix})"


def _in_words(domain: Domain, listing: Listing) -> dict[str, str]:
    words = {}
    for key, feature in domain.features.items():
        value = listing.labels.get(key, listing.values.get(key))
        if isinstance(value, str):
            words[key] = value
        elif value is not None and feature.direction == "yes_no":
            words[key] = feature.label if value else f"no {feature.label}"
        elif value is not None and key != PRICE:
            words[key] = (
                f"{value:g} {feature.unit}" if feature.unit else f"{feature.label} {value:g}"
            )
    return words | {f"detail {name}": text for name, text in listing.details.items()}
