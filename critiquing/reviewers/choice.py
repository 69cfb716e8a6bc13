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
from critiquing.reviewers.importance import FULL_STARS, mention_weights
from critiquing.reviewers.mixture import normalised, totals
from critiquing.reviews import Reviews
from critiquing.types import Bools, Floats, Ints
from critiquing.utility import worth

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


@dataclass(frozen=True)
class Choice:
    """D depths, F features and P products."""

    buyers: Floats  # (D, P) satisfied buyers, 0 for a product that its family stands for
    levels: Floats  # (D, F, 5)
    tilt: Floats  # (F, P)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        """The logs of `buyers`, and of the (D, F, P) sums that make tilted levels add up to 1."""
        with np.errstate(divide="ignore"):
            return np.log(self.buyers), np.log(_moment(self.levels, self.tilt, 0)).astype(
                np.float32, order="C"
            )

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


def fit_choice(products: Products, reviews: Reviews, membership: Floats) -> Choice:
    """`membership` (K, N) holds the classes of the reviews."""
    satisfied = ~(reviews.stars < FULL_STARS)
    buyers = _buyers(products, reviews, satisfied)
    spoke = reviews.mentions.any(axis=1)
    product, mentions = reviews.product[spoke], reviews.mentions[spoke]
    weight = np.where(satisfied[spoke], 1, LESS_SATISFIED)
    depth = np.minimum(mentions.max(axis=1), DEPTHS).astype(np.intp) - 1
    level = mention_weights(mentions).T.astype(np.intp) - 1

    seen = np.array([np.bincount(5 * depth + row, weight, 5 * DEPTHS) for row in level])
    seen = seen.reshape(-1, DEPTHS, 5).swapaxes(0, 1)
    levels = normalised(seen + 2 * normalised(seen.sum(axis=0) + 1))
    usual_stress = levels @ STRESS
    usual_depths = normalised(np.bincount(depth, weight, DEPTHS) + 1)[:, None]

    # A review's traits: how far its stress on each feature, and its depth, are from the usual.
    features = len(level)
    traits = np.vstack([STRESS[level], depth == np.arange(DEPTHS)[:, None]])
    traits[:features] -= usual_stress.T[:, depth]
    traits[features:] -= usual_depths
    profiles = _profiles(products, product, weight, traits, membership[:, spoke])

    depths = np.maximum(usual_depths + profiles[features:], usual_depths / 4)
    depths /= depths.sum(axis=0)
    expected = usual_stress.T @ depths
    stress = np.clip(expected + profiles[:features], expected / 4, (3 + expected) / 4)
    tilt = _tilt(levels, depths, stress).astype(np.float32, order="C")
    return Choice(buyers * depths, np.ascontiguousarray(levels), tilt)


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
    count = np.bincount(product, weight, len(products))
    own = totals(traits * weight, product, len(products)) / np.maximum(count, 1e-9)
    scatter = np.square(traits) @ weight - np.square(own) @ count
    within = (scatter + 0.1) / (weight.sum() - np.minimum(count, 1).sum() + 1)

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


def _moment(levels: Floats, tilt: Floats, power: int) -> Floats:
    """(D, F, P) the sum over tilted levels of a power of their stress."""
    tilted = np.exp(STRESS[:, None] * tilt[:, None])
    return np.einsum("dfw,fwp->dfp", levels * STRESS**power, tilted, optimize=True)


def _tilt(levels: Floats, depths: Floats, stress: Floats) -> Floats:
    """(F, P) the tilts under which each product's buyers have this mean stress, by Newton."""
    tilt = np.zeros_like(stress)
    for _ in range(8):
        total, first, second = (_moment(levels, tilt, power) for power in range(3))
        mean = first / total
        slope = np.einsum("dp,dfp->fp", depths, second / total - mean**2)
        tilt += np.clip((stress - np.einsum("dp,dfp->fp", depths, mean)) / slope, -1, 1)
    return tilt
