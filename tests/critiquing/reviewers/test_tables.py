import numpy as np
import pandas as pd
import pytest

from critiquing.domain import load_domain
from critiquing.reviewers import fit, from_table
from critiquing.types import InputError

TABLE = {
    "product": ["b", "a", "b", "b"],
    "stars": [5, None, 2, 4],
    "zoom_opinion": [4, np.nan, 1, 0],
    "zoom_mentions": [3, 0, 1, 0],
    "video_opinion": [0, 5, 2, 0],
    "reviewer": ["x", None, "x", ""],
}


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, lambda t: pd.DataFrame(t).convert_dtypes()])
def test_reads_arrays_and_frames(kind):
    products, reviews = from_table(kind(TABLE))
    assert (products.ids, products.domain.keys) == (["b", "a"], ("zoom", "video"))
    assert reviews.product.tolist() == [0, 1, 0, 0]
    assert np.array_equal(reviews.stars, [5, np.nan, 2, 4], equal_nan=True)
    assert reviews.opinions.tolist() == [[4, 0], [0, 5], [1, 2], [0, 0]]
    assert reviews.mentions.tolist() == [[3, 0], [0, 1], [1, 1], [0, 0]]
    assert reviews.reviewer[0] == reviews.reviewer[2]
    assert len(set(reviews.reviewer)) == 3


def test_products_bring_values_and_may_follow_a_domain():
    listed = pd.DataFrame({"id": ["a", "b", "c"], "zoom": [3, 5, 30], "brand": ["X", None, "Y"]})
    for domain in (None, load_domain("cameras")):
        products, reviews = from_table(TABLE, listed, domain)
        assert fit("non-review", products, reviews).top({"zoom": 5}) == ["c", "b", "a"]
    assert products.choices == {"brand": ["X", "", "Y"], "camera_type": ["", "", ""]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stars": [10, 8, 2, 4]}, "Stars must lie between 1 and 5"),
        ({"stars": ["good", 1, 2, 3]}, "'stars' must hold numbers"),
        ({"stars": [5]}, "'stars' must hold 4 values"),
        ({"zoom_opinion": [-1, 0, 1, 0]}, "Opinions must lie between 1 and 5"),
        ({"zoom_mentions": [0.5, 0, 1, 0]}, "whole numbers"),
        ({"zoom_mentions": [np.inf, 0, 1, 0]}, "infinite"),
        ({"Zoom Lens_opinion": [1, 1, 1, 1]}, "Zoom Lens"),
        ({"product": ["a", "a", "a", "z"]}, "names the product 'z'"),
    ],
)
def test_bad_tables_are_explained(change, message):
    with pytest.raises(InputError, match=message):
        from_table(TABLE | change, {"id": ["a", "b"]})


def test_bad_weights_are_explained():
    model = fit("popular", *from_table(TABLE))
    with pytest.raises(InputError, match="between 1 and 5"):
        model.top({"zoom": 9})
    with pytest.raises(InputError, match="not one of the features"):
        model.top({"colour": 2})
