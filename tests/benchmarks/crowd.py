"""Participants, API shoppers and an owner on the real cameras, on each database, then with kills.

python -m tests.benchmarks.crowd [--people N] [--seconds N] [--kills N] [--only DATABASE]
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.harness import milliseconds, print_table, real_catalogs, set_up_django
from tests.postgres import Postgres
from tests.sites import Site

PERIOD = 2
ALONE_ACTIONS = 12
HEADERS = [
    ["Alone, median ms", "Median ms", "95th, ms", "95th ÷ alone", "API, median ms", "API, 95th"],
    ["Steps", "Updates", "Reverts", "Errors", "Lost", "Doubled"],
    ["Kills", "Steps", "Updates", "Reverts", "Retried", "Lost", "Doubled"],
]


def measure(sites, options):
    from tests import crowd

    site, urls = sites[0], [site.url for site in sites]
    entrance = crowd.launch(site, "cameras", 2 * options.people + 100)
    singles = crowd.arrive(crowd.Participant, urls, entrance, 20)
    for single in singles:
        for _ in range(ALONE_ACTIONS):
            single.act()
    alone = milliseconds(seconds_of(singles))

    on_api = options.people // 5
    participants = crowd.arrive(crowd.Participant, urls, entrance, options.people - on_api)
    shoppers = crowd.arrive(crowd.ApiShopper, urls, "cameras", on_api)
    owner = crowd.Owner(sites, "cameras")
    people = [*participants, *shoppers, owner]
    for shopper in shoppers:
        shopper.seconds.clear()  # they arrived twenty at once

    def counts():
        steps = sum(len(person.acknowledged) for person in people)
        return [steps, len(owner.publications), owner.reverts, sum(p.retried for p in people)]

    def during(what_happens):
        """How many of each were acknowledged meanwhile, and how many were lost or doubled."""
        before = counts()
        crowd.act_during(people, PERIOD, what_happens)
        _, lost, extra = crowd.audit(site, "cameras", singles + people)
        return [now - then for now, then in zip(counts(), before, strict=True)], [lost, extra]

    def kill_at_random():
        chance = random.Random(0)
        for number in range(options.kills):
            if number % 2:  # or a worker would hardly live to finish an update
                crowd.await_changes(owner, 1)
            time.sleep(chance.uniform(0.2, 2 * PERIOD))
            victim = chance.choice(sites)
            victim.kill()
            victim.start()
        crowd.await_changes(owner, 1)

    done, audited = during(lambda: time.sleep(options.seconds))
    errors = dict(Counter(failure for person in people for failure in person.failures)) or 0
    pages, calls = seconds_of(participants), seconds_of(shoppers)
    times = [alone, milliseconds(pages), milliseconds(pages, 95), milliseconds(pages, 95) / alone]
    times += [milliseconds(calls), milliseconds(calls, 95)]
    done_in_kills, audited_after_kills = during(kill_at_random)
    crowded = [*done[:3], errors, *audited]
    return times, crowded, [options.kills, *done_in_kills, *audited_after_kills]


def seconds_of(people):
    return [seconds for person in people for seconds in person.seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    set_up_django()
    tables = [[] for _ in HEADERS]
    for database in [options.only] if options.only else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if database == "sqlite":
                sites, workers = [Site(folder)], 2
            else:
                url = stack.enter_context(Postgres()).url
                sites, workers = [Site(folder / name, DATABASE_URL=url) for name in "ab"], 1
            sites[0].run("import_catalog", "cameras", *real_catalogs()["cameras"])
            for site in sites:
                stack.enter_context(site.serving(f"--workers={workers}"))
            for table, row in zip(tables, measure(sites, options), strict=True):
                table.append([database, *row])
    for header, table in zip(HEADERS, tables, strict=True):
        print_table(["Database", *header], table)


if __name__ == "__main__":
    main()
