"""Times every page, action and command beside the floor, on real and on very large catalogs.

python -m tests.benchmarks.site [--catalogs cameras large] [--rounds N] [--keep FOLDER]
"""

import argparse
import csv
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import psutil
from django.urls import resolve

from tests.benchmarks.harness import milliseconds, print_table, real_catalogs, set_up_django, timed
from tests.recsite.shop.shopper import Connection, Shopper
from tests.sites import Site

SAMPLES = Path(__file__).parents[2] / "fixtures/samples/cameras"
FLOOR, CRITIQUE = "floor", "shop: action critique"
LAPTOP_PRICE_SCALE = 100  # they are in rupees
BARE_DJANGO = "import django, django.conf; django.conf.settings.configure(); django.setup()"


def write_large_catalog(folder, products=50_000, reviews=1_000_000):
    """Each product is a sample camera with other numbers, and draws on that camera's reviews."""
    chance, texts = random.Random(0), defaultdict(list)
    with (SAMPLES / "products.csv").open() as one, (SAMPLES / "reviews.csv").open() as other:
        samples = list(csv.DictReader(one))
        for review in csv.DictReader(other):
            texts[review["product"]].append(review)
    with (folder / "products.csv").open("w") as one, (folder / "reviews.csv").open("w") as other:
        product_table = csv.DictWriter(one, samples[0])
        review_table = csv.DictWriter(other, ["review id", *review])
        product_table.writeheader()
        review_table.writeheader()
        for number in range(products):
            sample, key = samples[number % len(samples)], f"p{number}"
            varied = {
                name: round(float(sample[name].lstrip("$")) * chance.uniform(0.8, 1.25))
                for name in ("price", "resolution", "zoom", "weight", "battery")
            }
            name = f"{sample['brand']} Series X{number}"
            product_table.writerow(sample | varied | {"id": key, "name": name})
            for place, review in enumerate(
                chance.choices(texts[sample["id"]], k=reviews // products)
            ):
                text = f"{review['text']} Order {number}-{place}."
                review_table.writerow(
                    review | {"review id": f"R{number}X{place}", "product": key, "text": text}
                )
    files = ["--products", folder / "products.csv", "--reviews", folder / "reviews.csv"]
    return ["--domain=cameras", *files]


class Stopwatch(Connection):
    """Files each request's time under its route, and takes the floor's now and then."""

    def __init__(self, url, seconds):
        super().__init__(url)
        self.seconds = seconds

    def __call__(self, method, path, body, headers):
        answers = []
        seconds = timed(
            lambda: answers.append(Connection.__call__(self, method, path, body, headers))
        )
        assert answers[0][0] < 400, (path, answers[0])
        route = resolve(path.split("?")[0].split("#")[0])
        verb = re.search(r"(?:^|&)do=([a-z]+)", body)
        name = f"action {verb[1]}" if verb else route.url_name + " (post)" * (method == "POST")
        self.seconds[f"{route.app_name}: {name}"].append(seconds)
        self.seconds[FLOOR].append(timed(Connection.__call__, self, "POST", "/floor", "", {}))
        return answers[0]


def open_one_of_each(shopper, pages, prefix, chance, skip=()):
    """Follow links from these pages until every route that they lead to has been opened once."""
    seen, pages = set(skip), list(pages)
    while pages:
        links = [link for link in pages.pop().links if link.startswith(prefix)]
        for link in chance.sample(links, len(links)):
            route = resolve(link.split("?")[0].split("#")[0]).view_name
            if route not in seen:
                seen.add(route)
                pages.append(shopper.open(link))


def shop(shopper, slug, chance):
    shopper.open("/")
    shopper.open("/privacy/")
    shopper.open(f"/shop/{slug}/?q={chance.choice(['canon', 'series+x12'])}")
    budget = chance.randint(200, 900) * (LAPTOP_PRICE_SCALE if slug == "laptops" else 1)
    page = shopper.start(slug, max_price=budget, weight_screen=chance.randint(1, 5))
    for move in ("critique:", "save:", "category:", "dismiss:", "critique:", "relax:", "critique:"):
        if buttons := page.buttons(move):
            page = shopper.press(chance.choice(buttons))
    open_one_of_each(shopper, [page], "/visit/", chance)
    shopper.open(page.path)
    shopper.post(*page.form(page.buttons("choose:")[0]))


def time_pages(site, slug, study, rounds):
    from tests.crowd import take_part

    seconds, chance = defaultdict(list), random.Random(1)
    researcher = Shopper(Stopwatch(site.url, defaultdict(list)))
    if not (site.data_dir / "has-account").exists():
        researcher.open(site.json("invite")["path"])
        researcher.press("", username="operator", password1="benchmark-3", password2="benchmark-3")
        (site.data_dir / "has-account").touch()
    researcher.open("/console/sign-in/")
    researcher.press("", username="operator", password="benchmark-3")
    researcher.send.seconds = seconds
    for _ in range(rounds):
        shop(Shopper(Stopwatch(site.url, seconds), in_place=True), slug, chance)
        list(take_part(Shopper(Stopwatch(site.url, seconds)), study["path"], chance))
    for _ in range(3):
        homes = ["/console/", f"/console/catalogs/{slug}/", study["console_path"]]
        pages = [researcher.open(path) for path in homes]
        known = ["catalog:overview", "studies:overview"]
        open_one_of_each(researcher, pages, "/console/", chance, skip=known)
    floor, critique = (milliseconds(seconds[name]) for name in (FLOOR, CRITIQUE))
    medians = {name: milliseconds(times * 2) for name, times in sorted(seconds.items())}
    print_table(
        [f"Request, on {slug}", "Median, ms", "× floor", "× critique"],
        [[name, ms, ms / floor, f"{ms / critique:.2f}"] for name, ms in medians.items()],
    )


def time_commands(site, slug, study, scratch):
    lines = scratch / "lines.txt"
    lines.write_text("The zoom is great, but the battery dies in an hour.\n" * 100)
    commands = [
        ["recommend", slug, "--max", "price=300"],
        ["export_catalog", slug],
        ["opinions", "--domain=cameras", lines],
        ["pilot_study", study["slug"], "--participants=10"],
        ["export_logs", "--out", scratch / f"{slug}.zip"],
        ["backup", scratch / f"{slug}.backup"],
        ["restore", scratch / f"{slug}.backup"],
        ["prune"],
    ]
    if slug != "large":
        commands += [["discover_features", slug], ["evaluate", slug], ["simulate", slug]]
    rows = [[command[0], timed(site.run, *command)] for command in commands]
    print_table([f"Command, on {slug}", "Seconds"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogs", nargs="+", default=["cameras", "laptops", "large"])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--no-commands", action="store_true")
    parser.add_argument("--keep", type=Path, help="Keep the imported catalogs here for next time.")
    options = parser.parse_args()
    set_up_django()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        site = Site(options.keep or scratch / "site")
        helping = min(timed(site.run, "--help") for _ in range(5))
        bare = min(timed(subprocess.run, [sys.executable, "-c", BARE_DJANGO]) for _ in range(5))
        print(f"--help takes {helping:.2f} s, and Django's import and setup {bare:.2f} s.\n")
        for slug in options.catalogs:
            if not (imported := site.data_dir / f"has-{slug}").exists():
                files = real_catalogs().get(slug) or write_large_catalog(scratch)
                print(
                    f"{slug} imports in {timed(site.run, 'import_catalog', slug, *files):.1f} s.\n"
                )
                imported.touch()
            launch = ["--launch", "--contact=The lab", "--catalog", slug]
            study = site.json("create_study", "senti-org", *launch)
            with site.serving("--workers=1", "--settings=tests.benchmarks.floor_settings"):
                time_pages(site, slug, study, options.rounds)
                workers = psutil.Process(site.process.pid).children()
                held = max(worker.memory_info().rss for worker in workers)
                print(f"The largest worker holds {held >> 20} MB.\n")
            if not options.no_commands:
                time_commands(site, slug, study, scratch)


if __name__ == "__main__":
    main()
