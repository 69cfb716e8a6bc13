"""Choices that no listing names, yet which follow from what it says: a 30x lens is a superzoom."""

from critiquing.domain import Domain
from critiquing.domain.patterns import compiled
from critiquing.domain.reading import Sign
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import Subject
from recsite.catalog.importers.updates.inventory import Inventory


def imply_choices(domain: Domain, inventory: Inventory) -> None:
    """Fill in its products' unknown choices, but for those that the owner has emptied."""
    for key in domain.choice_keys:
        signs, label = domain.features[key].reading.signs, domain.features[key].label
        for record in inventory.products if signs else ():
            if key in record.values or Subject("value", record.id, key) in inventory.corrections:
                continue
            if choice := next((s.choice for s in signs if _shows(record, s, label)), ""):
                record.values[key] = choice


def _shows(record: ProductRecord, sign: Sign, label: str) -> bool:
    def reaches(key: str, least: float) -> bool:
        value = record.values.get(key)
        return isinstance(value, float | int) and value >= least

    if not all(reaches(key, least) for key, least in sign.least.items()):
        return False
    texts = (record.name, *record.bullets)
    return not sign.patterns or any(map(compiled(*sign.patterns, owner=label).search, texts))
