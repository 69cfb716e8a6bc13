"""How often a claim of a better opinion, made on half of the reviews, holds in the other half.

python -m tests.benchmarks.claims SLUG...
"""

import os
import sys

import django
import numpy as np

from critiquing.products import Opinions
from critiquing.reviews import NEUTRAL
from explain.categories.tradeoffs import BEYOND_CHANCE
from tests.benchmarks.harness import print_table

THRESHOLDS = (0, 1.28, BEYOND_CHANCE, 1.645)
SPLITS = 20


def gaps(levels):
    """(P, F) -> (P, P, F)"""
    return levels[:, None] - levels


def replication(reviews, count, threshold, rng):
    """The pairs that both halves can judge, the claims among them, and those that hold."""
    half = rng.random(len(reviews)) < 0.5
    first, rest = Opinions.of(reviews[half], count), reviews[~half]
    second = Opinions.of(rest, count)
    # The check is unshrunk, so that it shares no leaning with the claim.
    leaning = np.zeros(second.mean.shape)
    np.add.at(leaning, rest.product, np.where(rest.settled > 0, rest.settled - NEUTRAL, 0))
    known = first.known & second.known
    judged = known[:, None] & known & (gaps(first.mean) > 0)
    claimed = judged & (gaps(first.mean) > threshold * np.hypot(first.error[:, None], first.error))
    holds = claimed & (gaps(leaning / np.maximum(second.count, 1)) > 0)
    return judged.sum(), claimed.sum(), holds.sum()


def cell(snapshot, threshold):
    rng, count = np.random.default_rng(0), len(snapshot.products)
    splits = [replication(snapshot.reviews, count, threshold, rng) for _ in range(SPLITS)]
    judged, claimed, held = np.sum(splits, axis=0)
    return f"{held / claimed:.1%} (of {claimed / judged:.0%})"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    django.setup()
    from recsite.catalog.storage import snapshots

    catalogs = [snapshots.published(slug) for slug in sys.argv[1:]]
    rows = [[str(each), *(cell(snapshot, each) for snapshot in catalogs)] for each in THRESHOLDS]
    print_table(["Standard errors", *sys.argv[1:]], rows)
