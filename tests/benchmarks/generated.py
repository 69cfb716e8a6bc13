"""Catalogs larger than any real one at hand. They are for timing, and say nothing of accuracy."""

import csv
import json
import os
import random
from collections import Counter
from itertools import cycle
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "fixtures/samples/cameras"
VARIED = ("price", "resolution", "zoom", "weight", "battery")
TAKEN = ("rating", "title", "text")


def sample_rows(name):
    with (SAMPLES / name).open() as file:
        return list(csv.DictReader(file))


def real_reviews():
    files = sorted(Path(os.environ["RECSITE_REAL_DATA"]).glob("cameras/*.json"))
    given = (review for path in files for review in json.loads(path.read_bytes())["Reviews"])
    return [
        {"rating": each["Overall"], "title": each["Title"], "text": text}
        for text, each in {each["Content"]: each for each in given if each["Content"]}.items()
    ]


def write_catalog(folder, products, reviews, drawn_from, numbered):
    """Sample cameras with other numbers. As in a real shop, a few have most of the reviews."""
    chance, samples = random.Random(0), sample_rows("products.csv")
    popularity = [chance.lognormvariate(0, 1.5) for _ in range(products)]
    counts = Counter(chance.choices(range(products), popularity, k=reviews))
    with (folder / "products.csv").open("w") as one, (folder / "reviews.csv").open("w") as other:
        product_table = csv.DictWriter(one, samples[0])
        review_table = csv.DictWriter(other, ["review id", "product", *TAKEN])
        product_table.writeheader()
        review_table.writeheader()
        for number in range(products):
            sample, key = samples[number % len(samples)], f"p{number}"
            varied = {
                name: round(float(sample[name].lstrip("$")) * chance.uniform(0.8, 1.25))
                for name in VARIED
            }
            name = f"{sample['brand']} Series X{number}"
            product_table.writerow(sample | varied | {"id": key, "name": name})
            for place, review in enumerate(chance.choices(drawn_from, k=counts[number])):
                own = {"review id": f"R{number}X{place}", "product": key}
                own[numbered] = f"{review[numbered]} Order {number}-{place}."
                review_table.writerow({name: review[name] for name in TAKEN} | own)


def write_tenfold(folder):
    """Ten times the real cameras, in products and in reviews, which are theirs."""
    write_catalog(folder, 1810, 164_530, real_reviews(), "text")


def write_large(folder):
    """Its reviews differ in their titles, and share texts, each of which is mined only once."""
    write_catalog(folder, 50_000, 1_000_000, sample_rows("reviews.csv"), "title")


def multiply_pilot(slug, people):
    """Copy a study's pilot participants, with all that they did, until there are so many."""
    from django.db import transaction

    from recsite.shop.models import Event, Step, Visit
    from recsite.studies.models import Answer, Participant, Study, Task, new_key

    def copy(model, rows, **changes):
        return model.objects.bulk_create(model(**row | {"id": None} | changes) for row in rows)

    cohort = Study.objects.get(slug=slug).cohort("pilot")
    originals = cycle(cohort.participants.filter(status="finished").values())
    with transaction.atomic():
        for number, row in zip(range(cohort.arrived + 1, people + 1), originals, strict=False):
            (person,) = copy(Participant, [row], number=number, key=new_key(), claim=None)
            copy(
                Answer,
                Answer.objects.filter(participant=row["id"]).values(),
                participant_id=person.pk,
            )
            for task in Task.objects.filter(participant=row["id"]).values():
                old = task["visit_id"]
                (visit,) = copy(Visit, Visit.objects.filter(pk=old).values(), key=new_key())
                copy(Task, [task], participant_id=person.pk, visit_id=visit.pk)
                for log in (Step, Event):
                    copy(log, log.objects.filter(visit=old).values(), visit_id=visit.pk, token=None)
        cohort.arrived = people
        cohort.save()
