import pytest

from critiquing.domain import load_domain
from explain.settings import Settings
from recsite.catalog.publishing import pipeline
from recsite.catalog.storage import snapshots
from tests.explain.measures import category_figures, check_random_pages, first_turns

FILES = {"cameras": ["cameras", None], "laptops": ["laptops/products.csv", "laptops/reviews.csv"]}


@pytest.mark.parametrize("name", FILES)
def test_pages_on_a_real_catalog(db, real_data, name):
    pipeline.import_files(
        name, load_domain(name), *(path and real_data / path for path in FILES[name])
    )
    snapshot = snapshots.published(name)
    assert check_random_pages(snapshot, "default") > 1000
    assert check_random_pages(snapshot, "published", count=50) > 250

    grouped, features, with_an_opinion = category_figures(snapshot, "default")
    assert grouped >= 17 and features >= 1.8 and with_an_opinion >= 0.85

    products = snapshot.products
    for turn in first_turns(snapshot, Settings(), count=50, limits=False):
        assert products.opinions.reviews[products.row(turn.page.top)] >= 10
