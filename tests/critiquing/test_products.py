import numpy as np
import pytest

from critiquing.products import SPREAD_REVIEWS, Opinions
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
    bought = random.integers(0, 4, 60)
    scores[(bought == 0) & (np.arange(60) < 40), 0] = 5
    reviews = reviews_of(bought, random.integers(1, 6, 60), scores)
    opinions = Opinions.of(reviews, 5)
    for feature in range(2):
        sided = [(p, s) for p, s in zip(reviews.product, scores[:, feature], strict=True) if s % 3]
        everyone = [score for _, score in sided] + [1, 5]
        typical, variance = np.mean(everyone), np.var(everyone)
        each = [[score for p, score in sided if p == product] for product in range(4)]
        trust = [(len(own) / (len(own) + 3)) ** 2 for own in each]
        beyond_chance = [(np.mean(own) - typical) ** 2 - variance / len(own) for own in each]
        prior = np.clip(variance / max(np.average(beyond_chance, weights=trust), 1e-9), 3, 12)
        for product in range(5):
            own = [score for p, score in sided if p == product]
            scatter = len(own) * np.var(own or [0])
            spread = (scatter + SPREAD_REVIEWS * variance) / (max(len(own) - 1, 0) + SPREAD_REVIEWS)
            at = product, feature
            assert opinions.mean[at] == pytest.approx(
                (sum(own) + prior * typical) / (len(own) + prior)
            )
            assert opinions.error[at] == pytest.approx((spread / (len(own) + prior)) ** 0.5)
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
