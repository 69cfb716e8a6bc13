"""Titles, categories, the blend and the speed of `advance`, on catalogs that are already imported.

python -m tests.benchmarks.conversation SLUG...
"""

import argparse
import os
import time

import django
import numpy as np

from critiquing.ranking.order import favourites, final_scores, fit_to_lead
from critiquing.ranking.utility import worth
from critiquing.reviewers.importance import FULL_STARS
from explain.conversation import advance
from explain.settings import Settings
from explain.shoppers import NEAR_ENOUGH, Shopper
from explain.simulation import held_out
from explain.weights import on_feature_axis
from tests.benchmarks.harness import milliseconds, print_table
from tests.explain.generated import random_action, random_snapshot, snapshot_of
from tests.explain.measures import category_figures, check_random_pages, first_turns

RULES = ("default", "published")
BLENDS = (0, 0.005, 0.01, 0.02, 0.04, 0.08)
TUNING_SEED = 1


def category_rows(slug, snapshot):
    for rule in RULES:
        grouped, features, opinions = category_figures(snapshot, rule)
        claims = check_random_pages(snapshot, rule)
        yield [slug, rule, claims, float(grouped), f"{features:.2f}", f"{opinions:.0%}"]


def blend_row(slug, products, reviews):
    """Held-out buyers, with their true weights. None is a shopper of `simulate`'s default seed."""
    unseen = held_out(reviews, TUNING_SEED)
    snapshot = snapshot_of(products, reviews[~unseen])
    model = snapshot.recommender("lcrm-plus")
    spoke = (reviews.mentions > 0).sum(axis=1) >= 2
    buyers = reviews[unseen & ~held_out(reviews, 0) & spoke & (reviews.stars >= FULL_STARS)]
    leaders = fit_to_lead(products, np.ones(len(products), bool), with_reviews=True)
    outcomes = []
    for bought, weights in zip(buyers.product, model.importances(buyers), strict=True):
        shopper = Shopper(products, weights, "additive", [TUNING_SEED])
        favour = favourites(model, on_feature_axis(snapshot, shopper.start().preferences.weights))
        utility = worth(products) @ weights / weights.sum()
        scores = np.array([final_scores(products, utility, favour, blend) for blend in BLENDS])
        in_first_ten = (scores > scores[:, [bought]]).sum(axis=1) < 10
        content = shopper.regret[(scores * leaders).argmax(axis=1)] <= NEAR_ENOUGH
        outcomes.append([in_first_ten, content])
    return [slug, *(f"{hit:.3f}, {content:.0%}" for hit, content in np.mean(outcomes, axis=0).T)]


def speed_row(name, snapshot):
    row = [name, len(snapshot.products)]
    for settings in (Settings(rule=rule) for rule in RULES):
        random, seconds = np.random.default_rng(0), []
        for turn in first_turns(snapshot, settings, count=50):
            for _ in range(4):
                action = random_action(random, snapshot, settings, turn)
                began = time.process_time()
                turn = advance(snapshot, settings, turn, action)
                seconds.append(time.process_time() - began)
        row += [milliseconds(seconds), milliseconds(seconds, 95)]
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slugs", nargs="+")
    slugs = parser.parse_args().slugs
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    django.setup()
    from recsite.catalog.storage import snapshots

    loaded = {slug: snapshots.published(slug) for slug in slugs}
    catalogs = {slug: each.snapshot for slug, each in loaded.items()}
    print_table(
        ["Catalog", "Rule", "Claims, all true", "In categories", "Title length", "Opinion"],
        [row for each in catalogs.items() for row in category_rows(*each)],
    )
    print_table(
        ["Blend", *map(str, BLENDS)],
        [blend_row(slug, each.products, each.reviews) for slug, each in loaded.items()],
    )
    catalogs["generated"] = random_snapshot(0, products=50_000, reviews_each=6)
    print_table(
        ["Catalog", "Products", "Default, ms", "95th", "Published, ms", "95th"],
        [speed_row(*each) for each in catalogs.items()],
    )


if __name__ == "__main__":
    main()
