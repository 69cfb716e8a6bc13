import numpy as np
import pytest

from critiquing import reviewers
from critiquing.domain import load_domain
from critiquing.types import InputError
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.models import FORMAT, File, StoredSnapshot
from recsite.catalog.storage import files, snapshots
from tests.recsite.catalog.catalogs import make_catalog, product, publish

pytestmark = pytest.mark.django_db


def test_a_warm_snapshot_needs_no_query(django_assert_num_queries):
    snapshot_id = make_catalog().published_id
    recommender = snapshots.load(snapshot_id).recommender("lcrm-plus")
    with django_assert_num_queries(0):
        snapshot = snapshots.load(snapshot_id)
        assert snapshot.recommender("lcrm-plus") is recommender
        assert snapshot.info["c1"].name == "Belmar Model 1"
    assert snapshot.domain.model_dump_json() == load_domain("cameras").model_dump_json()


def test_the_cache_forgets_the_least_recently_used(monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_PRODUCTS", 2)
    a, b, c = (publish([product("x")], slug=slug).pk for slug in "abc")
    first_a, first_b, _, _ = map(snapshots.load, (a, b, a, c))
    assert snapshots.load(a) is first_a
    assert snapshots.load(b) is not first_b


def test_a_method_is_fitted_at_first_need_and_never_again(monkeypatch):
    snapshot_id = make_catalog().published_id
    query = np.full((1, len(load_domain("cameras").keys)), 3.0)
    first = snapshots.load(snapshot_id).recommender("lcrm").scores(query)
    snapshots._cache.clear()
    monkeypatch.delattr(reviewers, "fit")
    again = snapshots.load(snapshot_id).recommender("lcrm").scores(query)
    np.testing.assert_array_equal(first, again)


def test_the_published_rule_keeps_its_shrunk_opinions_where_no_averages_were_stored():
    stored = make_catalog().published
    arrays = dict(files.load_arrays(stored.dataset_id, "products"))
    assert not np.array_equal(arrays.pop("opinions.average"), arrays["opinions.mean"])
    File.objects.filter(dataset_id=stored.dataset_id, role="products").delete()
    files.save_arrays(stored.dataset_id, "products", arrays)
    snapshots._cache.clear()
    assert np.array_equal(
        snapshots.load(stored.pk).products.opinions.average, arrays["opinions.mean"]
    )


def test_of_two_processes_that_store_a_fit_the_first_wins():
    dataset_id = make_catalog().published.dataset_id
    before = File.objects.count()
    for value in (1, 2):
        files.save_arrays(dataset_id, "model.test", {"value": np.array(value)})
    assert files.load_arrays(dataset_id, "model.test")["value"] == 1
    assert File.objects.count() == before + 1


@pytest.mark.parametrize("size", [0, 79, 80, 81, 200])
def test_arrays_come_back_whole_from_any_number_of_chunks(monkeypatch, size):
    dataset_id = publish([product("a")]).dataset_id
    monkeypatch.setattr(files, "CHUNK_BYTES", 10)
    files.save_arrays(dataset_id, "test", {"bytes": np.arange(size, dtype="u1")}, compress=False)
    assert files.load_arrays(dataset_id, "test")["bytes"].tolist() == list(range(size))


def test_an_unknown_slug_names_the_catalogs():
    publish([product("a")])
    with pytest.raises(InputError, match=r"no catalog 'nope'.*cams"):
        snapshots.published("nope")


def test_a_later_format_is_refused():
    snapshot = publish([product("a")])
    StoredSnapshot.objects.update(format=FORMAT + 1)
    with pytest.raises(InputError, match="later release"):
        snapshots.load(snapshot.pk)


def test_a_picture_is_our_own_or_remote_and_allowed():
    pictures = {"own": "logo.svg", "remote": "HTTPS://shop.example/a.jpg", "lost": "a/b.jpg"}
    snapshot = publish(ProductRecord(key, key, {}, picture=at) for key, at in pictures.items())
    own, remote, lost = snapshots.load(snapshot.pk).info.values()
    assert own.picture_address(False).startswith("/static/")
    assert (remote.picture_address(False), remote.picture_address(True)) == ("", pictures["remote"])
    assert lost.picture_address(True) == ""
