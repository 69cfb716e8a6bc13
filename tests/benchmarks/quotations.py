"""Draw quotations at random from those that product pages show, for someone to judge.

python -m tests.benchmarks.quotations SLUG [COUNT] [SEED]
"""

import os
import random
import sys

import django


def shown(slug):
    """Each distinct quotation on a published catalog's pages, with its product and feature."""
    from recsite.catalog import evidence
    from recsite.catalog.storage import snapshots

    snapshot = snapshots.published(slug)
    found = {
        (key, quote): card.name
        for card in snapshot.info.values()
        for key, quotes in evidence.quotations(snapshot, card.id, snapshot.domain.keys).items()
        for quote in quotes
    }
    return [(name, key, quote) for (key, quote), name in found.items()]


def describe(name, key, quote):
    sign = "+" if quote.positive else "-"
    return f"{name[:30]} | {key} {sign} | {quote.before}[{quote.marked}]{quote.after}"


def main(slug, count=50, seed=0):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    for drawn in random.Random(int(seed)).sample(shown(slug), int(count)):
        print(describe(*drawn))


if __name__ == "__main__":
    main(*sys.argv[1:])
