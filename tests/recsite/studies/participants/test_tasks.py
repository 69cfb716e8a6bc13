from datetime import timedelta

import pytest
from django.db.models import F

from recsite.shop import visits
from recsite.shop.models import Event, Step, Visit
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.models import Task
from recsite.studies.participants import participation
from recsite.studies.participants.views import switching
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.studies.helpers import Walker, exported, make_study, table

pytestmark = pytest.mark.usefixtures("catalog")


@pytest.mark.django_db(transaction=True)
def test_each_condition_has_its_instructions_and_a_practice_that_counts_for_nothing():
    make_catalog("toys")
    conditions = [
        {"name": name, "instructions": f"Read {name} first.", "settings": {"interface": interface}}
        for name, interface in (("A", "list"), ("B", "org"))
    ]
    practice = [{"catalog": "toys", "text": "Pick any."}]
    study = make_study(conditions=conditions, practice=practice, hypotheses=[], subjects="within")
    walker = Walker(study).until("practice")
    first, second = study.design.cell_name(walker.row.cell).split(", then ")
    assert f"Read {first} first." in walker.html and f"Read {second}" not in walker.html
    assert "Practice: Pick any." in "".join(walker.finish().pages)

    def searches(rows):
        fields = ("visit__settings__interface", "visit__snapshot__catalog__slug")
        return list(rows.order_by("position").values_list(*fields))

    assert searches(walker.row.practices) == [(i, "toys") for i, _ in searches(walker.row.tasks)]
    export = exported(study)
    assert [row["catalog"] for row in table(export, "tasks")] == ["cams", "cams"]
    assert len({row["visit"] for row in table(export, "steps")}) == 2
    assert [row["position"] for row in table(export, "practice")] == ["1", "2"]
    participation.withdraw(walker.row)
    assert not Visit.objects.exists()


def let_pass(seconds):
    for model in (Visit, Step, Event):
        model.objects.update(created=F("created") - timedelta(seconds=seconds))
    task = Task.objects.get()
    task.resumed = [(time - seconds, kind) for time, kind in task.resumed]
    task.save()


def report(kind, **fields):
    visits.report(Visit.objects.get(), [Event(kind=kind, step=1, **fields)])


def by_the_link(walker):
    let_pass(200)
    walker.client.get(walker.link)


def by_reopening_the_page(walker):
    let_pass(200)
    report("seen", product="c1")


def after_a_pause(walker):
    let_pass(40)
    walker.client.get(walker.link, headers={"referer": walker.page.path})
    let_pass(200)
    walker.client.get(f"{walker.link}?resume")


def after_hours_of_silence(walker):
    let_pass(7200)
    report("seen", product="c2")


def from_another_tab(walker):
    let_pass(900)
    report("away", detail={"ms": 900_000})


def from_reading(walker):
    let_pass(200)
    report("seen", product="c2")


@pytest.mark.parametrize(
    ("come_back", "seconds", "absent"),
    [
        (by_the_link, 60, 200),
        (by_reopening_the_page, 60, 200),
        (after_a_pause, 100, 200),
        (after_hours_of_silence, 60, 7200),
        (from_another_tab, 960, 0),
        (from_reading, 260, 0),
    ],
)
def test_time_with_the_page_closed_is_no_task_time(come_back, seconds, absent):
    study = make_study()
    walker = Walker(study).until("task")
    walker.send(do="start")
    let_pass(30)
    report("seen", product="c1")
    come_back(walker)
    let_pass(30)
    walker.send(do=walker.page.verbs("choose:")[0])
    effort = next(data_of(study.cohort("real"))).tasks[0].effort
    assert effort.seconds == pytest.approx(seconds, abs=15)
    assert effort.seconds_absent == pytest.approx(absent, abs=15)


def test_nobody_is_too_fast_for_the_time_that_their_return_took_off():
    study = make_study()
    walker = Walker(study).until("task")
    by_the_link(walker)
    walker.shop()
    (data,) = data_of(study.cohort("real"))
    assert data.tasks[0].effort.seconds < 20 and not data.excluded


def test_the_selection_outlasts_pages_searches_and_reviews(monkeypatch):
    monkeypatch.setattr(switching, "PER_PAGE", 5)
    walker = Walker(make_study()).until("switching")
    chosen = Step.objects.get(kind="choose").action["product"]
    row = next(row for row in walker.page.offers["product"] if f"c{row}" != chosen)
    walker.send(product=row, page="2")
    assert "Page 2 of 3" in walker.html and row not in walker.page.offers["product"]
    walker.send(search="belmar")
    walker.send(reviews="7")
    assert "Reviews of" in walker.html
    walker.open(walker.link)
    assert f'value="{row}" checked' in walker.html
    assert f"Model {row}</small>" in walker.html.partition('value="switch"')[2]
    walker.send(decision="switch")
    assert Task.objects.get().final == f"c{row}"
