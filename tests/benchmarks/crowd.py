"""A crowd of study participants on the real cameras, on SQLite and on PostgreSQL, then with kills.

python -m tests.benchmarks.crowd [--participants N] [--seconds N] [--kills N] [--only DATABASE]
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


def measure(sites, options):
    from tests import crowd

    site, urls = sites[0], [site.url for site in sites]
    entrance = crowd.launch(site, "cameras", 2 * options.participants + 100)
    singles = crowd.arrive(urls, entrance, 20)
    for single in singles:
        for _ in range(ALONE_ACTIONS):
            single.act()
    alone = milliseconds([seconds for single in singles for seconds in single.seconds])

    people = crowd.arrive(urls, entrance, options.participants)
    crowd.act_during(people, PERIOD, lambda: time.sleep(options.seconds))
    seconds = [each for person in people for each in person.seconds]
    errors = dict(Counter(failure for person in people for failure in person.failures)) or 0
    slow = milliseconds(seconds, 95)
    row = [alone, len(seconds), errors, milliseconds(seconds), slow, slow / alone]
    row += crowd.audit(site, singles + people)[1:]

    def kill_at_random():
        chance = random.Random(0)
        for _ in range(options.kills):
            time.sleep(chance.uniform(0.2, 2))
            victim = chance.choice(sites)
            victim.kill()
            victim.start()

    victims = crowd.arrive(urls, entrance, 20)
    crowd.act_during(victims, 0.3, kill_at_random)
    cut_off = sum(person.retried for person in victims)
    _, lost, extra = crowd.audit(site, singles + people + victims)
    return row, [options.kills, sum(len(p.acknowledged) for p in victims), cut_off, lost, extra]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    set_up_django()
    crowds, kills = [], []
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
            crowded, killed = measure(sites, options)
            crowds.append([database, *crowded])
            kills.append([database, *killed])
    header = ["Alone, median ms", "Actions", "Errors", "Median ms", "95th, ms", "95th ÷ alone"]
    print_table(["Database", *header, "Lost", "Doubled"], crowds)
    print_table(["Database", "Kills", "Acknowledged", "Retried", "Lost", "Doubled"], kills)


if __name__ == "__main__":
    main()
