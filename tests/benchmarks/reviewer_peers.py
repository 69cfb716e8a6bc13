"""Peers that answer the same queries: Cornac's EFM, a logistic regression, and a ceiling."""

from types import SimpleNamespace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from critiquing.reviewers.importance import mention_weights


def efm(products, reviews, *, factors=40, alpha=0.85, by_volume=True):
    """EFM ranks a known user by their attention to aspects. The stated weights stand in for it,
    and the mean reviewer stands in for the predicted rating, as for any new user."""
    from cornac.data import Dataset, SentimentModality
    from cornac.models import EFM

    ratings, sentiments = [], []
    for i, (product, stars) in enumerate(zip(reviews.product, reviews.stars, strict=True)):
        said = [
            (f, "", (reviews.opinions[i, f] - 3) / 2)
            for f in np.repeat(np.arange(reviews.mentions.shape[1]), reviews.mentions[i])
        ]
        ratings.append((i, product, stars))
        sentiments.append((i, product, said))
    train = Dataset.from_uir(ratings, seed=0)
    sentiment = SentimentModality(data=sentiments)
    sentiment.build(uid_map=train.uid_map, iid_map=train.iid_map, dok_matrix=train.dok_matrix)
    train.add_modalities(sentiment=sentiment)
    model = EFM(
        num_explicit_factors=factors,
        num_latent_factors=factors * 3 // 2,
        use_item_aspect_popularity=by_volume,
        seed=0,
    )
    with np.errstate(over="ignore"):
        model.fit(train)
    quality = model.U2 @ model.V.T
    rating = model.U2 @ model.U1.mean(axis=0) + model.H2 @ model.H1.mean(axis=0)

    def scores(queries):
        cared = np.nan_to_num(queries)[:, list(sentiment.aspect_id_map)]
        explicit = cared @ quality.T / (5 * (~np.isnan(queries)).sum(axis=1, keepdims=True))
        return spread(alpha * explicit + (1 - alpha) * rating, list(train.iid_map), products)

    return SimpleNamespace(scores=scores)


def logistic(products, reviews, *, strength=0.1, others=0.5, mentioned=False):
    """From the query to the product. Unstated weights are at their mean, reviews of fewer than
    five stars weigh `others`, and `mentioned` adds whether each weight is above 1."""

    def inputs(weights):
        above = np.where(np.isnan(weights), np.nan, weights > 1)
        return np.hstack([weights, 2 * above]) if mentioned else weights

    known = inputs(mention_weights(reviews.mentions))
    mean, weight = known.mean(axis=0), np.where(reviews.stars == 5, 1, others)
    used = weight > 0
    model = LogisticRegression(C=strength, max_iter=500)
    model.fit((known - mean)[used], reviews.product[used], weight[used])

    def scores(queries):
        found = model.predict_proba(np.nan_to_num(inputs(queries) - mean))
        return spread(found, model.classes_, products)

    return SimpleNamespace(scores=scores)


def network(products, reviews, *, epochs=10, penalty=0.01):
    """A neural network on many partial queries for each review, as a guess at the ceiling."""

    def inputs(queries):
        return (queries[:, :, None] >= np.arange(1, 6)).reshape(len(queries), -1).astype(np.float32)

    rng = np.random.default_rng(0)
    weights = mention_weights(reviews.mentions)
    rows = np.repeat(np.arange(len(reviews)), np.where(reviews.stars == 5, 2, 1))
    model = MLPClassifier(128, alpha=penalty, learning_rate_init=0.003, random_state=0)
    for _ in range(epochs):
        stated = rng.random(weights[rows].shape) < rng.uniform(0.35, 1.1, (len(rows), 1))
        partial = inputs(np.where(stated, weights[rows], np.nan))
        model.partial_fit(partial, reviews.product[rows], classes=np.unique(reviews.product))

    def scores(queries):
        return spread(model.predict_proba(inputs(queries)), model.classes_, products)

    return SimpleNamespace(scores=scores)


def spread(scores, columns, products):
    """Products that a peer never saw come last."""
    everything = np.full((len(scores), len(products)), -np.inf)
    everything[:, columns] = scores
    return everything
