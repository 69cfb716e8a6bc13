import contextlib
import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critiquing.domain import Domain, Feature
from critiquing.types import InputError
from recsite.catalog.importers import draft_features, limits
from recsite.catalog.importers.formats import json_files
from tests.recsite.catalog.importers.imports import (
    CAMERAS,
    LAPTOPS,
    TWO_CAMERAS,
    as_csv,
    read,
    saved,
)

STARTS = [b"", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b'{"', b"[{"]
HEADERS = ["name", "id", "price", "weight", "storage", "waterproof", "url", "features", "zoom"]
FIELDS = [*HEADERS, "reviews", "text", "rating", "date", "value"]
CELLS = st.text('0123456789.,-+e /$€%x"gGBTé&#;\n\0', max_size=12) | st.text(max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | CELLS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=5)
    ),
    max_leaves=12,
)


@given(st.sampled_from(STARTS), st.binary(max_size=300))
def test_arbitrary_bytes_give_a_clear_error(start, content):
    with pytest.raises(InputError, match=r"^products"):
        read(start + content)


@given(
    st.lists(st.lists(CELLS, min_size=9, max_size=9), max_size=4),
    st.sampled_from([CAMERAS, LAPTOPS]),
)
def test_any_cells_are_imported_or_accounted_for(rows, domain):
    table = as_csv([HEADERS, *rows])
    with contextlib.suppress(InputError):
        imported = read(table, domain=domain)
        left_out = imported.report.skipped.total() + imported.report.merged.total()
        assert len(imported.products) + left_out == sum(bool("".join(row).strip()) for row in rows)


@settings(max_examples=100)
@given(JSON, st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=6))
def test_any_document_is_imported_or_refused(document, fields):
    for products, reviews in [
        ([document], None),
        ([fields | {"name": "Arvo"}], None),
        (fields, None),
        (TWO_CAMERAS, [fields | {"product": "a"}]),
    ]:
        with contextlib.suppress(InputError):
            imported = read(products, reviews)
            stored = "".join(imported.names + imported.each("text"))
            assert b"\0" not in stored.encode()


def test_damaged_files():
    packed = gzip.compress(TWO_CAMERAS.encode())
    for content, cause in [
        (b"", "is empty"),
        (packed[:-12], "cannot be read"),
        ('[{"name": "A"},', "line 1, character 16: not valid JSON"),
        ('{"name": "A"}\n{"name": "B"}\n{"na', "line 3"),
        ("id,name\n", "holds no products"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(content)


def test_a_file_that_unpacks_too_far(monkeypatch):
    with pytest.raises(InputError, match="400 times its size"):
        read(gzip.compress(b"\n" * 20 * limits.MEGABYTE))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(gzip.compress(TWO_CAMERAS.encode()))


def workbook(cells):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
    book.save(content := io.BytesIO())
    return content.getvalue()


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def sharing_one_text():
    parts = members(workbook({f"A{row}": 0 for row in range(1, 1000)}))
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b't="n"', b't="s"')
    return zipped(parts | {"xl/sharedStrings.xml": f"<sst><si><t>{'x' * 10**6}</t></si></sst>"})


def repeating_one_text():
    row = (
        b'<table:table-row table:number-rows-repeated="1000">'
        b'<table:table-cell office:value-type="string" table:number-columns-repeated="10">'
        b"<text:p>%s</text:p></table:table-cell></table:table-row></table:table>" % (b"x" * 10**5)
    )
    parts = members((Path(__file__).parent / "cases/ods/products.ods").read_bytes())
    return zipped(parts | {"content.xml": parts["content.xml"].replace(b"</table:table>", row)})


@pytest.mark.parametrize(
    "make",
    [
        sharing_one_text,
        repeating_one_text,
        lambda: workbook({"A1": "name", "Z1048576": "far"}),
        lambda: workbook({"A1": "name", "XFD1048576": "far"}),
    ],
)
def test_a_small_workbook_that_would_fill_the_memory(make, monkeypatch):
    monkeypatch.setattr(limits, "READER_BYTES", 80 * limits.MEGABYTE)
    with pytest.raises(InputError, match=r"(MB of memory|Cell limit).* Delete any stray"):
        read(make())


def test_a_workbook_that_takes_too_long(monkeypatch):
    monkeypatch.setattr(limits, "READER_SECONDS", 0)
    with pytest.raises(InputError, match="0 seconds to read"):
        read(workbook({"A1": "name", "E1048576": "far"}))


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=3, max_size=20))
def test_a_damaged_workbook_is_read_or_refused(changes):
    damaged = bytearray(workbook({"A1": "name", "A2": "Arvo"}))
    for place, byte in changes:
        damaged[-1 - place % 700] = byte
    with contextlib.suppress(InputError):
        assert read(bytes(damaged)).names == ["Arvo"]


def test_a_zip_archive_is_no_workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("products.csv", TWO_CAMERAS)
    with pytest.raises(InputError, match="Unpack it first"):
        read(content.getvalue())


@pytest.mark.parametrize("whole", [100, json_files.WHOLE_CHARACTERS])
@pytest.mark.parametrize("depth", [40, 100_000])
def test_nesting(depth, whole, monkeypatch):
    monkeypatch.setattr(json_files, "WHOLE_CHARACTERS", whole)
    with pytest.raises(InputError, match="32 levels"):
        read(f'[{{"name": "A", "a": {"[" * depth}{"]" * depth}}}]')


def test_columns():
    for content in ["name" + ",a" * 2000, [{f"a{number}": 1 for number in range(2001)}]]:
        with pytest.raises(InputError, match="2,000 columns"):
            read(content)


@pytest.mark.parametrize(
    ("limit", "most", "cause"),
    [
        ("PRODUCT_ROWS", 1, "1 products"),
        ("REVIEW_ROWS", 1, "1 reviews"),
        ("LINE_CHARACTERS", 14, "a line"),
    ],
)
def test_rows_and_lines(limit, most, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError, match=cause):
        read(TWO_CAMERAS, "product,text\na,One\nb,Two\n")


def test_an_overlong_review_is_left_out():
    imported = read(TWO_CAMERAS, f"product,text\na,{'x' * 100_000}\nb,{'x' * 200_000}\n")
    assert imported.each("product") == ["a"]
    assert imported.report.skipped == {"a review of over 100,000 characters": 1}


@pytest.mark.parametrize("cell", ["1e308 kg", "1e300 g"])
def test_a_number_too_large_to_work_with_is_set_aside(cell):
    weight = Feature(label="weight", direction="less", unit="g")
    things = Domain(name="things", noun="thing", features={"weight": weight})
    imported = read(f"name,weight\nA,{cell}\nB,2 kg\n", domain=things)
    assert imported.values("weight") == [None, 2000]
    assert imported.report.set_aside == {"weight is out of range": 1}


def test_a_key_without_a_name_is_no_brand(tmp_path):
    assert draft_features(saved(tmp_path / "products", [{"name": "A", "": "x"}])) == {}


def test_a_long_run_of_spaces_is_no_address():
    imported = read(f"name,url\nA,x{' ' * 500_000}y\n")
    assert imported.report.set_aside == {"url is not an http(s) address": 1}
