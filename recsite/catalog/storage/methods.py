"""Researchers' own recommenders, as they are stored with a catalog."""

import hashlib
import io
import re
from pathlib import Path

import numpy as np

from critiquing import reviewers
from critiquing.plugins import NAME
from critiquing.products import Products
from critiquing.reviewers.score_tables import PREFIX, ScoreTable
from critiquing.types import Floats, InputError
from recsite.catalog.importers.cells import numbers
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import Exact, Row, as_key, header_key, is_unknown, plain
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.report import Report
from recsite.catalog.models import File, Product
from recsite.catalog.storage import files
from recsite.catalog.storage.snapshots import CatalogSnapshot

MODEL = "model."  # a fit's role is this and its method
GIVEN = MODEL + "given."  # and a table's name: its scores by id
MOST_BYTES = 50_000_000
COLUMNS = {"product": "product", "productid": "product", "id": "product", "score": "score"}


def score_tables(dataset_id: int) -> dict[str, str]:
    """The SHA-256 of each table's file, by the table's name as a recommender."""
    stored = File.objects.filter(dataset_id=dataset_id, role__startswith=MODEL + PREFIX)
    return {file.role.removeprefix(MODEL): file.name for file in stored.order_by("role")}


def add_scores(snapshot: CatalogSnapshot, name: str, path: Path) -> str:
    """Store a table for good, and say what it covers."""
    method = PREFIX + name.removeprefix(PREFIX)
    if not NAME.fullmatch(method.removeprefix(PREFIX)):
        raise InputError("A table's name has up to 40 letters, digits, hyphens and underscores.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"has more than {MOST_BYTES:,} bytes.", file=path.name)
    given, places = _read_scores(path), _places(snapshot.dataset_id)
    scores = _by_product(given, places, len(snapshot.products))
    if np.isnan(scores).all():
        example = f"such as “{snapshot.products.ids[0]}”"
        raise InputError(f"scores no product. Use the catalog's ids, {example}.", file=path.name)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    _save(snapshot.dataset_id, method, digest, ScoreTable.of(snapshot.products, scores))
    if score_tables(snapshot.dataset_id)[method] != digest:
        raise InputError(f"There is a table “{method}” already, and none changes. Use a new name.")
    files.save_json(snapshot.dataset_id, GIVEN + method, given)
    known = np.count_nonzero(~np.isnan(scores))
    said = f"The recommender “{method}” has scores for {known:,} of {len(scores):,} products."
    if strangers := [key for key in given if key not in places]:
        said += f" Not in the catalog, and left out: {len(strangers):,}, such as “{strangers[0]}”."
    return said


def carry_scores(old_dataset_id: int, dataset_id: int, products: Products) -> None:
    """Give an update its catalog's tables, laid over the products that it now has."""
    tables = score_tables(old_dataset_id)
    places = _places(dataset_id) if tables else {}
    for method, digest in tables.items():
        if given := files.load_json(old_dataset_id, GIVEN + method):
            scores = _by_product(given, places, len(products))
            _save(dataset_id, method, digest, ScoreTable.of(products, scores))
            files.save_json(dataset_id, GIVEN + method, given)


def drop_stale_fits(method: str) -> int:
    """Those of a plug-in that has changed. Each is made anew when it is next needed."""
    stale = [
        file
        for file in File.objects.filter(role=MODEL + method)
        if file.dataset_id
        and reviewers.is_stale(method, files.load_arrays(file.dataset_id, file.role))
    ]
    for file in stale:
        file.delete()
    return len(stale)


def _save(dataset_id: int, method: str, digest: str, table: ScoreTable) -> None:
    np.savez(stored := io.BytesIO(), allow_pickle=False, **table.arrays())
    stored.seek(0)
    files.save(stored, MODEL + method, name=digest, dataset_id=dataset_id)


def _places(dataset_id: int) -> dict[str, int]:
    """On the product axis, by the id of each product and of each of its listings."""
    rows = Product.objects.filter(dataset_id=dataset_id).values_list("row", "key", "listings")
    return {key: place for place, own, listings in rows for key in (own, *listings)}


def _by_product(given: dict[str, float], places: dict[str, int], count: int) -> Floats:
    """(P,) with NaN for a product that has no score."""
    scores, keys = np.full(count, np.nan), [key for key in given if key in places]
    np.fmax.at(scores, np.array([places[key] for key in keys], int), [given[key] for key in keys])
    return scores


def _read_scores(path: Path) -> dict[str, float]:
    rows = _rows(path)
    mark = numbers.evident_mark(filter(None, map(_numeral, rows.values()))) or "."
    return {
        key: _score(row, mark) for key, row in rows.items() if not is_unknown(row.cells["score"])
    }


def _rows(path: Path) -> dict[str, Row]:
    """By product."""
    found: dict[str, Row] = {}
    reader, report = RowReader(path, Options()), Report()
    for given in reader.rows(lambda cell: header_key(cell) in COLUMNS, report, reviews=False):
        cells = {COLUMNS.get(header_key(name), ""): cell for name, cell in given.cells.items()}
        if not {"product", "score"} <= set(cells):
            raise given.error("", "a table needs the columns `product` and `score`.")
        if (key := as_key(cells["product"])) in found:
            raise given.error("product", f"“{key}” is in row {found[key].number} too.")
        found[key] = given._replace(cells=cells)
    if count := report.skipped["more cells than the header has"]:
        problem = f"has {count:,} rows with more cells than its header. Is there a decimal comma?"
        raise InputError(problem, file=path.name)
    return found


def _numeral(row: Row) -> str:
    numeral = plain(row.cells["score"]).strip().removeprefix("+")
    return numeral if re.fullmatch(numbers.NUMERAL, numeral) else ""


def _score(row: Row, mark: str) -> float:
    cell, numeral = row.cells["score"], _numeral(row)
    if isinstance(cell, Exact):
        mark = "."
    if not numeral or (score := numbers.value_of(numeral, mark)) is None:
        raise row.error("score", f"“{cell[:40]}” is not a number.")
    return score
