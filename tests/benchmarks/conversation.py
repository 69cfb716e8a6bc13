"""How well pages follow the shopper, and the speed of `advance`, on catalogs already imported.

python -m tests.benchmarks.conversation SLUG... [--seed N]
"""

import argparse
import os
import time

import django
import numpy as np

from explain.conversation import advance
from explain.settings import PRESETS
from tests.benchmarks.harness import milliseconds, print_table
from tests.explain import measures
from tests.explain.generated import random_action, random_snapshot


def first_page_row(snapshot, settings, seed):
    turns = measures.first_turns(snapshot, settings, seed)
    among_the_best, distinct, commonest = measures.listening(snapshot.products, turns)
    shares = [*measures.directions(turns), measures.same_under_random(snapshot, settings, turns)]
    claims = measures.check_random_pages(snapshot, settings.rule)
    percentages = [f"{share:.0%}" for share in (among_the_best, commonest, *shares)]
    return [distinct, *percentages, claims]


def cheaper_row(snapshot, settings):
    from recsite.catalog.evidence import bullets

    listings = {
        key: " ".join([each.name, *bullets(snapshot, key)]) for key, each in snapshot.info.items()
    }
    kept = measures.kind_kept(snapshot, settings, measures.of_the_kind(snapshot.products, listings))
    return [
        f"{measures.distinct_cheaper_answers(snapshot, settings):.0%}",
        "{} of {}".format(*kept),
    ]


def speed_row(snapshot, settings):
    random, seconds = np.random.default_rng(0), []
    for turn in measures.first_turns(snapshot, settings, count=50):
        for _ in range(4):
            action = random_action(random, snapshot, settings, turn)
            began = time.process_time()
            turn = advance(snapshot, settings, turn, action)
            seconds.append(time.process_time() - began)
    return [milliseconds(seconds), milliseconds(seconds, 95)]


def compare(headers, catalogs, row):
    rows = [
        [slug, name, *row(snapshot, settings)]
        for slug, snapshot in catalogs.items()
        for name, settings in PRESETS.items()
    ]
    print_table(["Catalog", "Preset", *headers], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slugs", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    django.setup()
    from recsite.catalog.storage import snapshots

    catalogs = {slug: snapshots.published(slug) for slug in options.slugs}
    tops = ["Distinct tops", "Top in the best five", "Commonest top"]
    titles = ["Four new gains", "Better opinion", "Category of one"]
    compare(
        [*tops, *titles, "Same under random", "Claims, all true"],
        catalogs,
        lambda snapshot, settings: first_page_row(snapshot, settings, options.seed),
    )
    compare(["Distinct cheaper answers", "Kind kept"], catalogs, cheaper_row)
    catalogs["generated"] = random_snapshot(0, products=50_000, reviews_each=6)
    compare(["A turn, ms", "95th"], catalogs, speed_row)


if __name__ == "__main__":
    main()
