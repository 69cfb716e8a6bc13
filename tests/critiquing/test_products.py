import numpy as np
import pytest

from critiquing.products import SHRINKAGE_REVIEWS, Opinions
from critiquing.reviews import Reviews


def reviews_of(product, stars, opinions):
    opinions = np.array(opinions, dtype=float).reshape(len(product), 2)
    return Reviews(
        np.array(product, dtype=int),
        np.array(stars, dtype=float),
        opinions,
        (opinions > 0).astype(int),
        np.arange(len(product)),
    )


def test_opinions_equal_a_plain_shrunken_mean():
    random = np.random.default_rng(0)
    scores = random.choice([0, 1, 2.5, 3, 4, 5], (60, 2))
    reviews = reviews_of(random.integers(0, 4, 60), random.integers(1, 6, 60), scores)
    opinions = Opinions.of(reviews, 5)
    for feature in range(2):
        sided = [(p, s) for p, s in zip(reviews.product, scores[:, feature], strict=True) if s % 3]
        everyone = [score for _, score in sided] + [1, 5]
        for product in range(5):
            own = [score for p, score in sided if p == product]
            padded = own + [np.mean(everyone)] * SHRINKAGE_REVIEWS
            at = product, feature
            assert opinions.mean[at] == pytest.approx(np.mean(padded))
            assert opinions.error[at] == pytest.approx(np.std(everyone) / len(padded) ** 0.5)
            assert opinions.positive[at] == sum(score > 3 for score in own)
            assert opinions.negative[at] == sum(score < 3 for score in own)


def test_a_claim_needs_three_reviews_that_take_a_side():
    opinions = Opinions.of(reviews_of([0, 0, 0], [5, np.nan, 4], [[5, 5], [1, 5], [4, 3]]), 1)
    assert opinions.known.tolist() == [[True, False]]
    assert opinions.stars.tolist() == [4.5]


def test_without_reviews_everything_is_neutral_and_unknown():
    opinions = Opinions.of(reviews_of([], [], []), 2)
    assert opinions.mean.tolist() == [[3, 3], [3, 3]]
    assert not opinions.known.any()
    assert np.isnan(opinions.stars).all()
