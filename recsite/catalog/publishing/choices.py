"""Choices that no listing names, yet which follow from what it says: a 30x lens is a superzoom."""

from dataclasses import replace

from critiquing.domain import Domain
from critiquing.domain.reading import Sign, compiled
from recsite.catalog.importers.records import ProductRecord


def with_implied_choices(domain: Domain, record: ProductRecord) -> ProductRecord:
    implied = {
        key: next((sign.choice for sign in signs if _shows(record, sign)), "")
        for key in domain.choice_keys
        if (signs := domain.features[key].reading.signs) and not record.values.get(key)
    }
    return replace(record, values={**record.values, **implied}) if implied else record


def _shows(record: ProductRecord, sign: Sign) -> bool:
    def reaches(key: str, least: float) -> bool:
        value = record.values.get(key)
        return isinstance(value, float | int) and value >= least

    if not all(reaches(key, least) for key, least in sign.least.items()):
        return False
    texts = (record.name, *record.bullets)
    return not sign.patterns or any(map(compiled(*sign.patterns).search, texts))
