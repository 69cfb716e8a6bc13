"""The cells of a design, and which one the next participant gets."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple


class Pairing(NamedTuple):
    """One task: a condition and a scenario, each by its place in the design."""

    condition: int
    scenario: int


Cell = tuple[Pairing, ...]


def cells_for(groups: Sequence[Sequence[int]], scenarios: int) -> tuple[Cell, ...]:
    """Each group of conditions in every order, with every scenario coming first in turn."""
    orders = [
        [group[n] for n in order] for group in groups for order in williams_orders(len(group))
    ]
    return tuple(
        tuple(Pairing(each, (first + place) % scenarios) for place, each in enumerate(order))
        for order in orders
        for first in range(scenarios)
    )


def williams_orders(count: int) -> list[tuple[int, ...]]:
    """Orders in which each condition takes each place, and follows each other, equally often."""
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    orders = [tuple((start + step) % count for step in zigzag) for start in range(count)]
    mirrored = [order[::-1] for order in orders] if count % 2 else []
    return list(dict.fromkeys(orders + mirrored))


def in_blocks(turn: int, cells: int, repeats: int, seed: int) -> int:
    """The cell for the participant with this turn, counted from 0."""
    block, place = divmod(turn, cells * repeats)
    return shuffled(cells * repeats, seed, block)[place] % cells


def emptiest(turn: int, taken: Sequence[int], seed: int) -> int:
    """The cell with the fewest places taken. Ties go by lot."""
    return min(shuffled(len(taken), seed, turn), key=taken.__getitem__)


def shuffled(count: int, seed: int, draw: int) -> list[int]:
    """By hashing, since `random` may shuffle differently after an upgrade in mid-study."""
    return sorted(
        range(count), key=lambda n: hashlib.sha256(f"{seed} {draw} {n}".encode()).digest()
    )
