import io
import random
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from recsite.accounts.models import User
from recsite.catalog.jobs import orders
from recsite.catalog.models import Catalog, Chunk, File, Job, StoredSnapshot
from recsite.catalog.publishing import history
from recsite.ops.housekeeping import pruning
from recsite.ops.housekeeping.usage import usage
from recsite.shop.models import Event, Step, Visit
from recsite.studies import lifecycle
from recsite.studies.design.schema import ready_made
from tests.crowd import take_part
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.shop.shopper import Shopper, through

pytestmark = pytest.mark.django_db(transaction=True)


def ago(days):
    return timezone.now() - timedelta(days)


def shop():
    shopper = Shopper(through(Client()))
    shopper.start("cams")
    return shopper, Visit.objects.latest("pk")


def launch():
    design = ready_made()["senti-org"].on_catalog("cams").revised(contact="The lab")
    study = lifecycle.create(design, "study", None)
    lifecycle.launch(study, None, study.digest)
    return study.cohort("real").get_absolute_url()


def upload(catalog, size=10):
    return orders.upload(catalog, {"products": orders.Sent("p.csv", io.BytesIO(bytes(size)))})


def test_only_idle_ordinary_visits_and_their_snapshots_go(monkeypatch, settings):
    monkeypatch.setattr("recsite.catalog.models.HISTORY", 0)
    studied = make_catalog(products=5).published
    list(take_part(Shopper(through(Client())), launch(), random.Random(0)))
    in_study = Visit.objects.get()
    study_steps = list(in_study.steps.values_list("pk", flat=True))
    make_catalog(products=6)
    shop()
    make_catalog(products=7)
    returning, revisited = shop()
    make_catalog(products=8)
    for model in (Visit, Step, Event):
        model.objects.update(created=ago(4000))
    returning.press(returning.page.buttons("save:")[0])

    call_command("prune")
    call_command("work", "--once")
    assert (Visit.objects.count(), StoredSnapshot.objects.count()) == (3, 4)

    settings.RETENTION_DAYS = 365
    call_command("work", "--once")
    assert set(Visit.objects.all()) == {in_study, revisited}
    assert list(in_study.steps.values_list("pk", flat=True)) == study_steps
    assert set(StoredSnapshot.objects.all()) == {
        studied,
        revisited.snapshot,
        Catalog.objects.get().published,
    }
    assert returning.open(f"{returning.page.path}product/0/reviews/").status == 200
    assert "left for 365 days" in returning.open("/privacy/").text


def test_the_last_ten_publications_stay_and_those_that_a_study_holds():
    catalog = make_catalog(products=5)
    launch()
    for number in range(13):
        history.redescribe(catalog.pk, source=f"{number}")
    assert pruning.prune(None)["snapshots"] == 2
    kept = StoredSnapshot.objects.order_by("published_at").values_list("source", flat=True)
    assert list(kept) == [catalog.source, *map(str, range(2, 13))]


@pytest.mark.parametrize(
    ("days", "state", "stays"), [(29, "draft", True), (31, "queued", True), (31, "failed", False)]
)
def test_an_abandoned_upload_goes(days, state, stays, settings):
    job = upload(make_catalog(products=5))
    Job.objects.update(state=state)
    File.objects.update(created=ago(days))
    (left_by_a_kill := settings.DATA_DIR / f"upload-{job.pk}-{state}").mkdir()
    pruning.prune(None)
    waiting = Chunk.objects.filter(file__dataset=None)
    assert [Job.objects.exists(), waiting.exists(), left_by_a_kill.exists()] == [stays] * 3


def test_a_catalog_that_was_never_published_keeps_its_features(client):
    owner = User.objects.create_user("owner")
    catalog = Catalog.objects.create(slug="new", owner=owner)
    Job.objects.create(catalog=catalog, kind="cameras", domain=make_catalog().published.domain)
    upload(catalog)
    File.objects.update(created=ago(31))
    assert pruning.prune(None)["uploads"] == 1
    assert Job.objects.get().domain and not File.objects.filter(dataset=None).exists()
    client.force_login(owner)
    assert "Upload them again" in client.get("/console/catalogs/new/", follow=True).text
    assert 'type="file"' in client.get("/console/catalogs/new/update/").text


def test_only_expired_sessions_go():
    for key, expires in (("old", ago(1)), ("live", ago(-1))):
        Session.objects.create(session_key=key, expire_date=expires)
    pruning.prune(None)
    assert Session.objects.get().pk == "live"


def test_the_operator_sees_what_takes_the_space(client):
    upload(make_catalog(), 3_000_000)
    list(take_part(Shopper(through(Client())), launch(), random.Random(0)))
    shop()
    parts = {part.name: part for part in usage().parts}
    assert next(iter(parts.values())) == ("Uploads", "Not published yet", 3_000_000)
    assert parts["study"].detail == "Study, 1 participant"
    assert parts["study"].size > parts["Shoppers’ visits"].size > 1000

    client.force_login(User.objects.create_user("researcher"))
    assert client.get("/console/storage/").status_code == 403
    client.force_login(User.objects.create_superuser("operator"))
    assert "2.9\N{NO-BREAK SPACE}MB" in client.get("/console/storage/").text
