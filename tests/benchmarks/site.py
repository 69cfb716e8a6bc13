"""Times every page, endpoint and command, at the usual size, at ten times that, and at the limit.

python -m tests.benchmarks.site [--keep FOLDER] [--sizes usual tenfold large] [--only pages]

The usual size is the real cameras, with a study of 100 participants. Setting up takes a quarter of
an hour, which `--keep` saves the next time. Each run works on a copy.
"""

import argparse
import csv
import io
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import psutil

from critiquing.domain import load_domain
from explain.opinions import load_engine
from tests.benchmarks import generated, tours
from tests.benchmarks.harness import print_table, real_catalogs, set_up_django, timed
from tests.recsite.shop.shopper import Shopper
from tests.sites import Site

SLUGS = {"usual": "cameras", "tenfold": "tenfold", "large": "large"}  # of a catalog and its study
PARTICIPANTS = {"cameras": 100, "tenfold": 1000, "large": 10}
WRITERS = {"tenfold": generated.write_tenfold, "large": generated.write_large}
BARE_DJANGO = "import django, django.conf; django.conf.settings.configure(); django.setup()"
PASSWORD = "benchmark-3"


def set_up(site, slug):
    """A kept catalog is mined again if the engine has changed, so that no timed update is."""
    done = site.data_dir / f"has-{slug}"
    fingerprint = load_engine("default", load_domain("cameras")).fingerprint
    if not done.exists():
        import_with_study(site, slug)
    elif done.read_text() != fingerprint and slug != "large":
        site.run("mine_catalog", slug)
    done.write_text(fingerprint)


def import_with_study(site, slug):
    if slug in WRITERS:
        (site.data_dir / slug).mkdir(exist_ok=True)
        WRITERS[slug](site.data_dir / slug)
    cpu = cpu_seconds(site.run, "import_catalog", slug, *files_of(site.data_dir, slug))
    print(f"The first import of {slug}, with mining, takes {cpu:.0f} CPU seconds.\n")
    launch = ["--slug", slug, "--catalog", slug, "--launch", "--contact=The lab"]
    site.run("create_study", "senti-org", *launch)
    site.run("pilot_study", slug, "--participants=10")
    multiply = f"from {generated.__name__} import *; multiply_pilot({slug!r}, {PARTICIPANTS[slug]})"
    site.run("shell", "--command", multiply)


def files_of(kept, slug):
    written = [f"--{role}={kept / slug / role}.csv" for role in ("products", "reviews")]
    return ["--domain=cameras", *written] if slug in WRITERS else real_catalogs()[slug]


def cpu_seconds(action, *arguments):
    """Of the processes that it starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    action(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def time_shopping(site, slug, rounds):
    from tests.crowd import launch, take_part

    costs, chance, entrance = defaultdict(list), random.Random(1), launch(site, slug, 200)
    for _ in range(rounds):
        tours.shop(tours.Stopwatch(site.url, costs), slug, chance)
        tours.call(tours.Stopwatch(site.url, costs), slug, chance)
        list(take_part(Shopper(tours.Stopwatch(site.url, costs)), entrance, chance))
    return costs


def page_cell(costs):
    if not costs:
        return ""
    wall, cpu, queries = map(statistics.median_low, zip(*costs, strict=True))
    slowest = max(each.cpu for each in costs)
    return f"{1000 * wall:.1f} / {1000 * cpu:.1f} / {1000 * slowest:.0f} / {queries}"


def report_pages(site, slugs, rounds):
    """One web worker meets the catalogs from the smallest up."""
    found, held = {}, []
    with site.serving("--workers=1", "--settings=tests.benchmarks.floor_settings"):
        family = psutil.Process(site.process.pid).children()
        web = max(family, key=lambda each: each.memory_info().rss)
        held.append(f"{web.memory_info().rss >> 20} MB at the start")
        for slug in slugs:
            found[slug] = time_shopping(site, slug, rounds)
            held.append(f"{web.memory_info().rss >> 20} MB after shopping in {slug}")
        # Last, since these pages give the worker work.
        operator = Shopper(tours.Stopwatch(site.url, defaultdict(list)))
        operator.open(site.json("invite")["path"])
        operator.press("", username="operator", password1=PASSWORD, password2=PASSWORD)
        for slug in slugs:
            operator.send.costs = found[slug]
            for _ in range(3):
                tours.administer(operator, slug, f"/console/studies/{slug}/", random.Random(1))
    names = sorted({name for costs in found.values() for name in costs})
    print("Median ms / median CPU ms / most CPU ms, which is often the first / median queries\n")
    print_table(
        ["Request", *slugs], [[name, *(page_cell(found[s][name]) for s in slugs)] for name in names]
    )
    print(f"The web worker holds {', '.join(held)}.\n")


def time_commands(site, kept, slug):
    scratch = site.data_dir
    with (prices := scratch / "prices.csv").open("w") as file:
        products = csv.DictReader(io.StringIO(site.run("export_catalog", slug).stdout))
        rows = [(each["id"], float(each["price"]) + 1) for each in products if each["price"]]
        csv.writer(file).writerows([("id", "price"), *rows])
    files, out = files_of(kept, slug), scratch / f"{slug}.zip"
    commands = {
        "recommend": ["recommend", slug, "--max", "price=300"],
        "recommend --ask": ["recommend", slug, "--ask", "for birds, sturdy, under 300"],
        "ask": ["ask", slug, "low light"],
        "export_catalog": ["export_catalog", slug],
        "export_evidence": ["export_evidence", slug],
        "discover_features": ["discover_features", slug],
        "evaluate, lcrm-plus": ["evaluate", slug, "--method=lcrm-plus"],
        "evaluate, shop, 7 features": ["evaluate", slug, "--method=shop", "--min-features=7"],
        "evaluate, shop, words": ["evaluate", slug, "--method=shop", "--protocol=words"],
        "simulate, 20 shoppers": ["simulate", slug, "--shoppers=20"],
        "export_logs": ["export_logs", "--study", slug, "--include-pilot", "--out", out],
        "pilot_study, 10 more": ["pilot_study", slug, "--participants=10"],
        "import_catalog, the same files": ["import_catalog", slug, *files],
        "import_catalog, new prices": ["import_catalog", slug, "--products", prices, "--yes"],
        "revert_catalog": ["revert_catalog", slug],
        "import_catalog --no-mining": ["import_catalog", f"new-{slug}", *files, "--no-mining"],
    }
    return {name: cpu_seconds(site.run, *command) for name, command in commands.items()}


def report_commands(site, kept, slugs):
    helping = min(timed(site.run, "--help") for _ in range(3))
    bare = min(timed(subprocess.run, [sys.executable, "-c", BARE_DJANGO]) for _ in range(3))
    print(f"--help takes {helping:.2f} s, and Django's import and setup {bare:.2f} s.\n")
    found = [time_commands(site, kept, slug) for slug in slugs]
    rows = [[name, *(each[name] for each in found)] for name in found[0]]
    print_table(["Command, CPU seconds", *slugs], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SLUGS, default=list(SLUGS))
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--only", choices=["pages", "commands"])
    parser.add_argument("--keep", type=Path, help="Keep what is set up here, for next time.")
    options = parser.parse_args()
    set_up_django()
    slugs = [SLUGS[size] for size in options.sizes]
    with tempfile.TemporaryDirectory() as scratch:
        kept = Site((options.keep or Path(scratch, "kept")).resolve())
        for slug in slugs:
            set_up(kept, slug)
        site = Site(Path(scratch, "site"))
        for file in kept.data_dir.glob("recsite.sqlite3*"):
            shutil.copy(file, site.data_dir)
        if options.only != "commands":
            report_pages(site, slugs, options.rounds)
        if options.only != "pages" and (smaller := [slug for slug in slugs if slug != "large"]):
            report_commands(site, kept.data_dir, smaller)


if __name__ == "__main__":
    main()
