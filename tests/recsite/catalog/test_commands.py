import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from recsite.accounts.models import User
from recsite.catalog import samples
from recsite.catalog.jobs import worker
from recsite.catalog.models import Catalog
from recsite.catalog.publishing import pipeline
from recsite.catalog.storage import cleanup, snapshots
from tests.recsite.catalog.catalogs import make_catalog, product, publish
from tests.recsite.catalog.kettles import write_csv

pytestmark = pytest.mark.django_db


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()


def exported(slug="cams"):
    return list(csv.DictReader(io.StringIO(run("export_catalog", slug), newline="")))


@pytest.fixture
def command(tmp_path):
    products = [["a", "Arvo A1 camera", "$199.99", "5x"], ["b", "Belmar B2 camera", "", "10x"]]
    reviews = [["a", 5, f"The zoom is excellent. Order {number}."] for number in range(3)]
    write_csv(tmp_path / "p.csv", ["id", "name", "outlay", "zoom"], products)
    write_csv(tmp_path / "r.csv", ["product", "rating", "text"], [*reviews, ["z", 1, "Whose?"]])
    files = ["--products", tmp_path / "p.csv", "--reviews", tmp_path / "r.csv"]
    return ["import_catalog", "cams", *files, "--map", "price=outlay", "--domain", "cameras"]


def test_import_then_export(command, tmp_path):
    summary = json.loads(run(*command, "--json", "--report", tmp_path / "report.csv"))
    assert (summary["products"], summary["reviews"], sum(summary["skipped"].values())) == (2, 3, 1)
    (entry,) = csv.DictReader((tmp_path / "report.csv").read_text().splitlines())
    assert (entry["file"], entry["row"]) == ("r.csv", "5")
    a, b = exported()
    assert (a["id"], a["price"], a["zoom"], b["price"]) == ("a", "199.99", "5", "")
    assert float(a["zoom_opinion"]) > 3 and b["zoom_opinion"] == a["video_opinion"] == ""
    assert json.loads(run("export_catalog", "cams", "--json"))[1]["price"] is None


def test_a_second_import_needs_no_domain_and_takes_reviews_of_kept_products(command, tmp_path):
    run(*command)
    write_csv(tmp_path / "p.csv", ["id", "name", "outlay"], [["c", "Corvid C3 camera", "$300"]])
    write_csv(tmp_path / "r.csv", ["product", "rating", "text"], [["b", 4, "Good."]])
    assert "2  products kept" in run(*command[:-2])
    assert snapshots.published("cams").products.opinions.reviews.tolist() == [3, 1, 0]


def test_an_export_imports_again(tmp_path):
    make_catalog()
    (path := tmp_path / "export.csv").write_text(run("export_catalog", "cams"), newline="")
    run("import_catalog", "copy", "--domain=cameras", "--products", path)

    def values(rows):
        return [{key: cell for key, cell in row.items() if "opinion" not in key} for row in rows]

    assert values(exported("copy")) == values(exported())


def test_a_name_that_looks_like_a_formula_stays_text():
    publish([product("a", "=1+1")])
    assert exported()[0]["name"] == "'=1+1"


def test_the_export_is_utf8_in_any_locale():
    publish([product("a", "Zoë")])
    call_command("export_catalog", "cams", stdout=(out := io.TextIOWrapper(io.BytesIO(), "ascii")))
    assert "Zoë".encode() in out.detach().getvalue()


def test_an_owner_and_a_description(command):
    owner = User.objects.create(username="pat")
    run(*command, "--owner=pat", "--name=Ours", "--source=Our shop", "--date=2024-02-03")
    catalog = Catalog.objects.get()
    assert (catalog.owner, catalog.listed, catalog.name) == (owner, False, "Ours")
    assert (catalog.source, str(catalog.date), catalog.currency) == (
        "Our shop",
        "2024-02-03",
        "USD",
    )


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--owner=nobody", "no account 'nobody'"),
        ("--domain=teapots", "teapots"),
        ("--products=missing.csv", "missing.csv"),
        ("--map=price", "has no '='"),
        ("--least-reviews=many", "least_reviews"),
        ("--report=/missing/report.csv", "missing"),
    ],
)
def test_bad_options_are_named_and_publish_nothing(command, option, message):
    with pytest.raises(CommandError, match=message):
        run(*command, option)
    assert not Catalog.objects.filter(published__isnull=False).exists()


def test_the_report_never_overwrites_an_input(command, tmp_path):
    with pytest.raises(CommandError, match="overwrite"):
        run(*command, "--report", tmp_path / "r.csv")


def test_samples_are_finished_after_an_interruption_and_stay_deleted(monkeypatch):
    import_files = pipeline.import_files

    def first_only(slug, *arguments):
        if slug != "sample-cameras":
            raise KeyboardInterrupt
        import_files(slug, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "import_files", first_only)
        samples.load_samples()
    samples.load_samples()
    found = Catalog.objects.filter(listed=True, fictional=True).order_by("slug")
    assert [each.published.product_count for each in found] == [194, 139]
    cards = snapshots.published("sample-laptops").info.values()
    assert all(card.picture_address(False) for card in cards)
    cleanup.withdraw(found.first())
    worker.work(once=True)
    samples.load_samples()
    assert [each.slug for each in Catalog.objects.all()] == ["sample-laptops"]


def test_a_site_with_a_catalog_gets_no_samples():
    publish([product("a")])
    samples.load_samples()
    assert Catalog.objects.count() == 1


def test_the_output_says_what_the_files_left_unsaid(command, tmp_path):
    write_csv(tmp_path / "p.csv", ["id", "name", "outlay"], [["a", "Arvo A1 camera", "199"]])
    printed = run(*command)
    assert "--currency CODE" in printed and "value for: resolution, zoom, screen" in printed
    assert "--currency" not in run(*command, "--currency=EUR")
    assert "--currency" not in run(*command)


def test_the_output_counts_reviews_in_other_languages(command, tmp_path):
    write_csv(tmp_path / "r.csv", ["product", "text"], [["a", "Es muy buena"], ["a", "Fine"]])
    assert "1 of the reviews last imported is not in English" in run(*command)
    assert "stars only" not in run(*command, "--engine=published", "--no-mining")
