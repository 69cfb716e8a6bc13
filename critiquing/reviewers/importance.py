"""Reviewers' priorities on the shopper's scale of 1 to 5, and plain names for them."""

import numpy as np

from critiquing.domain import Domain
from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.types import Floats, Ints

FULL_STARS = 5
WORTH_NAMING = 0.4  # above the usual weight
UNREMARKABLE = "all-round use"


def on_scale(amounts: Floats | Ints) -> Floats:
    """(..., F) with nothing at 1 and each row's largest at 5. An empty row gets the default."""
    amounts = np.maximum(amounts, 0)
    most = amounts.max(axis=-1, keepdims=True)
    return np.where(most > 0, 1 + 4 * (amounts / np.where(most > 0, most, 1)), DEFAULT_WEIGHT)


def mention_weights(mentions: Ints) -> Floats:
    """(N, F) what each reviewer would state, judged by how often they mention each feature."""
    return np.round(on_scale(mentions))


def name_kinds(domain: Domain, weights: Floats, shares: Floats) -> list[str]:
    """Name K classes after what each cares about more than the others do. No two are alike."""
    wants = [domain.features[key].buyer or domain.features[key].label for key in domain.keys]
    lift = weights - shares @ weights
    names: dict[int, str] = {}
    for kind in np.argsort(-lift.max(axis=1), kind="stable"):
        first, *others = (wants[column] for column in np.argsort(-lift[kind], kind="stable"))
        options = [first, *(f"{first}, {other}" for other in others)]
        if lift[kind].max() < WORTH_NAMING:
            options.insert(0, UNREMARKABLE)
        options.append(f"{first} ({kind + 1})")
        names[kind] = next(name for name in options if name not in names.values())
    return [names[kind][:1].upper() + names[kind][1:] for kind in range(len(weights))]
