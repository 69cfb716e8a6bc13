"""Each folder of `cases` holds files that are easy to misread, and their right reading."""

import csv
import io
import re
import tomllib
from pathlib import Path

import pytest

from tests.recsite.catalog.importers.imports import LAPTOPS, as_csv, read

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/case.toml"))
SAVED = {
    "as given": None,
    "semicolons": (";", "\r\n", "utf-8-sig"),
    "tabs": ("\t", "\n", "utf-16"),
    "bars": ("|", "\r", "utf-8"),
}


def saved_again(path, how):
    if not (how and path.suffix == ".csv"):
        return path
    separator, line_end, encoding = how
    rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    return as_csv(rows, delimiter=separator, lineterminator=line_end).encode(encoding)


def has(product, values):
    cells = product.values | {"url": product.url, "picture": product.picture}
    return all(cells.get(key, "") == pytest.approx(value) for key, value in values.items())


@pytest.mark.parametrize("how", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_case_is_read_rightly(folder, how):
    case = tomllib.loads((folder / "case.toml").read_text("utf-8"))
    args = dict(zip(case["args"][::2], case["args"][1::2], strict=True))
    files = [saved_again(folder / args[f], how) for f in ("--products", "--reviews") if f in args]
    imported = read(*files, domain=LAPTOPS, currency=args.get("--currency", ""))
    assert len(imported.products) == case["count"]
    assert len(imported.reviews) == case.get("reviews", 0)
    for expected in case.get("product", []):
        named = [p for p in imported.products if re.search(expected.get("name", ""), p.name)]
        found = [product for product in named if has(product, expected.get("where", {}))]
        assert len(found) == (not expected.get("absent")), expected
        assert all(has(product, expected.get("values", {})) for product in found), found
