"""Which listings each review is of."""

from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.rows import as_key, header_key
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.matching import stem
from recsite.catalog.importers.updates.uploading import Upload


def listings_by_key(inventory: Inventory, upload: Upload, column: str) -> dict[str, list[str]]:
    """The listings that each value of the reviews' `column` can name.

    A column of the same name among the products counts most, then ids, then codes and names.
    """
    owners = inventory.owners()
    listed = [each for each in inventory.listings if owners.get(each.id)]
    if column == json_files.PARENT:
        rows = upload.rows.items()
        return {as_key(json_files.place(row)): [at.id] for at, row in rows if owners.get(at.id)}
    headers = list(dict.fromkeys(header for each in listed for header in each.cells))
    usual = mapping.PRODUCT_NAMES["id"] + mapping.PRODUCT_NAMES["name"]

    def by_cell(header: str) -> list[tuple[str, str]]:
        return [(as_key(each.cells.get(header, "")), each.id) for each in listed]

    same = list(mapping.matching([header_key(column)], headers))
    kinds = [
        *map(by_cell, same),
        [(key, key) for key, owner in owners.items() if owner],
        *(by_cell(header) for header in mapping.matching(usual, headers) if header not in same),
        [(as_key(alias), each.id) for each in listed for alias in each.aliases],
        [(each.name, each.id) for each in listed],
        [(product.name, product.listings[0]) for product in inventory.products],
        [(stem(each.id), each.id) for each in listed],
    ]
    found: dict[str, list[str]] = {}
    for pairs in kinds:
        for key, listing in dict.fromkeys(pair for pair in pairs if pair[0] not in found):
            found.setdefault(key, []).append(listing)
    found.pop("", None)
    return found
