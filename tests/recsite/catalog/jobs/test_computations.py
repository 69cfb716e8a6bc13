"""The worker's computations, with a catalog's evaluation as the example."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from critiquing.evaluation import quick_table
from recsite.accounts.models import User
from recsite.catalog.console import health
from recsite.catalog.jobs import computations, orders, worker
from recsite.catalog.models import INDEX_ROLE, Catalog, Dataset, Evaluation, File, Job, Worker
from recsite.catalog.storage import cleanup, snapshots
from tests.recsite.catalog.catalogs import make_catalog

PAGE = reverse("catalog:evaluation", args=["cams"])
NO_WORKER = "No background worker is running"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def ordered(db, client):
    client.force_login(User.objects.create_superuser("operator"))
    make_catalog("cams")
    return client.get(PAGE)


@pytest.fixture
def steps(monkeypatch):
    """The methods that have been evaluated, at no cost."""
    taken = []
    monkeypatch.setattr(health, "evaluate", lambda _, method: taken.append(method))
    return taken


def test_the_request_computes_nothing_and_the_worker_keeps_the_same_figures(client, ordered):
    assert "0 of 4 methods" in ordered.text and NO_WORKER in ordered.text
    assert 'http-equiv="refresh"' in ordered.text
    Worker.objects.create(pk=(me := uuid4()), seen=timezone.now())
    assert computations.advance_next(me)
    text = client.get(PAGE).text
    assert "1 of 4 methods" in text and NO_WORKER not in text
    worker.work(once=True)
    page, snapshot = client.get(PAGE), snapshots.published("cams")
    whole = quick_table(snapshot.products, snapshot.reviews)
    assert [row["hit10"] for row in page.context["rows"]] == [row.hit10 for row in whole] != []
    assert "http-equiv" not in page.text and "every 1s" not in page.text


def test_it_stays_stopped_until_it_is_resumed_and_repeats_no_step(client, steps):
    computations.advance_next(uuid4())
    assert "Carry on" in client.post(PAGE, {"do": "stop"}, follow=True).text
    worker.work(once=True)
    assert len(steps) == 1
    client.post(PAGE, {"do": "resume"})
    worker.work(once=True)
    assert steps == ["lcrm-plus", "lcrm", "popular", "random"]


def test_a_step_passes_to_another_worker_only_once_its_own_is_silent(steps):
    first = Worker.objects.create(pk=uuid4(), seen=timezone.now())
    Evaluation.objects.update(worker=first.pk)
    worker.work(once=True)
    assert not steps
    Worker.objects.update(seen=timezone.now() - timedelta(minutes=1))
    worker.work(once=True)
    assert len(steps) == 4 and not Worker.objects.exists()


def test_a_step_that_kills_every_worker_is_given_up(client, monkeypatch):
    def die(*_):
        raise Killed

    monkeypatch.setattr(health, "evaluate", die)
    for _ in range(computations.MOST_ATTEMPTS):
        with pytest.raises(Killed):
            worker.work(once=True)
    worker.work(once=True)
    text = client.get(PAGE).text
    assert "out of memory" in text and "Try again" in text


def test_a_fault_is_logged_and_not_shown(client, monkeypatch, caplog):
    monkeypatch.setattr(health, "evaluate", lambda *_: 1 / 0)
    worker.work(once=True)
    assert "Its log has the details" in client.get(PAGE).text and "ZeroDivision" in caplog.text


def test_updates_and_chores_wait_for_one_step_at_most(monkeypatch):
    seen = []

    def step(*_):
        seen.append(f"step with {Job.objects.count()} waiting")
        if len(seen) == 1:
            orders.refresh(Catalog.objects.get(), mine=False)

    def chore(**_):
        seen.append("chore")

    monkeypatch.setattr(health, "evaluate", step)
    worker.idle.connect(chore)
    worker.work(once=True)
    worker.idle.disconnect(chore)
    assert seen[:4] == ["step with 0 waiting", "chore"] * 2


def test_it_goes_with_its_catalog():
    cleanup.withdraw(Catalog.objects.get())
    worker.work(once=True)
    assert not Evaluation.objects.exists() and not Dataset.objects.exists()


def test_an_index_that_was_not_published_is_made_before_a_shopper_needs_it(steps):
    made = File.objects.filter(role__in=[INDEX_ROLE, "themes"])
    assert made.delete()[0]
    worker.work(once=True)
    assert made.count() == 2
