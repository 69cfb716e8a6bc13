"""Listings into products: leave out other things, and join the colours and bundles of a model."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from critiquing.domain import PRICE, Domain
from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.formats.rows import header_key, in_words
from recsite.catalog.importers.products.listings import Listing
from recsite.catalog.importers.products.names import Model, Names
from recsite.catalog.importers.products.prose import agree
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.report import Report

SHORT_NAME = 60
FEWEST_TO_COMPARE = 20
MOST_CONFIGURATIONS = 200

Facts = dict[str, float | str]

_SPACING = re.compile(r"[^\w.,+]|(?<!\d)[.,]|[.,]0*(?!\d)")
_is_colour, _is_model_number = map(lru_cache(4096), (mapping.is_colour, mapping.is_model_number))


@dataclass(eq=False)
class Group:
    """The listings of one product. The first speaks for it."""

    listings: list[Listing]
    name: str = ""
    facts: Facts = field(default_factory=dict)

    def record(self) -> ProductRecord:
        first = self.listings[0]
        ids = tuple(dict.fromkeys(listing.id for listing in self.listings))
        stock = [each.in_stock for each in self.listings if each.in_stock is not None]
        return ProductRecord(
            id=first.id,
            name=self.name or first.name,
            values=first.values,
            labels=first.labels,
            bullets=first.bullets,
            url=first.url,
            picture=first.picture,
            listings=ids,
            in_stock=any(stock) if stock else None,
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
    groups = []
    for same in by_model.values():
        if len(same) == 1:
            groups.append(Group(same))
        else:
            facts = {each: _facts(each) | _designation(each, models[each], names) for each in same}
            groups += _configurations(domain, facts)
    for group in groups:
        if len(group.listings) > 1:
            group.listings.sort(key=lambda listing: (_standing(listing, names), order[listing]))
        group.name = _name(group, models)
    _tell_apart(domain, groups, names)
    for group in groups:
        first, *others = group.listings
        for other in others:
            detail = f"{other.id} is part of {first.id}, {group.name}: {other.name}"
            report.merge(other.row, "another listing of the same model", detail)
    return sorted(groups, key=lambda group: min(map(order.__getitem__, group.listings)))


def _of_the_domain(names: Names, listings: list[Listing], report: Report) -> list[Listing]:
    """Where nearly every name shows what it is of, one that shows nothing is of something else."""
    all_prose = not any(listing.tabulated for listing in listings)
    telling = sum(names.has_sign(listing.name) for listing in listings) if all_prose else 0
    strict = telling >= max(FEWEST_TO_COMPARE, len(listings) / 2)
    kept = []
    for listing in listings:
        if words := names.other_thing(
            listing.name, len(listing.specifications) - len(listing.inferred) >= 2
        ):
            report.skip(listing.row, "another kind of product", f"{words!r} in {listing.name}")
        elif strict and not (listing.values.keys() - {PRICE} or names.has_sign(listing.name)):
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
            stock = {first.in_stock, listing.in_stock} - {None}
            firsts[listing.id].in_stock = any(stock) if stock else None
        else:
            report.skip(listing.row, "an id that another product has", detail)
    return list(firsts.values())


def _facts(listing: Listing) -> Facts:
    """The specifications that tell one configuration from another, understood or not."""
    details = {f"detail {name}": header_key(text) for name, text in listing.details.items()}
    cells = {
        f"cell {header}": _spelled(cell)
        for header, cell in listing.written.items()
        if not (_is_colour(header) or _is_model_number(header))
    }
    facts = listing.values | listing.labels | details | cells
    facts.pop(PRICE, None)
    return facts


def _designation(listing: Listing, model: Model, names: Names) -> Facts:
    """What the seller calls it. Each colour or bundle of a named model may have its own number."""
    colours = [cell for header, cell in listing.written.items() if _is_colour(header)]
    is_bundle = names.is_bundle(listing.name)
    finish = listing.name if is_bundle else " ".join([names.colour(listing.name), *colours])
    among = "" if model.is_vague else _spelled(finish)
    facts: Facts = {
        f"number {header} {among}": _spelled(cell)
        for header, cell in listing.written.items()
        if _is_model_number(header)
    }
    facts |= {key: _spelled(word) for key, word in names.versions(listing.name).items()}
    if model.is_vague and listing.has_own_id:
        facts[f"id {_spelled(finish)}"] = listing.id
    if listing.tabulated and len(listing.name) <= SHORT_NAME and not is_bundle:
        facts["whole name"] = names.whole_key(listing.name)
    return facts


@lru_cache(maxsize=2**14)
def _spelled(cell: str) -> str:
    """The same for `8 GB`, `8gb` and `8.0 GB`."""
    return _SPACING.sub("", cell.casefold()).replace(",", ".")


def _fit(domain: Domain, one: Facts, other: Facts) -> bool:
    return all(
        one[key] == other[key]
        or (key in domain.features and agree(domain.features[key], one[key], other[key]))
        for key in one.keys() & other.keys()
    )


def _configurations(domain: Domain, listings: dict[Listing, Facts]) -> list[Group]:
    """Split one model's listings. One that says too little to place stays alone."""
    groups: list[Group] = []
    alike: dict[frozenset[tuple[str, float | str]], Group] = {}
    for listing, facts in sorted(listings.items(), key=lambda item: -len(item[1])):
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


def _standing(listing: Listing, names: Names) -> tuple[float, ...]:
    """Least for the listing that speaks: as before, for sale, plain, fully specified, cheapest.

    Where names serve as ids, the file's order decides instead, so that prices do not change ids.
    """
    price = float(listing.values.get(PRICE, 0))
    stated = len(listing.values) - len(listing.inferred)
    for_sale = (not listing.is_founder, not price, listing.in_stock is False)
    return *for_sale, names.is_bundle(listing.name), -stated, price * listing.has_own_id


def _name(group: Group, models: dict[Listing, Model]) -> str:
    """The model's usual name. One that somebody chose with care is left as it is."""
    first = group.listings[0]
    is_chosen = not models[first].has_code or (first.tabulated and len(first.name) <= SHORT_NAME)
    if is_chosen and all(listing.name == first.name for listing in group.listings):
        return first.name
    uses = Counter(models[listing].name for listing in group.listings)
    return min(uses, key=lambda name: (-uses[name], name != models[first].name, name))


def _tell_apart(domain: Domain, groups: list[Group], names: Names) -> None:
    """Give products of one name the specifications in which they differ."""
    for namesakes in _split(groups, lambda group: group.name.casefold()):
        words = {group: _in_words(domain, group.listings[0], names) for group in namesakes}
        telling: dict[Group, list[str]] = defaultdict(list)
        alike = [namesakes]
        for key in dict.fromkeys(key for each in words.values() for key in each):
            said = {group: words[group].get(key, "") for group in namesakes}
            for same in alike:
                if len({said[group] for group in same}) > 1:
                    for group in filter(said.get, same):
                        telling[group].append(said[group])
            alike = [part for same in alike for part in _split(same, said.get)]
        for group, specifications in telling.items():
            group.name += f" ({', '.join(specifications)})"


def _split(groups: list[Group], key: Callable[[Group], object]) -> list[list[Group]]:
    """The sets of two or more that have the same key."""
    sets = defaultdict(list)
    for group in groups:
        sets[key(group)].append(group)
    return [same for same in sets.values() if len(same) > 1]


def _in_words(domain: Domain, listing: Listing, names: Names) -> dict[str, str]:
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
    more = {f"detail {name}": text for name, text in listing.details.items()}
    more |= names.versions(listing.name)
    for header, cell in sorted(listing.written.items(), key=lambda item: _is_colour(item[0])):
        is_bare = cell.casefold() in YES | NO or not any(map(str.isalpha, cell))
        more[f"cell {header}"] = f"{in_words(header)} {cell}" if is_bare else cell
    more["id"] = listing.id * listing.has_own_id
    return words | {key: text for key, text in more.items() if len(text) <= SHORT_NAME}
