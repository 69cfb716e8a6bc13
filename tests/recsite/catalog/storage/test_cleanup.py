import pytest
from django.apps import apps

from explain.settings import Settings
from recsite.catalog import evidence
from recsite.catalog.jobs import worker
from recsite.catalog.models import Catalog, Evidence, Review, StoredSnapshot
from recsite.catalog.publishing import history
from recsite.catalog.storage import cleanup, snapshots
from recsite.catalog.storage.writing import Writer
from recsite.shop import visits
from recsite.shop.models import Visit
from tests.recsite.catalog.catalogs import make_catalog, product, publish, review, texts_of

pytestmark = pytest.mark.django_db

OLD, BOTH = "The zoom is terrible.", "The zoom is excellent."


def prune():
    return cleanup.delete_snapshots(StoredSnapshot.objects.values_list("pk", flat=True))


def tables_in_use():
    models = apps.get_app_config("catalog").get_models()
    return [model.__name__ for model in models if model.objects.exists()]


@pytest.fixture(autouse=True)
def no_history(monkeypatch):
    monkeypatch.setattr("recsite.catalog.models.HISTORY", 0)


@pytest.fixture
def old():
    first = publish([product("a")], [review("a", OLD), review("a", BOTH)])
    publish([product("a")], [review("a", BOTH)], mode="replace")
    return first


def test_only_the_rows_that_an_unused_snapshot_alone_needs_are_deleted(old):
    assert prune() == 1
    assert list(Review.objects.values_list("text", flat=True)) == [BOTH]
    assert Evidence.objects.count() == 1
    assert texts_of(snapshots.published("cams"), "a", feature="zoom") == [BOTH]


def test_a_visit_keeps_its_snapshot_whole(old):
    visits.create_visit(old, Settings())
    assert prune() == 0
    assert set(texts_of(snapshots.load(old.pk), "a", feature="zoom")) == {OLD, BOTH}


def test_nothing_is_deleted_during_an_import(old):
    with Writer(old.catalog_id):
        assert prune() == 0


def test_data_that_two_snapshots_describe_outlives_the_first():
    history.redescribe(make_catalog().pk, source="Elsewhere")
    assert prune() == 1
    assert evidence.quotations(snapshots.published("cams"), "c0", ["zoom"])["zoom"]


def test_a_deleted_catalog_leaves_no_row(old):
    cleanup.withdraw(old.catalog)
    worker.work(once=True)
    assert tables_in_use() == []


def test_deleting_a_catalog_spares_another_with_the_same_reviews(old):
    publish([product("x")], [review("x", BOTH)], slug="other")
    cleanup.withdraw(old.catalog)
    worker.work(once=True)
    assert texts_of(snapshots.published("other"), "x", feature="zoom") == [BOTH]


def test_a_deleted_catalog_frees_its_slug_and_stays_for_its_visits(old):
    visits.create_visit(old, Settings())
    cleanup.withdraw(old.catalog)
    worker.work(once=True)
    assert not Catalog.objects.filter(slug="cams").exists()
    assert len(texts_of(snapshots.load(old.pk), "a", feature="zoom")) == 2
    visits.erase(Visit.objects.all())
    prune()
    assert tables_in_use() == []
