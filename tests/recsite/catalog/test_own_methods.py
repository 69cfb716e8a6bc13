import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from recsite.catalog.storage import snapshots
from tests.plugins import Packages
from tests.recsite.catalog.catalogs import make_catalog


@pytest.fixture(autouse=True)
def catalog(db):
    return make_catalog("cams")


def run(line, err=None):
    call_command(*line.split(), "--json", stdout=(out := StringIO()), stderr=err)
    return json.loads(out.getvalue())


def add(tmp_path, content):
    (tmp_path / "mine.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run(f"import_scores cams {tmp_path}/mine.csv")


def test_a_plugin_runs_in_each_command(packages):
    packages.install()
    assert [each["name"] for each in run("check_method")] == ["well-liked", "commonest"]
    page = run("recommend cams --recommender well-liked --rule commonest")
    assert {len(each["tradeoffs"]) for each in page["categories"]} == {1}
    assert {row["method"] for row in run("evaluate cams --method well-liked")} == {"well-liked"}
    assert run("simulate cams --shoppers 4 --recommender well-liked --rule commonest")
    packages.install("1 / 0")
    for option in ("--recommender well-liked", "--rule commonest"):
        with pytest.raises(CommandError, match="recsite-well-liked"):
            run(f"simulate cams --shoppers 4 {option}")
    with pytest.raises(CommandError, match="recsite-well-liked"):
        run("check_method")
    assert run("evaluate cams", err := StringIO()) and "Left out" in err.getvalue()


def test_checking_a_changed_plugin_has_it_fitted_anew(packages):
    def praise():
        snapshots.load.cache_clear()
        return snapshots.published("cams").recommender("well-liked").praise.sum()

    packages.install()
    assert praise() > 0
    packages.install(Packages.SOURCE.replace("> 3", "> 5"))
    with pytest.raises(ValueError, match="check_method well-liked"):
        praise()
    run("check_method well-liked")
    assert praise() == 0


@pytest.mark.parametrize(
    "content",
    [
        "product,score\nc3,1.5\nc1,-2\nc7,1e-3\nc2,\nother,9\n",
        '"","id","score"\n"1","c3",1.5\n"2","c1",-2\n"3","c7",0.001\n"4","c2",NA\n',
        "Product ID;Score\r\nc3;1,5\r\nc1;−2\r\n c7 ;0,001\r\n".encode("utf-8-sig"),
        "score\tproduct\n+1.5\tc3\n-2\tc1\n.001\tc7\n".encode("utf-16"),
        '[{"id": "c3", "score": 1.5}, {"id": "c1", "score": -2}, {"id": "c7", "score": 0}]',
    ],
)
def test_a_table_orders_the_products_however_it_was_saved(tmp_path, content):
    assert "3 of 12 products" in add(tmp_path, content)["summary"]
    table = snapshots.published("cams").recommender("scores:mine")
    assert table.top({"zoom": 5}, 4) == ["c3", "c7", "c1", "c0"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("product,rating\nc1,2\n", "columns `product` and `score`"),
        ("product,score\nc1,high\n", "row 2, column 'score': “high” is not a number"),
        ("product,score\nc1,inf\n", "not a number"),
        ("product,score\nc1,1\nc1,2\n", "in row 2 too"),
        ("product,score\nc1,1\nc2,0,5\nc3,2\n", "decimal comma"),
        ("product,score\nx,1\n", "such as “c0”"),
        ("", "is empty"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, content, why):
    with pytest.raises(CommandError, match=why):
        add(tmp_path, content)
    with pytest.raises(CommandError, match="has no table “scores:mine”"):
        run("recommend cams --recommender scores:mine")


def test_a_table_runs_in_each_command_and_never_changes(tmp_path):
    for _ in range(2):
        add(tmp_path, "product,score\nc1,1\n")
    with pytest.raises(CommandError, match="Use a new name"):
        add(tmp_path, "product,score\nc2,1\n")
    assert run("recommend cams --recommender scores:mine")["top"]
    rows = run("evaluate cams --method scores:mine --method popular")
    assert {row["method"]: row["optimistic"] for row in rows} == {
        "scores:mine": True,
        "popular": False,
    }
    assert run("simulate cams --shoppers 4 --recommender scores:mine")


def test_a_table_follows_an_update_and_scores_a_product_that_comes_later(tmp_path):
    add(tmp_path, "product,score\nc1,1\nc5,2\nlater,3\n")
    (update := tmp_path / "update.csv").write_text("id,name,price\nlater,Arvo Z99 Camera,150\n")
    run(f"import_catalog cams --products {update} --yes")
    table = snapshots.published("cams").recommender("scores:mine")
    assert table.top({"zoom": 5}, 3) == ["later", "c5", "c1"]
