import pytest

from critiquing.domain import load_domain
from explain.settings import Settings
from recsite.catalog.publishing import pipeline
from recsite.catalog.storage import snapshots
from tests.explain import measures

FILES = {"cameras": ["cameras", None], "laptops": ["laptops/products.csv", "laptops/reviews.csv"]}


@pytest.mark.parametrize("name", FILES)
def test_pages_on_a_real_catalog(db, real_data, name):
    pipeline.import_files(
        name, load_domain(name), *(path and real_data / path for path in FILES[name])
    )
    snapshot, settings = snapshots.published(name), Settings()
    assert measures.check_random_pages(snapshot, "default") > 1000
    assert measures.check_random_pages(snapshot, "published", count=50) > 250

    turns = measures.first_turns(snapshot, settings)
    among_the_best, distinct, commonest = measures.listening(snapshot.products, turns)
    assert among_the_best >= 0.8 and distinct >= 25 and commonest <= 0.2
    four_gains, better_opinion, lone_member = measures.directions(turns)
    assert four_gains >= 0.85 and better_opinion >= 0.7 and lone_member == 0
    assert measures.same_under_random(snapshot, settings, turns[:50]) <= 0.7
    assert measures.distinct_cheaper_answers(snapshot, settings) >= 0.4
