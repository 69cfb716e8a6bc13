"""Draw counted mentions at random, half of each side, for someone to judge.

python -m tests.benchmarks.sides COUNT SEED SLUG...

The draw keeps to the half of the reviews that is not read in tuning, and to written opinions.
"""

import os
import random
import sys
import zlib

import django

from tests.explain.opinions import marks


def counted(slug, side):
    """Each review's deciding sentence on one side, once, with its product and feature."""
    from recsite.catalog import evidence
    from recsite.catalog.storage import snapshots

    snapshot, found = snapshots.published(slug), {}
    for card in snapshot.info.values():
        for key in snapshot.domain.keys:
            for review in evidence.counted(snapshot, card.id, key, side, per_page=10**6):
                text = "".join(part.text for part in review.parts)
                if is_kept_for_reporting(card.name, text) and not review.quotation.mark:
                    found[key, text] = card.name, key, review.quotation
    return list(found.values())


def is_kept_for_reporting(name, text):
    if " hotel " in name:
        return name.startswith(marks.REPORTED_CITY)
    return zlib.crc32(text.encode()) % 2 == 1


def main(count, seed, *slugs):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    rng, half = random.Random(int(seed)), int(count) // 2
    for side in ("for", "against"):
        for place, slug in enumerate(slugs):
            share = len(range(place, half, len(slugs)))
            for name, key, quote in rng.sample(counted(slug, side), share):
                print(f"{name[:30]} | {key} {side} | {quote.before}[{quote.marked}]{quote.after}")


if __name__ == "__main__":
    main(*sys.argv[1:])
