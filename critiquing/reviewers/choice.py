"""Which product did a satisfied reviewer with these priorities choose?

Each product has a number of satisfied buyers and a model of the weights that they would state.
Bayes' rule turns the two into a score. Buyers differ in depth: some only touch on what they like,
and others dwell on a favourite and grade the rest. At depth d a weight w of feature f has
probability `levels[d, f, w]`, and product j multiplies that by `exp(tilt[f, j] * STRESS[w])`.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critiquing.products import Products
from critiquing.ranking.utility import worth
from critiquing.reviewers.importance import FULL_STARS, mention_weights
from critiquing.reviewers.mixture import Classes, Observed, normalised, totals
from critiquing.reviews import Reviews
from critiquing.types import Bools, Floats, Ints

SCALE = np.arange(1, 6)
STRESS = np.array([0, 0.5, 0.75, 0.9, 1])  # that a feature matters at all says the most
DEPTHS = 3  # a favourite feature is mentioned once, twice, or more often
SHARPNESS = 1.15
LESS_SATISFIED = 0.7  # what a review under five stars counts for, in a product's profile
UNSEEN_REVIEWS = 0.5  # so that a product without reviews has a chance
SHRINKAGE = 15.0  # reviews; also products, in the regression on specifications
CLASS_SHRINKAGE = 5.0
OWN_SLOPE = 0.02  # before any review, a strong value draws those who stress the feature
MOST_CHOICES = 30
BLOCK = 5000  # reviews described at once, to bound memory


@dataclass(frozen=True)
class Choice:
    """D depths, F features and P products."""

    buyers: Floats  # (D, P) satisfied buyers, 0 for a product that its family stands for
    levels: Floats  # (D, F, 5)
    tilt: Floats  # (F, P)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        """The logs of `buyers`, and of the (D, F, P) sums that make tilted levels add up to 1."""
        log_sums = np.empty((len(self.levels), *self.tilt.shape), np.float32)
        for f, tilt in enumerate(self.tilt):
            log_sums[:, f] = np.log(self.levels[:, f] @ np.exp(np.outer(STRESS, tilt)))
        with np.errstate(divide="ignore"):
            return np.log(self.buyers), log_sums

    @cached_property
    def without_depth(self) -> "Choice":
        """All depths as one, in which a higher weight always favours a higher tilt."""
        levels = np.tensordot(normalised(self.buyers.sum(axis=1)), self.levels, axes=1)
        return Choice(self.buyers.sum(axis=0)[None], levels[None], self.tilt)

    def probabilities(self, queries: Floats) -> Floats:
        """(Q, F) -> (Q, P). A weight between two levels takes from both."""
        log_buyers, log_sums = self._tables
        near = np.fmax(1 - np.abs(np.clip(queries, 1, 5)[..., None] - SCALE), 0)
        stated, stress = near.sum(axis=-1).astype(np.float32), (near @ STRESS).astype(np.float32)
        joint = np.einsum("qfw,dfw->dq", near, np.log(self.levels))[..., None]
        joint = joint + (stress @ self.tilt - stated @ log_sums)
        joint *= SHARPNESS
        joint += log_buyers[:, None]
        joint -= joint.max(axis=(0, 2), keepdims=True)
        return normalised(np.exp(joint, out=joint).sum(axis=0))


def fit_choice(products: Products, reviews: Reviews, classes: Classes) -> Choice:
    satisfied = ~(reviews.stars < FULL_STARS)
    buyers = _buyers(products, reviews, satisfied)
    spoke = np.flatnonzero(reviews.mentions.any(axis=1))
    product, weight = reviews.product[spoke], np.where(satisfied[spoke], 1, LESS_SATISFIED)
    blocks = np.array_split(spoke, len(spoke) // BLOCK + 1)
    described = zip(*(_describe(reviews[rows], classes) for rows in blocks), strict=True)
    depth, level, membership = map(np.hstack, described)

    seen = np.array([np.bincount(5 * depth + row, weight, 5 * DEPTHS) for row in level])
    seen = seen.reshape(-1, DEPTHS, 5).swapaxes(0, 1)
    levels = normalised(seen + 2 * normalised(seen.sum(axis=0) + 1))
    usual_stress = levels @ STRESS
    usual_depths = normalised(seen[:, 0].sum(axis=1) + 1)[:, None]

    # A review's traits: how far its stress on each feature, and its depth, are from the usual.
    features = len(level)
    traits = np.empty((features + DEPTHS, len(depth)), np.float32)
    for f in range(features):
        traits[f] = STRESS[level[f]] - usual_stress[depth, f]
    for d in range(DEPTHS):
        traits[features + d] = (depth == d) - usual_depths[d]
    profiles = _profiles(products, product, weight, traits, membership)

    depths = np.maximum(usual_depths + profiles[features:], usual_depths / 4)
    depths /= depths.sum(axis=0)
    expected = usual_stress.T @ depths
    stress = np.clip(expected + profiles[:features], expected / 4, (3 + expected) / 4)
    tilt = np.array([_tilt(levels[:, f], depths, stress[f]) for f in range(features)], np.float32)
    return Choice(buyers * depths, np.ascontiguousarray(levels), tilt)


def _describe(reviews: Reviews, classes: Classes) -> tuple[Ints, Ints, Floats]:
    """(N,) depths and (F, N) weights, both counted from 0, and (K, N) memberships."""
    depth = np.minimum(reviews.mentions.max(axis=1), DEPTHS).astype(np.int8) - 1
    level = mention_weights(reviews.mentions).T.astype(np.int8) - 1
    membership, _ = classes.assign(Observed.of(reviews, classes.choice.shape[1]))
    return depth, level, membership.astype(np.float32)


def _buyers(products: Products, reviews: Reviews, satisfied: Bools) -> Floats:
    """(P,) reviews, times the share that are satisfied, which is shrunk toward the catalog's."""
    count = np.bincount(reviews.product, minlength=len(products))
    usual = (satisfied.sum() + 1) / (len(reviews) + 2)
    share = (np.bincount(reviews.product, satisfied, len(products)) + SHRINKAGE * usual) / (
        count + SHRINKAGE
    )
    return (count + UNSEEN_REVIEWS) * share * (products.family == np.arange(len(products)))


def _profiles(
    products: Products, product: Ints, weight: Floats, traits: Floats, membership: Floats
) -> Floats:
    """(T, N) -> (T, P) each product's mean traits. The fewer its reviews, the more they give way
    to the traits of their classes, and then to what its specifications predict."""
    (count,) = totals([weight], product, len(products))
    weight = weight.astype(traits.dtype)
    own = totals((row * weight for row in traits), product, len(products)) / np.maximum(count, 1e-9)
    scatter = np.array([row**2 @ weight for row in traits]) - np.square(own) @ count
    within = (np.maximum(scatter, 0) + 0.1) / (np.maximum(count - 1, 0).sum() + 1)

    members = membership * weight
    of_class = traits @ members.T / (members.sum(axis=1) + 1)
    of_classes = of_class @ totals(members, product, len(products)) / np.maximum(count, 1e-9)
    predicted = _predicted(products, own, count)
    strength = _strength((own - predicted)[:, count > 0], count[count > 0], within[:, None])
    own += (of_classes - own) * CLASS_SHRINKAGE / (count + 2 * CLASS_SHRINKAGE)
    return (count * own + strength * predicted) / (count + strength)


def _predicted(products: Products, own: Floats, count: Floats) -> Floats:
    """(T, P) a ridge regression of the traits on value functions and on choices such as brand."""
    values = worth(products, with_reviews=False).T
    values = (values - values.mean(axis=1, keepdims=True)) / (values.std(axis=1)[:, None] + 1e-3)
    rows = [np.full(len(products), 10.0), *values]
    for chosen in products.choices.values():
        names = np.array(chosen)
        rows += [2.0 * (names == name) for name, _ in Counter(chosen).most_common(MOST_CHOICES)]
    design = np.array(rows)
    guess = np.vstack([OWN_SLOPE * values, np.zeros((DEPTHS, len(products)))])
    weighted = design * (count / (count + SHRINKAGE))
    gram = weighted @ design.T + SHRINKAGE * np.eye(len(design))
    return guess + np.linalg.solve(gram, weighted @ (own - guess).T).T @ design


def _strength(gaps: Floats, count: Floats, within: Floats) -> Floats:
    """(T, 1) how many reviews the prediction of each trait is worth, by empirical Bayes."""
    strength = np.full_like(within, SHRINKAGE)
    for _ in range(20):
        trust = 1 / (count + strength)
        between = (np.square(gaps * count * trust) + within * trust).sum(axis=1, keepdims=True)
        strength = within * (len(count) + 1) / (between + within / SHRINKAGE)
    return strength


def _tilt(levels: Floats, depths: Floats, stress: Floats) -> Floats:
    """(P,) the tilts that give one feature's (D, 5) levels this mean stress, by Newton's method."""
    tilt = np.zeros_like(stress)
    moments = levels * STRESS ** np.arange(3)[:, None, None]
    for _ in range(8):
        total, first, second = moments @ np.exp(np.outer(STRESS, tilt))
        mean = first / total
        slope = (depths * (second / total - mean**2)).sum(axis=0)
        tilt += np.clip((stress - (depths * mean).sum(axis=0)) / slope, -1, 1)
    return tilt
