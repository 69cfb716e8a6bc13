"""Tradeoffs in words."""

from collections.abc import Sequence

from critiquing.domain import PRICE, Domain
from critiquing.facets import ASPECTS
from explain.turns import Tradeoff


def title(domain: Domain, tradeoffs: Sequence[Tradeoff]) -> str:
    """The paper's sentence: "Better value at price and zoom, but worse opinion at video"."""

    def side(better: bool) -> str:
        clauses = []
        for on in ASPECTS:
            keys = [each.feature for each in tradeoffs if (each.on, each.better) == (on, better)]
            if labels := [domain.features[key].label for key in keys]:
                clauses.append(f"{_comparative(better)} {on} at {_listed(labels)}")
        return ", and ".join(clauses)

    sentence = ", but ".join(filter(None, [side(True), side(False)]))
    return sentence[:1].upper() + sentence[1:]


def title_parts(domain: Domain, tradeoffs: Sequence[Tradeoff]) -> tuple[list[str], list[str]]:
    """The gains and the losses, as short phrases."""
    gains = [phrase(domain, tradeoff) for tradeoff in tradeoffs if tradeoff.better]
    return gains, [phrase(domain, tradeoff) for tradeoff in tradeoffs if not tradeoff.better]


def phrase(domain: Domain, tradeoff: Tradeoff) -> str:
    """As a shopper would say it: "cheaper", "less zoom", "better reviews on battery"."""
    feature, better = domain.features[tradeoff.feature], tradeoff.better
    if tradeoff.on == "opinion":
        subject = "value for money" if tradeoff.feature == PRICE else feature.label
        return f"{_comparative(better)} reviews on {subject}"
    if feature.direction == "target":
        ideal = f"{feature.target:g} {feature.unit}".strip()
        return f"{feature.label} {'nearer to' if better else 'further from'} {ideal}"
    higher = better != (feature.direction == "less")
    up, down = ("with", "without") if feature.direction == "yes_no" else ("higher", "lower")
    if higher:
        return feature.more or f"{up} {feature.label}"
    return feature.less or f"{down} {feature.label}"


def _comparative(better: bool) -> str:
    return "better" if better else "worse"


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
