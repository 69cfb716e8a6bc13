"""Reviews as arrays."""

from dataclasses import dataclass

from critiquing.types import Bools, Floats, Ints

NEUTRAL = 3.0


@dataclass(frozen=True)
class Reviews:
    """N reviews over the F features of `Domain.keys`."""

    product: Ints  # (N,) the product's place on the product axis
    stars: Floats  # (N,) 1 to 5, NaN if not given
    opinions: Floats  # (N, F) from the words alone: 1 to 5, 0 where unmentioned
    mentions: Ints  # (N, F)
    reviewer: Ints  # (N,) equal only where the source has real reviewer ids
    # (N, F) as shoppers see them, with stars and marks heard. Never an input of a reviewer model.
    settled: Floats | None = None

    def __len__(self) -> int:
        return len(self.product)

    def __getitem__(self, rows: Ints | Bools) -> "Reviews":
        arrays = vars(self).items()
        return Reviews(**{name: array[rows] for name, array in arrays if array is not None})
