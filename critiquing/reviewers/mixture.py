"""The latent classes of `lcrm-plus`, fitted by EM.

A reviewer of class k chooses product j with probability `choice[k, j]`, spreads their mentions
over the features by `attention[k]`, and gives stars R ~ N(x'weights[k], x²'variances[k]). Here x is
a 1 followed by each opinion's distance from neutral, so the reviewer's own weights are integrated
out. All classes share the first weight (the intercept) and the first variance (the noise).

Arrays keep reviews on their last axis, where NumPy's loops are fastest, and the (K, N) ones are
changed in place, because fresh memory costs as much as the arithmetic.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from critiquing.reviews import NEUTRAL, Reviews
from critiquing.types import Floats, Ints

# Each prior is worth about this many reviews.
SHARE_PRIOR = 5.0
ATTENTION_PRIOR = 0.5
CHOICE_PRIOR = 4.0  # for each product, over all classes
WEIGHT_PRIOR = 20.0
VARIANCE_PRIOR = 10.0
USUAL_STARS, USUAL_WEIGHT = 4.0, 0.2
USUAL_NOISE, USUAL_VARIANCE = 0.5, 0.02
TOLERANCE = 1e-4  # nats a review


@dataclass(frozen=True)
class Observed:
    """N reviews, laid out for the fit."""

    product: Ints  # (N,)
    mentions: Floats  # (F, N)
    leaning: Floats  # (1 + F, N) x
    stars: Floats  # (N,) 0 if not given
    rated: Floats  # (N,) 1 or 0
    reviewer: Ints | None  # (N,) numbered from 0, or None if each wrote one review
    product_count: int

    @classmethod
    def of(cls, reviews: Reviews, product_count: int) -> Self:
        rated = ~np.isnan(reviews.stars)
        leaning = np.ones((1 + reviews.opinions.shape[1], len(reviews)))
        leaning[1:] = np.where(reviews.opinions > 0, reviews.opinions - NEUTRAL, 0).T
        people, reviewer = np.unique(reviews.reviewer, return_inverse=True)
        return cls(
            product=reviews.product.astype(np.intp),
            mentions=np.ascontiguousarray(reviews.mentions.T, dtype=float),
            leaning=leaning,
            stars=np.where(rated, reviews.stars, 0.0),
            rated=rated.astype(float),
            reviewer=reviewer if len(people) < len(reviews) else None,
            product_count=product_count,
        )

    def __len__(self) -> int:
        return len(self.product)

    @cached_property
    def squares(self) -> Floats:
        return self.leaning**2

    @cached_property
    def pairs(self) -> Floats:
        """The upper triangle of each review's outer product of (x, R) with itself, from which one
        matrix product gives the normal equations of every class."""
        both = np.vstack([self.leaning, self.stars])
        rows, columns = np.triu_indices(len(both))
        pairs = both[rows]
        for pair, column in zip(pairs, columns, strict=True):
            pair *= both[column]
        return pairs

    @cached_property
    def authorship(self) -> Floats:
        """(N,) each review's part of its reviewer, so that sums count a reviewer once."""
        if self.reviewer is None:
            return np.ones(len(self))
        return 1 / np.bincount(self.reviewer)[self.reviewer]


@dataclass(frozen=True)
class Classes:
    """The parameters of K classes."""

    shares: Floats  # (K,)
    attention: Floats  # (K, F)
    choice: Floats  # (K, P)
    weights: Floats  # (K, 1 + F)
    variances: Floats  # (K, 1 + F)

    def assign(self, data: Observed) -> tuple[Floats, Floats]:
        """The E-step: (K, N) memberships, and the (N,) log-likelihood of each review."""
        joint, work = _squared_errors(data, self.weights), self.variances @ data.squares
        joint /= work
        joint += np.log(work, out=work)
        joint += np.log(2 * np.pi)
        joint *= -0.5 * data.rated
        joint += np.matmul(np.log(self.attention), data.mentions, out=work)
        joint += np.log(self.choice).take(data.product, axis=1, out=work, mode="clip")
        if data.reviewer is not None:
            joint = totals(joint, data.reviewer).take(data.reviewer, axis=1)
        joint += np.log(self.shares)[:, None]
        peak = joint.max(axis=0)
        joint -= peak
        membership = np.exp(joint, out=joint)
        total = membership.sum(axis=0)
        membership /= total
        return membership, (peak + np.log(total)) * data.authorship

    def log_prior(self) -> float:
        """Dirichlet, normal and inverse gamma priors, up to a constant."""

        def own_and_shared(terms: Floats) -> float:
            return terms[0, 0] + terms[:, 1:].sum()

        weights, variances = _usual(self.attention.shape[1])
        spread = np.log(self.variances) + variances / self.variances
        return float(
            SHARE_PRIOR * np.log(self.shares).sum()
            + ATTENTION_PRIOR * np.log(self.attention).sum()
            + CHOICE_PRIOR * np.log(self.choice).mean(axis=0).sum()
            - WEIGHT_PRIOR / 2 * own_and_shared((self.weights - weights) ** 2)
            - VARIANCE_PRIOR / 2 * own_and_shared(spread)
        )

    def improved(self, data: Observed, membership: Floats) -> Self:
        """The M-step. Each part raises the objective with the parts before it in place."""
        chosen = totals(membership, data.product, data.product_count)
        variance = self.variances @ data.squares
        precision = membership / variance
        precision *= data.rated
        weights = _weights(data, precision)
        return replace(
            self,
            shares=normalised(membership @ data.authorship + SHARE_PRIOR),
            attention=normalised(membership @ data.mentions.T + ATTENTION_PRIOR),
            choice=normalised(chosen + CHOICE_PRIOR / len(chosen)),
            weights=weights,
            variances=_variances(data, precision, variance, weights, self.variances),
        )

    def reviewer_weights(self, data: Observed, membership: Floats) -> Floats:
        """(F, N) the posterior mean of each reviewer's regression weights."""
        pull = membership * data.rated * (data.stars - self.weights @ data.leaning)
        pull /= self.variances @ data.squares
        return (self.weights.T @ membership + self.variances.T @ pull * data.leaning)[1:]


def totals(rows: Iterable[Floats], group: Ints, groups: int = 0) -> Floats:
    """(R, N) -> (R, G) the sum of each row over each group of reviews."""
    return np.array([np.bincount(group, weights=row, minlength=groups) for row in rows], float)


def normalised(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _usual(features: int) -> tuple[Floats, Floats]:
    """The modes of the priors on weights and on variances."""
    return (
        np.array([USUAL_STARS] + [USUAL_WEIGHT] * features),
        np.array([USUAL_NOISE] + [USUAL_VARIANCE] * features),
    )


def _squared_errors(data: Observed, weights: Floats) -> Floats:
    errors = weights @ data.leaning
    errors -= data.stars
    return np.square(errors, out=errors)


def _weights(data: Observed, precision: Floats) -> Floats:
    """Ridge regression for every class at once, the shared intercept by its Schur complement."""
    features = len(data.mentions)
    usual, _ = _usual(features)
    rows, columns = np.triu_indices(features + 2)
    sums = np.empty((len(precision), features + 2, features + 2))
    sums[:, rows, columns] = sums[:, columns, rows] = (data.pairs @ precision.T).T
    gram, moment = sums[:, :-1, :-1], sums[:, :-1, -1]
    cross = gram[:, 1:, 0]
    sides = np.stack([moment[:, 1:] + WEIGHT_PRIOR * usual[1:], cross], axis=-1)
    solved = np.linalg.solve(gram[:, 1:, 1:] + WEIGHT_PRIOR * np.eye(features), sides)
    free, tied = solved[..., 0], solved[..., 1]
    intercept = (moment[:, 0].sum() + WEIGHT_PRIOR * usual[0] - (cross * free).sum()) / (
        gram[:, 0, 0].sum() + WEIGHT_PRIOR - (cross * tied).sum()
    )
    return np.column_stack([np.full(len(gram), intercept), free - intercept * tied])


def _variances(
    data: Observed, precision: Floats, variance: Floats, weights: Floats, old: Floats
) -> Floats:
    """Minorise and maximise: scale each variance by the root of seen over expected scatter."""
    scatter = _squared_errors(data, weights)
    scatter *= precision
    scatter /= variance
    seen, expected = scatter @ data.squares.T, precision @ data.squares.T
    seen[:, 0], expected[:, 0] = seen[:, 0].sum(), expected[:, 0].sum()
    _, usual = _usual(len(data.mentions))
    return np.sqrt((old**2 * seen + VARIANCE_PRIOR * usual) / (expected + VARIANCE_PRIOR / old))


def start(data: Observed, count: int, rng: np.random.Generator) -> Classes:
    """Classes that each lean toward the talk of one review, drawn far apart as in k-means++."""
    usual = normalised(data.mentions.sum(axis=1) + ATTENTION_PRIOR)
    talk = (data.mentions.T + usual) / (data.mentions.sum(axis=0) + 1)[:, None]
    talk = np.vstack([talk, usual])
    distance = np.square(talk - usual) @ (1 / np.sqrt(usual)) + 1e-12
    seeds = []
    for _ in range(count):
        seeds.append(talk[rng.choice(len(talk), p=normalised(distance))])
        distance = np.minimum(distance, np.square(talk - seeds[-1]) @ (1 / np.sqrt(usual)) + 1e-12)
    weights, variances = _usual(len(usual))
    return Classes(
        shares=np.full(count, 1 / count),
        attention=(np.array(seeds) + usual) / 2,
        choice=np.full((count, data.product_count), 1 / data.product_count),
        weights=np.tile(weights, (count, 1)),
        variances=np.tile(variances, (count, 1)),
    )


def iterate(classes: Classes, data: Observed) -> Iterator[tuple[Classes, float]]:
    """Each iteration's classes and objective, without end."""
    while True:
        membership, likelihood = classes.assign(data)
        yield classes, likelihood.sum() + classes.log_prior()
        classes = classes.improved(data, membership)


def converge(classes: Classes, data: Observed, iterations: int) -> tuple[Classes, float]:
    """Iterate until the objective levels off."""
    steps = iterate(classes, data)
    best = next(steps)
    for step in islice(steps, iterations):
        gain, best = step[1] - best[1], step
        if gain <= TOLERANCE * len(data):
            break
    return best
