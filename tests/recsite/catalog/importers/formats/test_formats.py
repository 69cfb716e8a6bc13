import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from critiquing.types import InputError
from recsite.catalog.importers.formats import decoding, json_files
from tests.recsite.catalog.importers.imports import TWO_CAMERAS, as_csv, as_lines, read

HEADER = ["id", "name", "price", "weight"]
ROWS = [["1", "Café Größe, 2", "1299.5", "420"], ["2", 'Arvo "Two"', "89", "135.5"]]
RECORDS = [{"id": int(i), "name": n, "price": float(p), "weight": float(w)} for i, n, p, w in ROWS]
TABLE = as_csv([HEADER, *ROWS])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def assert_is_the_table(imported):
    assert [(p.id, p.name, p.values) for p in imported.products] == [
        (i, name, {"price": float(price), "weight": float(weight)})
        for i, name, price, weight in ROWS
    ]


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Our cameras"], []], [["Date:", "2024-01-31"], ["By:", "x"]]]),
    below=st.sampled_from([[], [[""] * 4] * 3, [["", "Total", "1388.5", "555.5"]]]),
    order=st.permutations(range(4)),
    case=st.sampled_from([str.lower, str.upper, str.title, "{} ".format]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    encoding, separator, line_end, quoting, above, below, order, case, pack
):
    rows = [[row[place] for place in order] for row in [[*map(case, HEADER)], *ROWS, *below]]
    text = as_csv(above + rows, delimiter=separator, lineterminator=line_end, quoting=quoting)
    imported = read(pack(text.encode(encoding)))
    assert_is_the_table(imported)
    assert len(imported.entries) == sum(map(any, above + below))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=1).encode(),
        json.dumps({"count": 2, "products": RECORDS}).encode("utf-16"),
        json.dumps({"cameras": RECORDS}).encode("utf-8-sig"),
        json.dumps({record["id"]: record for record in RECORDS}).encode(),
        as_lines(RECORDS).encode(),
        workbook(
            Notes=[["Read me"]],
            Data=[["Cameras"], [], HEADER, *(list(r.values()) for r in RECORDS)],
        ),
    ],
    ids=["list", "wrapped", "any key", "by id", "lines", "workbook"],
)
def test_other_formats(content, pack):
    assert_is_the_table(read(pack(content)))


@pytest.mark.parametrize("document", [RECORDS, {"tags": ["a"], "products": RECORDS}])
def test_a_large_document_streams(document, monkeypatch):
    monkeypatch.setattr(json_files, "WHOLE_CHARACTERS", 20)
    assert_is_the_table(read(document))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Portégé Z", "cp1252"),
        ("Arvo’s “best” – one", "cp1252"),
        ("Arvo® One™", "cp1252"),
        ("光学ズーム付きのデジタルカメラ", "shift_jis"),
    ],
)
def test_a_legacy_encoding_is_found_far_down_a_file(name, encoding):
    rows = [["name", "note"], *([f"Item {n}", "x" * 900] for n in range(200)), [name, name * 200]]
    assert read(as_csv(rows).encode(encoding)).names[-1] == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Цифровой фотоаппарат с оптическим зумом", "cp1251"), ("Câmera não é à prova", "cp1252")],
)
def test_a_legacy_encoding_is_told_from_the_words(name, encoding):
    assert read(f"name\n{name}\n".encode(encoding)).names == [name]


def test_past_the_sample_a_plain_file_is_utf8_or_refused(monkeypatch):
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", 20)
    table = "name\nArvo One\nArvo Two\nPortégé\n"
    assert read(table).names[-1] == "Portégé"
    with pytest.raises(InputError, match="--encoding"):
        read(table.encode("cp1252"))


@pytest.mark.parametrize("size", range(20, 24))
def test_the_sample_may_end_inside_a_character(size, monkeypatch):
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", size)
    assert read("name\n光学ズーム付きのカメラ\n").names == ["光学ズーム付きのカメラ"]


@pytest.mark.parametrize(("sign", "currency"), [("€", "EUR"), ("£", "GBP")])
def test_a_currency_sign_saved_on_windows(sign, currency):
    imported = read(f"name,price\nArvo One,{sign}199\nArvo Two,249 {sign}\n".encode("cp1252"))
    assert (imported.values("price"), imported.currency) == ([199, 249], currency)


def test_the_encoding_can_be_named():
    assert read("name\nSeñor\n".encode("cp850"), encoding="cp850").names == ["Señor"]
    with pytest.raises(InputError, match="--encoding"):
        read("name\nSeñor\n".encode("cp850"), encoding="utf-8")


def test_reviews_nested_or_apart_are_the_same():
    review = {"rating": 4, "text": "Fine.", "date": "2024-01-31"}
    product, apart = {"id": "a", "name": "Arvo One"}, review | {"product": "a"}
    cells = ["a", 4, "Fine.", datetime.datetime(2024, 1, 31, 9)]
    book = workbook(Said=[["product", *review], cells], Sold=[["id", "name"], ["a", "Arvo One"]])
    (expected,) = read([product], as_csv([apart, apart.values()])).reviews
    assert expected[2:6] == (4, "", "Fine.", datetime.date(2024, 1, 31))
    for imported in (
        read([product | {"reviews": [review]}]),
        read({"ProductInfo": product, "Reviews": [review]}),
        read({"products": [product], "reviews": [apart]}),
        read([product], {"reviews": [apart]}),
        read([product], [{"id": "a", "reviews": [review]}]),
        read([product], as_lines([apart])),
        read(book, book, sheet="Sold"),
        read(book, sheet="Sold", review_sheet="Said"),
    ):
        assert imported.reviews == [expected]


def test_a_folder_of_listings(tmp_path):
    for key, name in [("a", "Arvo One"), ("b", None)]:
        listing = {"Reviews": [{"Content": key}], "ProductInfo": {"ProductID": key, "Name": name}}
        (tmp_path / f"{key}.json").write_text(json.dumps(listing))
    (tmp_path / "notes.txt").write_text("name\nNo product\n")
    imported = read(tmp_path)
    assert (imported.names, imported.each("text")) == (["Arvo One"], ["a"])
    assert [(entry["file"], entry["reason"]) for entry in imported.entries] == [
        ("notes.txt", "not a JSON file"),
        ("b.json", "no name"),
        ("b.json", "a review of no product in the catalog"),
    ]


def test_nested_values_become_columns():
    record = {
        "name": "Arvo One",
        "price": {"currency": "EUR", "amount": 12.125},
        "specs": [{"name": "Weight", "value": "0.5 kg"}],
        "images": [{"src": "https://shop.example/1.jpg"}, {"src": "https://shop.example/2.jpg"}],
    }
    imported = read([record])
    assert (imported.products[0].values, imported.currency) == (
        {"price": 12.125, "weight": 500},
        "EUR",
    )
    assert imported.products[0].picture == "https://shop.example/1.jpg"


def test_tab_separated_text_may_leave_quotation_marks_bare():
    imported = read(TWO_CAMERAS, 'product\ttext\na\t"Good" they said\nb\t"Unclosed\na\tLast\n')
    assert imported.each("text") == ['"Good" they said', '"Unclosed', "Last"]


def test_a_stray_quotation_mark_does_not_swallow_rows():
    with pytest.raises(InputError, match="reviews, row 2: a quoted cell"):
        read(TWO_CAMERAS, 'product,text\na,"Good\nb,Fine\n')


def test_odd_rows_are_reported_by_their_numbers():
    imported = read(
        "id,name,price\nSTRING,STRING,DOUBLE\na,One,10\n\nb,Two, black,20\nid,name,price\n"
        "c,,30\na,Other,40\n=1+1,,\n"
    )
    assert imported.names == ["One"]
    assert sorted((entry["row"], entry["reason"]) for entry in imported.entries) == [
        ("2", "a row of types or units"),
        ("5", "more cells than the header has"),
        ("6", "the header again"),
        ("7", "no name"),
        ("8", "an id that another product has"),
        ("9", "no name"),
    ]
    assert "'=1+1" in [entry["detail"] for entry in imported.entries]


def test_unknown_headers_are_offered_and_can_be_mapped():
    table = "Каталог\nМодель;Масса\nАрво;0,5 кг\nБелмар;0,4 кг\n"
    with pytest.raises(InputError, match=r"'Модель', 'Масса'.*--map name=COLUMN"):
        read(table)
    assert read(table, map={"name": "модель", "weight": "Масса"}).values("weight") == [500, 400]
    with pytest.raises(InputError, match="no column 'Имя'"):
        read(table, map={"name": "Имя"})
    with pytest.raises(InputError, match="'colour' is not one of"):
        read(table, map={"colour": "Масса"})


def test_a_field_can_be_left_unread():
    assert read(TWO_CAMERAS, map={"price": ""}).values("price") == [None, None]
