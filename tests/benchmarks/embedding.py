"""Times an action through the API beside a page's, and Insight over many visits, in CPU time.

python -m tests.benchmarks.embedding [--visits 100000] [--rounds 40]
"""

import argparse
import datetime
import random
import statistics
import time
from collections import defaultdict

from tests.benchmarks.harness import print_table, real_catalogs, set_up_django

NEEDS = ["", "birds", "for kids", "low light", "travel, light", "snorkeling", "good video"]


def cpu(action, *arguments, **options):
    began = time.process_time()
    result = action(*arguments, **options)
    return 1000 * (time.process_time() - began), result


def time_critiques(rounds):
    """The same start and the same critique, both ways by turns."""
    from django.test import Client

    from tests.recsite.embedding.owners import Caller
    from tests.recsite.shop.shopper import IN_PLACE, Shopper, through

    times, chance, browser, program = defaultdict(list), random.Random(0), Client(), Client()
    for _ in range(rounds):
        budget = chance.randint(150, 900)
        page = Shopper(through(browser)).start("cameras", max_price=budget)
        do = chance.choice(page.buttons("critique:"))
        ms, response = cpu(browser.post, *page.form(do), headers=IN_PLACE)
        assert response.status_code == 200
        times["A critique through a page"].append(ms)
        caller = Caller("cameras", preferences={"limits": [{"feature": "price", "high": budget}]})
        wish = dict(zip(("feature", "move"), do.split(":")[2:], strict=True))
        body = {"action": {"type": "critique", "product": caller.top, "wishes": [wish]}}
        ms, response = cpu(caller.send, "post", "/steps", body, client=program, Idempotency_Key="1")
        assert response.status_code == 201
        times["A critique through the API"].append(ms)
    return {name: statistics.median(each) for name, each in times.items()}


def shop(count):
    from tests.recsite.embedding.owners import Caller

    chance = random.Random(1)
    for _ in range(count):
        caller = Caller("cameras", text=f"{chance.choice(NEEDS)} under ${chance.randint(8, 90)}0")
        if quick := caller.step["page"]["quick"]:
            caller.act("critique", product=caller.top, wishes=[chance.choice(quick)["wish"]])
        if chance.random() < 0.5:
            chosen = caller.act("choose", product=chance.choice([*caller.step["products"]][:4]))
            if chance.random() < 0.5:
                caller.send("post", "/clicks", {"product": chosen["chosen"]})


def fill_a_year(catalog, count):
    """Opening Insight reads visits and summaries but no old steps, so only those two are copied."""
    from django.utils import timezone

    from recsite.insight import summaries
    from recsite.insight.models import Summary
    from recsite.shop.models import Visit, new_key

    now, model = timezone.now(), Visit.objects.values().first()
    whole = Summary.objects.order_by("-block")[1:3]
    real = [counts for summary in whole for counts in summary.counts.values()]
    Visit.objects.all().delete()
    ages = (datetime.timedelta(364 * (1 - number / count)) for number in range(count))
    copies = (Visit(**model | {"id": None, "key": new_key(), "created": now - age}) for age in ages)
    Visit.objects.bulk_create(copies, 5000)
    Summary.objects.bulk_create(
        Summary(
            catalog=catalog,
            block=block.number,
            fingerprint=block.fingerprint,
            counts={str(block.first.date()): real[block.number % len(real)]},
        )
        for block in summaries._blocks(catalog.pk)
    )


def time_insight(client, catalog, count):
    from recsite.shop.models import Visit

    today = datetime.date.today()
    year = {"first": today - datetime.timedelta(365), "last": today}
    page = "/console/catalogs/cameras/insight/"
    client.get(page, {"first": "2000-01-01", "last": "2000-01-01"})
    counting = cpu(client.get, f"{page[:-1]}.csv")[0]
    times = {"Counting one visit, once": counting / Visit.objects.count()}
    fill_a_year(catalog, count)
    shop(64)  # half a block, which each new visit has counted again
    client.get(f"{page[:-1]}.csv")
    for name, period in (("Insight, 30 days", {}), ("Insight, every visit", year)):
        runs = []
        for _ in range(3):
            shop(1)
            ms, response = cpu(client.get, page, period)
            assert "Still counting" not in response.text
            runs.append(ms)
        times[name] = statistics.median(runs)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    set_up_django()
    from django.conf import settings
    from django.core.management import call_command

    from recsite.accounts.models import User
    from recsite.catalog.models import Catalog
    from tests.recsite.embedding.owners import signed_in

    settings.ALLOWED_HOSTS.append("testserver")
    call_command("import_catalog", "cameras", *map(str, real_catalogs()["cameras"]))
    Catalog.objects.update(listed=True)
    times = time_critiques(options.rounds)
    shop(3 * 128 - 2 * options.rounds)
    operator = signed_in(User.objects.create_superuser("operator"))
    times |= time_insight(operator, Catalog.objects.get(slug="cameras"), options.visits)
    critique = times["A critique through a page"]
    rows = [[name, ms, f"{ms / critique:.2f}"] for name, ms in times.items()]
    print_table([f"With {options.visits:,} visits", "CPU, ms", "× critique"], rows)


if __name__ == "__main__":
    main()
