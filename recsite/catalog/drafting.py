"""A first domain for a new kind of product, from its columns and its reviews."""

import re
from pathlib import Path

from critiquing.domain import PRICE, Domain, Feature
from explain.opinions.discovery import ProposedFeature, discover
from recsite.catalog import importers

MOST_FROM_REVIEWS = 8


def draft_domain(
    name: str, products: Path, reviews: Path | None, options: importers.Options
) -> Domain:
    """An attribute for each useful column, and an opinion for each other thing reviewers judge."""
    features = {PRICE: Feature(label=PRICE)} | importers.draft_features(products, options)
    domain = Domain(name=name, noun=name, features=features)
    records = importers.read_catalog(domain, products, reviews, options, importers.Report())
    found = discover((review.text for review in records.reviews), count=MOST_FROM_REVIEWS)
    for proposed in found.features:
        if key := next((key for key in domain.keys if _names(features[key], proposed)), None):
            old = features[key].vocabulary
            words = tuple(dict.fromkeys([*(old.words or [features[key].label]), *proposed.words]))
            vocabulary = old.model_copy(update={"words": words})
            features[key] = features[key].model_copy(update={"vocabulary": vocabulary})
        elif proposed.key not in {*features, *importers.fields(domain)}:
            features[proposed.key] = proposed.feature
    noun = _singular(name) if found.noun == "product" else found.noun
    return Domain(name=name, noun=noun, features=features)


def _singular(name: str) -> str:
    """A guess, which the owner can correct."""
    return re.sub(r"(?<=ch|sh|ss|.x)es$|(?<=\w[^s])s$", "", re.sub(r"ies$", "y", name))


def _names(feature: Feature, proposed: ProposedFeature) -> bool:
    """Whether reviewers' words are for this column, as 'battery' is for 'battery life'."""
    label = feature.label.casefold()
    known = {label, *feature.vocabulary.words}
    return not known.isdisjoint(proposed.words) or proposed.label in label.split()
