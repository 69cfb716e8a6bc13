"""A product's index of its reviews, newest first: the side that each takes on each feature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from critiquing.reviews import NEUTRAL
from critiquing.types import Ints
from recsite.catalog.publishing.mining import Mined

AGAINST, NEITHER, FOR, UNMENTIONED = -1, 0, 1, 2


def index_type(features: int) -> np.dtype[Any]:
    return np.dtype(
        [("number", "<i4"), ("side", "i1", (features,)), ("plainness", "u1", (features,))]
    )


def index_reviews(numbers: Ints, mined: Mined) -> NDArray[Any]:
    index = np.empty(len(numbers), index_type(mined.settled.shape[1]))
    index["number"], index["plainness"] = numbers, mined.plainness
    side = (mined.settled > NEUTRAL).astype("i1") - (mined.settled < NEUTRAL)
    index["side"] = np.where(mined.settled > 0, side, np.int8(UNMENTIONED))
    return index
