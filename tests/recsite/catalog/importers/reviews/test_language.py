import pytest

from explain.opinions import load_engine
from recsite.catalog.importers.reviews import language
from tests.recsite.catalog.importers.imports import CAMERAS, TWO_CAMERAS, as_csv, read

FOREIGN = [
    "El zoom es excellent y la cámara es muy buena. Perfecto!",
    "Der Zoom ist sehr gut und das Display ist super.",
    "Отличный zoom, очень хороший",
]
ENGLISH = [
    "Excellent zoom",
    "Great zoom for Las Vegas and La Paz.",
    "Es muy buena. Zoom is excellent, it is sharp at any length.",
]


@pytest.mark.parametrize("text", FOREIGN + ENGLISH)
def test_what_is_called_foreign_is_what_the_engine_passes_over(text):
    (opinions,) = load_engine("default", CAMERAS).mine([text])
    assert language.is_foreign(text) == (not opinions) == (text in FOREIGN)


def test_each_is_reported_once_and_still_imported():
    rows = [[product, text, 4] for product in "ab" for text in FOREIGN + ENGLISH]
    imported = read(TWO_CAMERAS, as_csv([["product", "text", "rating"], *rows]))
    assert imported.each("text") == 2 * (FOREIGN + ENGLISH)
    assert imported.report.set_aside == {language.NOT_ENGLISH: 3}


@pytest.mark.parametrize(
    ("foreign", "reviews", "many"),
    [(0, 0, False), (4, 100, False), (5, 100, True), (100, 10**6, True)],
)
def test_only_many_get_a_notice(foreign, reviews, many):
    assert bool(language.notice(foreign, reviews, "all")) == many
