"""The paper's five recommenders: find the nearest reviewers, and score what they rated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.products import Products
from critiquing.reviewers.importance import on_scale
from critiquing.reviewers.interface import MOST_SAMPLES, BuyerKind, Recommender
from critiquing.reviewers.mixture import totals
from critiquing.reviewers.published import Clustered, Clusters, Options, Prm, fit_clusters
from critiquing.reviews import NEUTRAL, Reviews
from critiquing.types import Floats, Ints

TIE_BREAK = 1e-9

Search = Literal["everyone", "k-means", "classes"]  # among whom neighbours are sought


class _Profiles:
    """Fitted weights, ready to be compared with stated ones."""

    def __init__(self, weights: Floats) -> None:
        self.positive = np.ascontiguousarray(np.maximum(weights, 0).T, dtype=float)
        self.squares = self.positive**2

    def similarity(self, query: Floats, among: slice = slice(None)) -> Floats:
        """Eqs. 8 and 21, each side clipped at zero and divided by its sum over what is stated."""
        if np.isnan(query).all():
            query = np.full(len(query), DEFAULT_WEIGHT)
        stated = (~np.isnan(query)).astype(float)
        wanted = np.fmax(query, 0)
        wanted = wanted / (wanted.sum() or 1)
        total = np.maximum(stated @ self.positive[:, among], 1e-100)
        squared = stated @ self.squares[:, among] / total - 2 * wanted @ self.positive[:, among]
        return 1 / (1 + np.sqrt(np.maximum(squared / total + wanted @ wanted, 0)))


@dataclass(frozen=True, eq=False)
class Neighbours(Recommender):
    """M reviewers, sorted by cluster and shuffled within it, and their N reviews."""

    weights: Floats  # (M, F)
    sizes: Ints  # (K,) largest first, none empty
    centres: Floats  # (K, F)
    author: Ints  # (N,)
    product: Ints  # (N,)
    stars: Floats  # (N,)
    neighbours: Ints  # () k
    mean_rating: Ints  # () Eq. 22 if true, else Eq. 9

    def scores(self, queries: Floats) -> Floats:
        return self._scores(queries, np.full(len(queries), -1))

    def scores_without(self, queries: Floats, reviews: Reviews, rows: Ints) -> Floats:
        return self._scores(queries, self.author[rows])

    def fitted_queries(self, reviews: Reviews, rows: Ints) -> Floats:
        return self.weights[self.author[rows]].astype(float)

    def _scores(self, queries: Floats, absent: Ints) -> Floats:
        scores = np.zeros((len(queries), len(self.products)))
        if len(self.weights):
            for row, query in enumerate(queries):
                scores[row] = self._predict(*self._nearest(query, absent[row]))
        return scores[:, self.products.family]

    def _cluster(self, query: Floats) -> int:
        return int(self._centres.similarity(query).argmax()) if len(self.sizes) > 1 else 0

    def _nearest(self, query: Floats, absent: int = -1) -> tuple[Ints, Floats]:
        """The k most similar reviewers of the most similar cluster, and their similarities."""
        cluster = self._cluster(query)
        first = self.sizes[:cluster].sum()
        similarity = self._reviewers.similarity(query, slice(first, first + self.sizes[cluster]))
        if 0 <= absent - first < len(similarity):
            similarity[absent - first] = 0
        k = min(int(self.neighbours), len(similarity))
        near = np.flatnonzero(similarity >= np.partition(similarity, -k)[-k])
        near = near[np.argsort(-similarity[near], kind="stable")[:k]]
        near = near[similarity[near] > 0]
        return first + near, similarity[near]

    def _predict(self, reviewers: Ints, similarity: Floats) -> Floats:
        """Eq. 9 or 22. Equal mean ratings go to the product with more of the neighbourhood."""
        order, starts, written = self._bibliography
        written = written[reviewers]
        offsets = np.repeat(starts[reviewers] + written - written.cumsum(), written)
        rows = order[offsets + np.arange(len(offsets))]
        share = np.repeat(similarity / similarity.sum(), written)
        terms = [share * self.stars[rows], share]
        rating, support = totals(terms, self.product[rows], len(self.products))
        if not self.mean_rating:
            return rating
        return np.round(rating / np.where(support > 0, support, 1), 8) + TIE_BREAK * support

    @cached_property
    def _bibliography(self) -> tuple[Ints, Ints, Ints]:
        written = np.bincount(self.author)
        return np.argsort(self.author, kind="stable"), written.cumsum() - written, written

    @cached_property
    def _reviewers(self) -> _Profiles:
        return _Profiles(self.weights)

    @cached_property
    def _centres(self) -> _Profiles:
        return _Profiles(self.centres)

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        return BuyerKind.of(self.products.domain, on_scale(self.centres), self.sizes)

    @cached_property
    def samples(self) -> Floats:
        drawn = np.random.default_rng(0).permutation(len(self.weights))[:MOST_SAMPLES]
        return on_scale(self.weights[drawn])

    def membership(self, query: Floats) -> Floats:
        return (np.arange(len(self.kinds)) == self._cluster(query)).astype(float)

    def _expected(self, query: Floats) -> Floats:
        if not len(self.weights):
            return super()._expected(query)
        reviewers, similarity = self._nearest(query)
        return on_scale(similarity @ np.maximum(self.weights[reviewers], 0))


def fit_neighbours(
    products: Products,
    reviews: Reviews,
    options: Options,
    rng: np.random.Generator,
    *,
    search: Search,
) -> Neighbours:
    _, author = np.unique(reviews.reviewer, return_inverse=True)
    if len(reviews):
        count = options.classes if isinstance(options, Clustered) else 1
        found = fit_clusters(
            reviews, author, 1 if isinstance(options, Prm) else count, options, rng
        )
        if search != "classes":
            found = _k_means(found.weights, count if search == "k-means" else 1, rng)
    else:
        nobody = np.empty((0, len(products.domain.keys)))
        found = Clusters(nobody, author, nobody)
    sizes = np.bincount(found.cluster)
    largest = np.argsort(-sizes, kind="stable")
    order = np.lexsort((rng.random(len(found.cluster)), np.argsort(largest)[found.cluster]))
    largest = largest[sizes[largest] > 0]
    return Neighbours(
        products,
        weights=found.weights[order].astype(np.float32),
        sizes=sizes[largest],
        centres=found.centres[largest],
        author=np.argsort(order)[author].astype(np.int32),
        product=reviews.product.astype(np.int32),
        stars=np.nan_to_num(reviews.stars, nan=NEUTRAL).astype(np.float32),
        neighbours=np.array(options.neighbours),
        mean_rating=np.array(search == "classes"),
    )


def _k_means(weights: Floats, count: int, rng: np.random.Generator) -> Clusters:
    """Cluster the weights in the form in which Eq. 8 compares them."""
    shares = np.maximum(weights, 0)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-100)
    if count == 1:
        return Clusters(weights, np.zeros(len(weights), int), shares.mean(axis=0, keepdims=True))
    from scipy.cluster.vq import kmeans, vq

    centres, _ = kmeans(shares, min(count, len(shares)), iter=3, rng=rng)
    return Clusters(weights, vq(shares, centres)[0], centres)
