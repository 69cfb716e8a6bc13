import numpy as np

from critiquing.contract.planted import planted

__all__ = ["planted", "query"]


def query(features=8, **weights):
    return np.array([weights.get(f"f{f}", np.nan) for f in range(features)], dtype=float)
