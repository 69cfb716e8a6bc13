"""A first domain for a new kind of product, from its columns and its reviews."""

from pathlib import Path

from critiquing.domain import PRICE, Domain, Feature
from explain.opinions.discovery import UNNAMED, ProposedFeature, discover, singular
from recsite.catalog import importers


def draft_domain(
    name: str, products: Path, reviews: Path | None, options: importers.Options
) -> Domain:
    """An attribute for each useful column, and an opinion for each other thing reviewers judge."""
    columns = {PRICE: Feature(label=PRICE)} | importers.draft_features(products, options)
    domain = Domain(name=name, noun=name, features=columns)
    records = importers.read_catalog(domain, products, reviews, options, importers.Report())
    found = discover(review.text for review in records.reviews)
    features = {key: (key, feature) for key, feature in columns.items()}
    opinions: dict[str, Feature] = {}
    unclaimed = list(domain.keys)
    for proposed in found.features:
        if column := _column_for(proposed, {key: columns[key] for key in unclaimed}):
            unclaimed.remove(column)
            features[column] = (proposed.key, _joined(columns[column], proposed))
        elif proposed.key not in importers.fields(None):
            opinions[proposed.key] = proposed.feature
    noun = singular(name) if found.noun == UNNAMED else found.noun
    judged = {key for key, feature in features.values() if feature.direction != "choice"}
    listed = dict(_apart(*pair, judged | opinions.keys()) for pair in features.values())
    return Domain(name=name, noun=noun, features=listed | opinions, talk=found.talk)


def _column_for(proposed: ProposedFeature, columns: dict[str, Feature]) -> str | None:
    """The column that measures what reviewers judge, as "Battery backup" does for the battery."""
    if proposed.key in columns:
        return proposed.key
    return next((key for key, column in columns.items() if proposed.is_called(column.label)), None)


def _joined(column: Feature, proposed: ProposedFeature) -> Feature:
    """One feature with the column's values and the reviewers' words."""
    words = tuple(dict.fromkeys([*proposed.vocabulary.words, column.label.partition(" (")[0]]))
    # Reviewers judge more of a screen than its size.
    label = proposed.label if column.label.endswith(" size") else column.label
    vocabulary = proposed.vocabulary.model_copy(update={"words": words})
    return column.model_copy(update={"label": label, "vocabulary": vocabulary})


def _apart(key: str, feature: Feature, judged: set[str]) -> tuple[str, Feature]:
    """A choice cannot be judged, so "slim or regular" is the fit's type, beside how good it is."""
    if feature.direction == "choice" and key in judged:
        return f"{key[:35]}_type", feature.model_copy(update={"label": f"{feature.label} type"})
    return key, feature
