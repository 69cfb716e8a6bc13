"""PRM and LCRM* as Chen and Wang (2013) give them. Equation numbers are the paper's."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from critiquing.reviewers.mixture import totals
from critiquing.reviews import Reviews
from critiquing.types import Floats, Ints, Record

PHI = 50.0
TOLERANCE = 1e-3  # of Eq. 15, in nats a review
LEAST_NOISE = 1e-6


class Options(Record):
    """The paper's k, then what it leaves open, at values chosen on training data."""

    neighbours: int = Field(15, ge=1, description="k")
    smoothing: float = Field(1.0, gt=0, le=1, description="Lambda of Eq. 20")
    noise: float = Field(100.0, gt=0, description="The variance of Eq. 2. PRM starts from it.")
    prior_scale: float = Field(1.0, ge=0, description="The sum of the prior mean of Eq. 13")
    floor: float = Field(0.01, gt=0, description="The least eigenvalue of Eq. 17")
    iterations: int = Field(100, ge=1, description="The most, if Eq. 15 has not converged")


class Clustered(Options):
    """The same, with the paper's K."""

    classes: int = Field(6, ge=1, le=100, description="K")


class Prm(Options):
    """PRM has a floor of its own, chosen in the same way."""

    floor: float = Field(100.0, gt=0, description="The least eigenvalue of Eq. 17")


class ClusteredPrm(Prm, Clustered):
    """The same, with the paper's K."""


@dataclass(frozen=True)
class Clusters:
    """M reviewers in K clusters."""

    weights: Floats  # (M, F)
    cluster: Ints  # (M,)
    centres: Floats  # (K, F)


def cluster_covariance(deviations: Floats, floor: float) -> Floats:
    """Eq. 17, whose root is a matrix root."""
    scatter, axes = np.linalg.eigh(deviations.T @ deviations)
    b = (len(deviations) - PHI) / (2 * PHI)
    return axes * np.maximum(np.sqrt(np.maximum(scatter, 0) / PHI + b**2) - b, floor) @ axes.T


def cluster_centre(members: Floats, covariance: Floats, prior: Floats) -> Floats:
    """Eq. 16, multiplied through by the covariance."""
    return np.linalg.solve(
        len(members) * np.eye(len(prior)) + PHI * covariance,
        members.sum(axis=0) + PHI * covariance @ prior,
    )


def review_weights(
    opinions: Floats, stars: Floats, centre: Floats, covariance: Floats, noise: float
) -> Floats:
    """(N, F) the posterior mode that Eq. 18 stands for. Without stars it is the centre."""
    spread = opinions @ covariance
    surprise = np.nan_to_num(stars - opinions @ centre)
    return centre + spread * (surprise / (np.einsum("nf,nf->n", spread, opinions) + noise))[:, None]


def log_density(weights: Floats, centre: Floats, covariance: Floats) -> Floats:
    """(M,) Eq. 12, up to a constant."""
    root = np.linalg.cholesky(covariance)
    white = (weights - centre) @ np.linalg.inv(root).T
    return -0.5 * np.einsum("mf,mf->m", white, white) - np.log(np.diag(root)).sum()


def fit_clusters(
    reviews: Reviews, author: Ints, count: int, options: Options, rng: np.random.Generator
) -> Clusters:
    """LCRM*, Eqs. 10 to 20, or PRM, Eqs. 1 to 7, which has one cluster and also fits the noise.

    `author` numbers the reviewers from 0. Each starts at their own frequencies of mention.
    """
    written = np.bincount(author)
    opinions = reviews.opinions.astype(float)

    def per_reviewer(rows: Floats) -> Floats:
        return totals(rows.T, author).T / written[:, None]

    def frequencies(counts: Floats) -> Floats:
        return options.prior_scale * counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)

    prior = frequencies((reviews.mentions > 0).sum(axis=0))
    weights = per_reviewer(frequencies(reviews.mentions.astype(float)))
    centres = weights[rng.choice(len(weights), min(count, len(weights)), replace=False)]
    cluster = np.argmin([np.square(weights - centre).sum(axis=1) for centre in centres], axis=0)
    covariances = np.empty((len(centres), len(prior), len(prior)))
    modes = np.empty_like(opinions)
    noise, likelihood, rated = options.noise, -np.inf, ~np.isnan(reviews.stars)
    for _ in range(options.iterations):
        in_cluster = cluster[author] == np.arange(len(centres))[:, None]
        for k, rows in enumerate(in_cluster):
            members = weights[cluster == k]
            covariances[k] = cluster_covariance(members - centres[k], options.floor)
            centres[k] = cluster_centre(members, covariances[k], prior)
            modes[rows] = review_weights(
                opinions[rows], reviews.stars[rows], centres[k], covariances[k], noise
            )
        weights = per_reviewer(modes)
        errors = (reviews.stars - np.einsum("nf,nf->n", weights[author], opinions))[rated]
        if isinstance(options, Prm) and rated.any():
            noise = max(float(np.square(errors).mean()), LEAST_NOISE)  # Eq. 7's best
        chosen = totals(in_cluster, reviews.product) + options.smoothing  # Eq. 20
        fit = [log_density(weights, *normal) for normal in zip(centres, covariances, strict=True)]
        joint = np.log(chosen / chosen.sum(axis=0))[:, reviews.product] + np.take(fit, author, 1)
        # Eq. 15, up to a constant. The stars' part is alike in all clusters, so Eq. 19 omits it.
        of_stars = -0.5 * (np.square(errors) / noise + np.log(noise)).sum()
        previous, likelihood = likelihood, np.logaddexp.reduce(joint).sum() + of_stars
        if abs(likelihood - previous) < TOLERANCE * len(reviews):
            break
        cluster = totals(joint, author).argmax(axis=0)
    return Clusters(weights, cluster, centres)
