"""`lcrm-plus` beside tuned rivals, blind, on a catalog that is already imported.

python -m tests.benchmarks.reviewer_accuracy SLUG --min-features N [--open-settings]

Rivals are tuned by hit ratio at 10, one option at a time until none helps, in a cross-validation
inside the training reviews of one fold of another seed. EFM needs `pip install cornac`.
"""

import argparse
import os
from functools import cache, partial
from importlib.util import find_spec
from itertools import product
from types import SimpleNamespace

import django
import numpy as np

from critiquing.evaluation import analyses, fitters, prepare, report
from critiquing.reviewers import METHODS, fit
from tests.benchmarks import reviewer_peers as peers

TUNING_SEED = 1000
K_AND_K = {name: analyses.STEPS[name] for name in ("neighbours", "classes")}
K_AND_K["neighbours"] += (3000,)
OPEN_SETTINGS = {
    "prior_scale": (0.03, 0.3, 1, 3),
    "floor": (0.001, 0.01, 0.1, 10),
    "noise": (0.5, 5, 100, 2000),
}


def hit10(experiment, fitter):
    return experiment.run({"": fitter}).means()[0].hit10


def tuned(inner, name, fitter, grid):
    score = cache(lambda **options: hit10(inner, partial(fitter, **options)))
    best, previous = {option: values[len(values) // 2] for option, values in grid.items()}, None
    while best != previous:
        previous = best
        for option, values in grid.items():
            tried = [best, *(best | {option: value} for value in values)]
            best = max(tried, key=lambda options: score(**options))
    print(f"{name}: {best}", flush=True)
    return partial(fitter, **best)


def rivals(inner):
    for name in analyses.affected("neighbours", METHODS):
        grid = {key: K_AND_K[key] for key in K_AND_K if key in METHODS[name].options.model_fields}
        yield f"{name}, tuned", tuned(inner, name, partial(fit, name), grid)
    grid = {"mentioned": (False, True), "strength": (0.01, 0.03, 0.1, 0.3), "others": (0, 0.5, 1)}
    yield "logistic", tuned(inner, "logistic", peers.logistic, grid)
    grid = {"epochs": (4, 8, 16), "penalty": (0.1, 0.5, 2)}
    yield "network", tuned(inner, "network", peers.network, grid)
    if find_spec("cornac"):
        grid = {"factors": (8, 40), "by_volume": (True, False), "alpha": (0.5, 0.85, 1)}
        yield "efm", tuned(inner, "efm", peers.efm, grid)
    else:
        print("EFM was not run: cornac is not installed")


def open_settings(inner):
    """What the paper leaves open, for LCRM* at its K and k."""
    for values in product(*OPEN_SETTINGS.values()):
        options = dict(zip(OPEN_SETTINGS, values, strict=True))
        print(f"{hit10(inner, partial(fit, 'lcrm', **options)):.3f}", options, flush=True)


def as_the_shop_asks(products, reviews):
    model = fit("lcrm-plus", products, reviews)
    return SimpleNamespace(scores=lambda queries: np.array([model.liking(q) for q in queries]))


def compare(outer, inner):
    methods = fitters(["lcrm-plus", "lcrm", "popular"]) | dict(rivals(inner))
    methods["lcrm-plus, as the shop asks it"] = as_the_shop_asks
    seen = fit("lcrm-plus", outer.products, outer.reviews)
    methods["lcrm-plus, shown the answers"] = lambda *_: seen
    rows = outer.run(methods).means()
    print(report.table([(None, row) for row in rows]))
    for row in rows[1:]:
        ratios = (f"{m} {getattr(rows[0], m) / getattr(row, m):.2f}" for m in report.METRICS)
        print(f"lcrm-plus / {row.method}: {', '.join(ratios)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slug")
    parser.add_argument("--min-features", type=int, default=1)
    parser.add_argument("--open-settings", action="store_true", help=open_settings.__doc__)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    from recsite.catalog.storage import snapshots

    snapshot = snapshots.published(options.slug)
    split = partial(prepare, min_features=options.min_features)
    training = split(snapshot.products, snapshot.reviews, seed=TUNING_SEED).training(0)
    inner = split(*training, seed=1)
    if options.open_settings:
        open_settings(inner)
    else:
        compare(split(snapshot.products, snapshot.reviews), inner)


if __name__ == "__main__":
    main()
