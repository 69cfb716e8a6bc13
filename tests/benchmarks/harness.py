"""What the benchmarks of the running site share."""

import os
import statistics
import time
from pathlib import Path

import django


def set_up_django():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()


def real_catalogs():
    """The options that import each real catalog."""
    data = Path(os.environ["RECSITE_REAL_DATA"]).resolve()
    laptops = [
        "--products",
        data / "laptops/products.csv",
        "--reviews",
        data / "laptops/reviews.csv",
    ]
    return {
        "cameras": ["--domain=cameras", "--products", data / "cameras"],
        "laptops": ["--domain=laptops", *laptops],
    }


def timed(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def milliseconds(seconds, percentile=50):
    return 1000 * statistics.quantiles(seconds, n=100, method="inclusive")[percentile - 1]


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
