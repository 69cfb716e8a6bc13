"""A large import and its updates, beside Python's own time to parse the file and insert its rows.

python -m tests.benchmarks.catalog_import [--products N] [--reviews N] [--sentences N N] [--mine]
"""

import argparse
import csv
import datetime
import os
import random
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.recsite.catalog.kettles import REMARKS, write_csv
from tests.sites import Site


def write_files(folder, products, reviews, sentences_each=(3, 10)):
    rng = random.Random(0)
    with (folder / "products.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "name", "brand", "price", "resolution", "zoom", "screen", "weight"])
        for number in range(products):
            brand = rng.choice(["Arvo", "Belmar", "Corvid"])
            values = [rng.randint(80, 900), rng.randint(8, 30), rng.randint(3, 40), 3.0]
            table.writerow([f"p{number}", f"{brand} X{number} camera", brand, *values, 300])
    sentences = [f"I must say: {sentence}" for pair in REMARKS for sentence in pair]
    days = [str(datetime.date(2020, 1, 1) + datetime.timedelta(day)) for day in range(1500)]
    with (folder / "reviews.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["product_id", "rating", "title", "text", "date"])
        for number in range(reviews):
            text = " ".join(
                [f"My order was {number}.", *rng.sample(sentences, rng.randint(*sentences_each))]
            )
            product = int(products * rng.random() ** 2)
            table.writerow([f"p{product}", rng.randint(1, 5), "My camera", text, rng.choice(days)])


def floor(folder):
    """Seconds on the clock and of CPU for `csv.reader` into one `executemany`, with no index."""
    (path := folder / "floor.sqlite3").unlink(missing_ok=True)
    began, cpu = time.perf_counter(), time.process_time()
    with (folder / "reviews.csv").open(newline="") as file, closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE review (product, rating, title, text, date)")
        db.executemany("INSERT INTO review VALUES (?, ?, ?, ?, ?)", csv.reader(file))
        db.commit()
    return time.perf_counter() - began, time.process_time() - cpu


def write_prices(folder):
    with (folder / "products.csv").open(newline="") as file:
        rows = [[row["id"], int(row["price"]) + 5] for row in csv.DictReader(file)]
    return write_csv(folder / "prices.csv", ["id", "price"], rows)


def timed_import(site, arguments):
    """Seconds on the clock and of CPU, peak megabytes, and another writer's longest wait."""
    command = [*site.program, "import_catalog", "large", "--domain=cameras", *arguments]
    began, longest = time.perf_counter(), 0.0
    process = subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(site.data_dir / "recsite.sqlite3", timeout=60)) as shopper:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            asked = time.perf_counter()
            shopper.execute("BEGIN IMMEDIATE")
            longest = max(longest, time.perf_counter() - asked)
            shopper.rollback()
            time.sleep(0.05)
    _, status, usage = ended
    assert status == 0
    cpu = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - began, cpu, usage.ru_maxrss / 1024, longest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--sentences", type=int, nargs=2, default=(3, 10), help="Least and most.")
    parser.add_argument("--mine", action="store_true", help="Mine the reviews too.")
    parser.add_argument("--keep", type=Path, help="Keep the generated files here for next time.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not (folder / "reviews.csv").exists():
            folder.mkdir(exist_ok=True)
            write_files(folder, options.products, options.reviews, options.sentences)
        site = Site(Path(scratch, "data"))
        site.run("work", "--once")
        least, least_cpu = floor(folder)
        print("| Run | Seconds | CPU seconds | Peak MB | Another writer's longest wait |")
        print("|---|---|---|---|---|")
        print(f"| Parse and insert (the floor) | {least:.1f} | {least_cpu:.1f} | | |")
        files = ["--products", folder / "products.csv", "--reviews", folder / "reviews.csv"]
        runs = {"Import": files, "The same files again": files}
        runs["A new price for every product"] = ["--products", write_prices(folder)]
        for name, arguments in runs.items():
            mining = [] if options.mine else ["--no-mining"]
            seconds, cpu, peak, wait = timed_import(site, [*arguments, *mining])
            times = f"{seconds:.1f} ({seconds / least:.1f}x) | {cpu:.1f} ({cpu / least_cpu:.1f}x)"
            print(f"| {name} | {times} | {peak:.0f} | {1000 * wait:.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
