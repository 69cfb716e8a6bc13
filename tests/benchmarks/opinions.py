"""Both opinion engines side by side: accuracy on labelled sentences, speed, and scale.

RECSITE_REAL_DATA=... python -m tests.benchmarks.opinions [accuracy] [hotels] [speed] [scale]
"""

import json
import multiprocessing
import os
import resource
import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from critiquing.domain import load_domain
from explain.opinions import ENGINES, load_engine, mine_all
from explain.opinions.text import Plain, sentences
from tests.explain.opinions import labelled, marks, owners


class Cost(NamedTuple):
    wall: float
    cpu: float
    caller_megabytes: float
    worker_megabytes: float


def accuracy(data):
    folder = data / "opinions"
    laptops = [load_engine(name, load_domain("laptops")) for name in ENGINES]
    cameras = [load_engine(name, load_domain("cameras")) for name in ENGINES]
    for title, terms, engines in [
        ("SemEval-2014 laptops", labelled.semeval_terms(folder, "report"), laptops),
        ("Hu and Liu cameras", labelled.camera_terms(folder), cameras),
    ]:
        sided = [term for term in terms if term.sign]
        always = fmean(term.sign > 0 for term in sided)
        row(
            f"{title}, positive/negative ({len(sided)} terms; always positive: {always:.1%})",
            [f"{labelled.side_accuracy(engine, sided):.1%}" for engine in engines],
        )
        if len(sided) < len(terms):
            row(
                f"{title}, three classes ({len(terms)} terms)",
                [f"{labelled.class_accuracy(engine, terms):.1%}" for engine in engines],
            )
    pairs = labelled.semeval_pairs(folder, "report")
    short = [load_engine(name, owners.LAPTOPS) for name in ENGINES]
    for kind, engines in [("built-in", laptops), ("short", short)]:
        for title, signs in [("F1", (1, -1)), ("against alone", (-1,))]:
            scores = (labelled.pair_scores(engine, pairs, signs) for engine in engines)
            row(
                f"SemEval-2016 from raw text, {kind} domain, {title}",
                ["{:.3f} (P {:.2f}, R {:.2f})".format(*each) for each in scores],
            )


def hotels(data):
    reviews = marks.hotel_reviews(data / "hotels", "report")
    for kind, domain in [("built-in", load_domain("hotels")), ("short", owners.HOTELS)]:
        shares = (marks.against_marks(load_engine(name, domain), reviews) for name in ENGINES)
        row(
            f"{marks.REPORTED_CITY}, {kind} domain: against a high mark; low marks found",
            ["{:.1%}; {:.1%}".format(*each) for each in shares],
        )


def speed(data):
    texts = camera_reviews(data)
    warm, timed = texts[1::40], texts[::20]
    rates = []
    for name in ENGINES:
        engine = load_engine(name, load_domain("cameras"))
        engine.mine(warm)
        start = time.process_time()
        engine.mine(timed)
        rates.append(count_sentences(timed) / (time.process_time() - start))
    ratio = rates[0] / rates[1]
    row("Sentences per CPU second", [f"{rates[0]:,.0f} ({ratio:.1f} times)", f"{rates[1]:,.0f}"])
    one, two = (measure(data, 1, workers) for workers in (1, 2))
    row(
        f"All {len(texts):,} camera reviews, one core",
        [f"{one.wall:.1f} s ({one.cpu:.1f} CPU)", ""],
    )
    cost = f"{two.wall:.1f} s ({two.cpu:.1f} CPU): {one.wall / two.wall:.2f} times"
    row("The same on two cores, start-up included", [cost, ""])


def scale(data):
    for times in (1, 10):
        count, cost = len(camera_reviews(data)) * times, measure(data, times, 2)
        each = f"{1000 * cost.wall / count:.2f} ms a review ({1000 * cost.cpu / count:.2f} CPU)"
        memory = f"{cost.caller_megabytes:.0f} + 2 × {cost.worker_megabytes:.0f} MB"
        row(f"{count:,} reviews on two cores", [f"{each}, {memory}", ""])


def measure(data, times, workers):
    """Mine in a fresh process, so that its peak memory is this run's alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(mine_cameras, data, times, workers).result()


def mine_cameras(data, times, workers):
    texts = camera_reviews(data)
    stream = (f"{copy}. {text}" for copy in range(times) for text in texts)
    before = os.times()
    deque(mine_all(stream, "default", load_domain("cameras"), workers=workers), 0)
    *cpu, wall = (now - then for now, then in zip(os.times(), before, strict=True))
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return Cost(wall, sum(cpu), *(resource.getrusage(who).ru_maxrss / 1024 for who in whose))


def camera_reviews(data):
    listings = (json.loads(path.read_bytes()) for path in sorted(data.glob("cameras/*.json")))
    texts = (review["Content"] for listing in listings for review in listing["Reviews"])
    return list(dict.fromkeys(filter(None, texts)))


def count_sentences(texts):
    return sum(1 for text in texts for _ in sentences(Plain(text).text))


def row(title, cells):
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, hotels, speed, scale)}
    row("Measure", ENGINES)
    row("---", ["---"] * len(ENGINES))
    for name in sys.argv[1:] or parts:
        parts[name](Path(os.environ["RECSITE_REAL_DATA"]))
