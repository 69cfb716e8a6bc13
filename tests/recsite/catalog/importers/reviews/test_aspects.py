import pytest

from critiquing.domain import load_domain
from critiquing.types import InputError
from recsite.catalog.importers.reviews import table
from tests.recsite.catalog.importers.imports import CAMERAS, as_csv, read

HOTELS = load_domain("hotels")
PRODUCTS = "id,name\na,Hotel Arvo\n"


def imported(columns, domain=HOTELS, **options):
    rows = [
        ["a", f"Stay {n}", *cells] for n, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    return read(PRODUCTS, as_csv([["product", "text", *columns], *rows]), domain, **options)


def aspect_stars(columns, **options):
    return imported(columns, **options).each("aspect_stars")


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("service_rating", "service"),
        ("Rating (Service)", "service"),
        ("review_scores_location", "location"),
        ("Room stars", "rooms"),
        ("Value for money score", "price"),
        ("Hygiene rating", "cleanliness"),
    ],
)
def test_a_column_that_is_plainly_a_features_stars_is_proposed(header, key):
    found = imported({header: ["2", "", "-1"]})
    assert found.each("aspect_stars") == [{key: 2}, {}, {}]
    assert (found.each("stars"), found.entries) == ([None] * 3, [])


def test_nested_ratings():
    review = {"product": "a", "text": "Fine", "ratings": {"overall": 4, "service": 2, "value": 5}}
    (found,) = read(PRODUCTS, [review], HOTELS).reviews
    assert (found.stars, found.aspect_stars) == (4, {"service": 2, "price": 5})


def test_bare_names_count_only_side_by_side():
    columns = {"Rooms": ["2"], "Location": ["Leeds"], "Service": ["4"], "Price": ["5"]}
    assert aspect_stars(columns) == [{}]
    assert aspect_stars(columns | {"Value": ["3"]}) == [{"rooms": 2, "service": 4, "price": 3}]
    assert aspect_stars({"zoom": ["5"], "screen": ["3"], "weight": ["1"]}, domain=CAMERAS) == [{}]
    assert aspect_stars({"ratingValue": ["4"]}) == [{}]


def test_a_column_can_be_mapped_moved_or_left_out():
    columns = {"service_rating": ["2"], "Sleep": ["4"]}
    for told, expected in [
        ({"review.rating.quiet": "sleep"}, {"service": 2, "quiet": 4}),
        ({"review.rating.rooms": "service_rating"}, {"rooms": 2}),
        ({"review.rating.rooms": "Service rating"}, {"rooms": 2}),
        ({"review.rating": "service_rating"}, {}),
        ({"review.rating.service": ""}, {}),
    ]:
        assert aspect_stars(columns, map=told) == [expected]
    with pytest.raises(InputError, match="is not one of"):
        aspect_stars(columns, map={"review.rating.city": "Sleep"})


def test_each_column_has_its_own_scale():
    columns = {"rating": ["10", "8"], "service_rating": ["5", "2"], "view_rating": ["7", "4"]}
    columns |= {"Bed rating (out of 20)": ["12", "4"], "wifi_score": ["80%", "20%"]}
    assert aspect_stars(columns) == [
        {"service": 5, "view": 3.5, "bed": 3, "wifi": 4},
        {"service": 2, "view": 2, "bed": 1, "wifi": 1},
    ]


def test_a_doubtful_scale_stops_only_for_a_column_that_was_asked_for():
    columns = {"service_rating": ["7", "6", "2"]}
    found = imported(columns)
    assert found.each("aspect_stars") == [{}, {}, {}]
    assert found.report.set_aside == {"all of 'service_rating', whose scale is in doubt": 1}
    with pytest.raises(InputError, match=r"row 2, column 'service_rating'.*--aspect-scale"):
        imported(columns, map={"review.rating.service": "service_rating"})
    assert aspect_stars(columns, aspect_scale=7)[0] == {"service": 5}


def test_a_larger_scale_that_shows_late_stops(monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_ROWS", 10)
    with pytest.raises(InputError, match="--aspect-scale"):
        imported({"service_rating": ["3"] * 10 + ["9"] * 10})


def test_they_change_no_reviews_identity_and_can_be_all_that_it_says():
    with_stars, without = imported({"service_rating": ["2"]}), imported({"x": ["2"]})
    assert with_stars.each("identity") == without.each("identity")
    found = read(PRODUCTS, "product,text,service_rating\na,,2\n", HOTELS)
    assert found.each("aspect_stars") == [{"service": 2}]


def test_the_real_hotels(real_data):
    found = read(real_data / "hotels/products.csv", real_data / "hotels/reviews.csv", HOTELS)
    expected = {"price": 5, "rooms": 4, "location": 5, "cleanliness": 5, "service": 3}
    assert found.reviews[0].aspect_stars == expected
