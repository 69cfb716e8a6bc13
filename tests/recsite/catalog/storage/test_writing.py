import time
from datetime import timedelta

import pytest
from django.utils import timezone

from recsite.catalog.models import Catalog, Lease, Review
from recsite.catalog.storage import writing
from recsite.catalog.storage.writing import Busy, Writer


@pytest.fixture
def catalog_id(db):
    return Catalog.objects.create(slug="cams").pk


@pytest.mark.parametrize(
    "count", [1, writing.ROWS_PER_STATEMENT, 2 * writing.ROWS_PER_STATEMENT + 3]
)
def test_rows_are_stored_as_given(catalog_id, count):
    text = "100%s \\N \t 'a' \"b\"\r\n😀"
    with Writer(catalog_id) as writer:
        writer.insert(
            Review, [(catalog_id, n, None, "", text, None, "", None) for n in range(count)]
        )
    stored = Review.objects.order_by("number").values_list("number", "stars", "title", "text")
    assert list(stored) == [(number, None, "", text) for number in range(count)]


def test_a_writer_whose_lease_was_taken_can_write_nothing(catalog_id):
    with Writer(catalog_id) as stalled:
        with pytest.raises(Busy), Writer(catalog_id):
            pass
        Lease.objects.update(until=timezone.now() - timedelta(seconds=1))
        with Writer(catalog_id), pytest.raises(Busy):
            stalled.insert(Review, [(catalog_id, 1, None, "", "", None)])
    assert not Review.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_lease_is_renewed_while_its_holder_computes(catalog_id, monkeypatch):
    monkeypatch.setattr(writing, "RENEW_SECONDS", 0.02)
    with Writer(catalog_id):
        first, deadline = Lease.objects.get().until, time.monotonic() + 10
        while Lease.objects.get().until == first:
            assert time.monotonic() < deadline
            time.sleep(0.02)
