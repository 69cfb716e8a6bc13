"""How many classes there are, and the best start for them, at a cost that stops growing."""

import numpy as np

from critiquing.reviewers.mixture import Classes, Observed, converge, start
from critiquing.reviews import Reviews

MOST_CLASSES = 8
REVIEWS_PER_CLASS = 30
SEARCHED = 6000
HELD_OUT = 0.25
ENOUGH_OF_THE_GAIN = 0.9
STARTS = 4
TRIAL_ITERATIONS, ITERATIONS = 25, 40


def sample(reviews: Reviews, most: int, rng: np.random.Generator) -> Reviews:
    """Reviews that mention something, in random order, with each reviewer's kept together."""
    rows = np.flatnonzero(reviews.mentions.any(axis=1))
    people, author = np.unique(reviews.reviewer[rows], return_inverse=True)
    return reviews[rows[np.argsort(rng.permutation(len(people))[author], kind="stable")[:most]]]


def choose_count(shuffled: Reviews, product_count: int, rng: np.random.Generator) -> int:
    """The fewest classes that get most of the best gain in held-out likelihood over one class."""
    most = min(MOST_CLASSES, len(shuffled) // REVIEWS_PER_CLASS)
    held = np.arange(len(shuffled)) < HELD_OUT * len(shuffled)
    if most < 2:
        return 1
    test, train = (Observed.of(shuffled[rows], product_count) for rows in (held, ~held))
    fits = (_best(train, count, 1, rng) for count in range(1, most + 1))
    likelihood = np.array([classes.assign(test)[1] for classes in fits])
    gains = likelihood - likelihood[0]
    gain, error = gains.mean(axis=1), gains.std(axis=1) / np.sqrt(len(test))
    best = gain.argmax()
    if gain[best] <= 2 * error[best]:
        return 1
    return 1 + int(np.argmax(gain >= ENOUGH_OF_THE_GAIN * gain[best]))


def fit_classes(
    shuffled: Reviews, product_count: int, count: int | None, rng: np.random.Generator
) -> Classes:
    """Search on the first few thousand reviews, then fit all. The largest class comes first."""
    some = shuffled[np.arange(min(SEARCHED, len(shuffled)))]
    count = count or choose_count(some, product_count, rng)
    begun = _best(Observed.of(some, product_count), count, STARTS, rng)
    classes, _ = converge(begun, Observed.of(shuffled, product_count), ITERATIONS)
    order = np.argsort(-classes.shares, kind="stable")
    return Classes(**{name: array[order] for name, array in vars(classes).items()})


def _best(data: Observed, count: int, starts: int, rng: np.random.Generator) -> Classes:
    fits = (converge(start(data, count, rng), data, TRIAL_ITERATIONS) for _ in range(starts))
    return max(fits, key=lambda fit: fit[1])[0]
