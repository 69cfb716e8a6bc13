"""See, then publish; and nothing is cancelled, started or thrown away unasked."""

import pytest

from recsite.accounts.models import User
from recsite.catalog import samples
from recsite.catalog.jobs import worker
from recsite.catalog.models import Catalog, Dataset, Job, StoredSnapshot
from recsite.catalog.storage import cleanup
from tests.recsite.catalog.console.test_console import (
    accept,
    feature_fields,
    file,
    see_changes,
    start,
    url,
)
from tests.recsite.catalog.owner import CAMERAS, REVIEWS, Owner

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client, tmp_path):
    client.force_login(User.objects.create(username="pat"))
    return Owner(tmp_path).begin(CAMERAS, REVIEWS, "--owner=pat")


def send(client, mode="update", **texts):
    files = {role: file(text.encode(), f"{role}.csv") for role, text in texts.items()}
    page = client.post(url("update"), files | {"mode": mode}, follow=True)
    return start(client) if page.request["PATH_INFO"] == url("columns") else page


def test_changes_are_seen_before_they_are_published_and_can_be_undone(client, owner):
    first = owner.catalog.published_id
    send(client, products="SKU,Price\nB,150\n")
    assert "200 → 150 (-25%)" in see_changes(client).text
    cleanup.delete_snapshots(StoredSnapshot.objects.values_list("pk", flat=True))
    assert (owner.column("price")["B"], len(owner.catalog.history())) == ("200", 1)
    accept(client)
    assert owner.column("price")["B"] == "150"
    assert "150 → 200" in client.get(url("history"), {"to": first}).text
    client.post(f"{url('history')}?to={first}")
    assert owner.column("price")["B"] == "200"


def test_a_mistake_needs_a_yes(client, owner):
    send(client, "drop-missing", products="SKU,Price\nB,150\n")
    assert "3 of the 4 products would be removed" in accept(client).text
    assert len(owner.table()) == 4
    accept(client, yes="on")
    assert list(owner.table()) == ["B"]


def test_reviews_can_be_sent_alone_but_not_nothing(client, owner):
    assert "Choose a product file" in send(client).text
    assert "needs a file of those that stay" in send(client, "replace", reviews=REVIEWS).text
    send(client, reviews="SKU,Review\nC,Fine\n")
    accept(client)
    assert owner.reviews()["C"] == ["Fine"]


@pytest.mark.parametrize(
    ("answer", "zooms"), [(1, ["5", "12"]), ("+", ["5", "10", "12"]), ("-", ["5", "10"])]
)
def test_the_owner_says_which_namesake_a_row_is(client, owner, answer, zooms):
    owner.upload("name,zoom\nArvo Trek,5\nArvo Trek,10\n", None, "--replace", "--yes")
    send(client, products="name,zoom\nArvo Trek,12\n")
    (question,) = see_changes(client).context["snapshot"].summary["questions"]
    given = f"={question['candidates'][1][0]}" if answer == 1 else answer
    accept(client, answer="", **{"row.0": given})
    accept(client)
    assert (list(owner.column("zoom").values()), Job.objects.count()) == (zooms, 0)


def test_changes_are_worked_out_again_if_the_catalog_has_moved_on(client, owner):
    send(client, products="SKU,Price\nB,150\n")
    seen = see_changes(client).context["snapshot"].pk
    owner.upload("SKU,Price\nC,250\n")
    client.post(url("changes"), {"snapshot": seen})
    worker.work(once=True)
    client.post(url("changes"), {"snapshot": seen})
    assert owner.column("price")["B"] == "200"
    client.post(url("settings"), {"name": "Cams", "currency": "CAD"})
    accept(client)
    assert [owner.column("price")[key] for key in "BC"] == ["150", "250"]
    assert owner.snapshot.currency == "CAD"


def test_an_upload_does_not_cancel_one_that_is_under_way(client, owner):
    send(client, products="SKU,Price\nB,150\n")
    assert "Your files were not taken" in send(client, products="SKU,Price\nB,170\n").text
    accept(client)
    assert owner.column("price")["B"] == "150"


def test_discarding_asks_and_then_leaves_nothing(client, owner):
    send(client, products="SKU,Price\nB,150\n")
    see_changes(client)
    assert "products.csv will be deleted" in client.get(url("discard")).text
    assert Job.objects.exists()
    client.post(url("discard"))
    cleanup.delete_snapshots([])
    assert [model.objects.count() for model in (Job, Dataset, StoredSnapshot)] == [0, 1, 1]


def test_files_are_still_read_after_their_unit_is_respelled(client, owner):
    page = client.post(url("revise"), follow=True)
    assert "Your files’ other columns include Sensor." in page.text
    client.post(url("features"), feature_fields(page, weight={"unit": "gramos"}))
    accept(client)
    owner.upload("SKU,Weight\nB,0.35 kg\nC,450 g\n")
    assert owner.column("weight") == {"A1": "200", "B": "350", "C": "450", "D": "500"}


def test_a_button_mines_the_stored_reviews(client, owner):
    owner.upload(CAMERAS, "SKU,Review\nC,The zoom is superb.\n", "--replace", "--no-mining")
    assert not owner.snapshot.mined
    client.post(url("refresh"), {"mine": ""})
    worker.work(once=True)
    assert owner.snapshot.products.opinions.count.sum() == 1


def test_samples_that_were_all_deleted_do_not_come_back():
    for name in ("cameras", "laptops"):
        cleanup.withdraw(Catalog.objects.create(slug=f"sample-{name}"))
    worker.work(once=True)
    samples.load_samples()
    assert not Catalog.objects.exists()
