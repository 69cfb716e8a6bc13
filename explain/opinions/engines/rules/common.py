"""A domain's vocabulary, filled out with what reviewers say of many kinds of product."""

import tomllib

from critiquing.domain import Domain
from critiquing.domain.vocabulary import Vocabulary
from explain.opinions.engines.rules.english import COMMON_FEATURES, DATA
from explain.opinions.text import split_words

_TALK = tomllib.loads((DATA / "talk.toml").read_text(encoding="utf-8"))
_NAMES = {name: name for name in (*COMMON_FEATURES, *_TALK["look_alikes"])} | {
    alias: name for name, aliases in _TALK["aliases"].items() for alias in aliases
}


def common_name(domain: Domain, key: str) -> str:
    """Which common feature this is, by its key or else its label; "" if it is none."""
    names = key, "_".join(split_words(domain.features[key].label))
    stems = (name.removesuffix("_life").removesuffix("_quality") for name in names)
    return next((_NAMES[stem] for stem in stems if stem in _NAMES), "")


def vocabularies(domain: Domain) -> dict[str, Vocabulary]:
    """Each feature's vocabulary: named at least by its label, and filled from the common ones."""
    complete = {}
    for key in domain.keys:
        feature = domain.features[key]
        common = COMMON_FEATURES.get(common_name(domain, key), {})
        lists = {name: own or tuple(common.get(name, ())) for name, own in feature.vocabulary}
        names = feature.vocabulary.words or (" ".join(split_words(feature.label)),)
        lists["words"] = (*names, *common.get("words", ()))
        complete[key] = feature.vocabulary.model_copy(update=lists)
    return complete


def product_names(domain: Domain) -> list[str]:
    return [domain.noun, *domain.talk.words, *_TALK["products"]]


def topics(domain: Domain) -> list[str]:
    """The things besides its features that a domain's reviews judge."""
    alike = (_TALK["look_alikes"].get(common_name(domain, key), ()) for key in domain.keys)
    return [*domain.talk.topics, *(phrase for each in alike for phrase in each), *_TALK["topics"]]


def found_anywhere(domain: Domain) -> frozenset[str]:
    """The features that any part of the product can be praised or blamed for."""
    return frozenset(key for key in domain.keys if common_name(domain, key) in _TALK["anywhere"])


def extras(domain: Domain) -> dict[str, frozenset[str]]:
    """For a price, the things whose cost is not the product's. A restaurant has none."""
    things = frozenset(_TALK["extras"].split())
    if not things.isdisjoint(split_words(f"{domain.noun} {domain.name}")):
        return {}
    return {key: things for key in domain.keys if common_name(domain, key) == "price"}
