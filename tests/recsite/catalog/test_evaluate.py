import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from critiquing.reviewers import METHODS
from tests.recsite.catalog.catalogs import make_catalog

TWO = ("--method", "lcrm", "--method", "popular")


@pytest.fixture
def evaluate(db):
    make_catalog("cams", products=14, reviews_each=12)

    def run(*arguments):
        out = io.StringIO()
        call_command("evaluate", "cams", *arguments, stdout=out)
        return out.getvalue()

    return run


def test_json_has_a_row_for_each_size_and_method(evaluate):
    rows = json.loads(evaluate("--json"))
    assert [(row["size"], row["method"]) for row in rows] == [
        (size, method) for size in (4, 6, 8, 11) for method in (*METHODS, "shop")
    ]
    assert all(0 < row["mrr"] < row["hit20"] == row["hit_page"] == 1 for row in rows)
    assert {(row["protocol"], row["optimistic"]) for row in rows} == {("blind", False)}


def test_text_csv_and_json_agree(evaluate):
    rows = json.loads(evaluate(*TWO, "--json"))
    table = list(csv.DictReader(io.StringIO(evaluate(*TWO, "--csv"))))
    text = evaluate(*TWO)
    for row, line in zip(rows, table, strict=True):
        assert float(line["macro_hit10"]) == row["macro_hit10"]
        assert f"{row['hit10']:.3f} ±{row['hit10_error']:.3f}" in text
    assert float(table[0]["mrr_p_popular"]) == rows[0]["p_values"]["mrr"]["popular"]
    assert "mention counts" in text
    assert "Mean over sizes" in text


def test_the_papers_protocol_is_labelled(evaluate):
    assert "Optimistic" in evaluate(*TWO, "--protocol", "paper")


def test_an_analysis_is_printed_and_drawn(evaluate, tmp_path):
    chart = tmp_path / "k.svg"
    rows = json.loads(evaluate(*TWO, "--against", "neighbours", "--json", "--chart", chart))
    assert [row["neighbours"] for row in rows] == [5, 15, 40, 100, 300, 1000]
    assert "Neighbours (k)" in chart.read_text()
    (row, *_) = json.loads(evaluate("--method", "lcrm", "--neighbours", "5", "--json"))
    assert row["hit10"] != json.loads(evaluate("--method", "lcrm", "--json"))[0]["hit10"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "svd"], "not one of the methods"),
        (["--seed", "-1"], "seed"),
        (["--classes", "0"], "classes"),
        (["--min-features", "12"], "needs 10 buyers"),
        (["--chart", "chart.txt"], "must end in"),
        (["--chart", "no/such/folder.svg"], "no folder"),
        (["--csv", "--json"], "one of"),
        (["--protocol", "paper", "--against", "reviews"], "blind protocol"),
    ],
)
def test_mistakes_are_named(evaluate, arguments, message):
    with pytest.raises(CommandError, match=message):
        evaluate(*arguments)
