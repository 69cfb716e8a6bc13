"""PRM and LCRM* as Chen and Wang (2013) give them. Equation numbers are the paper's."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from critiquing.reviewers.mixture import totals
from critiquing.reviews import Reviews
from critiquing.types import Floats, Ints, Record

PHI = 50.0


class Unclustered(Record):
    """The paper's k, then what it leaves open, at values chosen on training data."""

    neighbours: int = Field(15, ge=1, description="k")
    smoothing: float = Field(1.0, gt=0, le=1, description="Lambda of Eq. 20")
    noise: float = Field(100.0, gt=0, description="The variance of Eq. 2")
    prior_scale: float = Field(1.0, ge=0, description="The sum of the prior mean of Eq. 13")
    floor: float = Field(0.01, gt=0, description="The least eigenvalue of Eq. 17")
    iterations: int = Field(20, ge=1)


class Published(Unclustered):
    """The same, with the paper's K."""

    classes: int = Field(6, ge=1, le=100, description="K")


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
    reviews: Reviews, author: Ints, count: int, options: Unclustered, rng: np.random.Generator
) -> Clusters:
    """LCRM*, Eqs. 10 to 20. With one cluster it is PRM, Eqs. 1 to 7.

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
    for _ in range(options.iterations):
        in_cluster = cluster[author] == np.arange(len(centres))[:, None]
        for k, rows in enumerate(in_cluster):
            members = weights[cluster == k]
            covariances[k] = cluster_covariance(members - centres[k], options.floor)
            centres[k] = cluster_centre(members, covariances[k], prior)
            modes[rows] = review_weights(
                opinions[rows], reviews.stars[rows], centres[k], covariances[k], options.noise
            )
        previous, weights = weights, per_reviewer(modes)
        if np.abs(weights - previous).max() < 1e-5:
            break
        # Eq. 20 without its denominator, and Eq. 14 without its own: neither moves the argmax.
        chosen = np.log(totals(in_cluster, reviews.product) + options.smoothing)
        fit = [log_density(weights, *normal) for normal in zip(centres, covariances, strict=True)]
        cluster = np.argmax(per_reviewer(chosen.T[reviews.product]).T + fit, axis=0)
    return Clusters(weights, cluster, centres)
