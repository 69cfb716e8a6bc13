import random
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from recsite.catalog.models import Catalog, StoredSnapshot
from recsite.shop.models import Event, Step, Visit
from recsite.studies import lifecycle
from recsite.studies.design.schema import ready_made
from tests.crowd import take_part
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.shop.shopper import Shopper, through

pytestmark = pytest.mark.django_db


def shop():
    shopper = Shopper(through(Client()))
    shopper.start("cams")
    return shopper, Visit.objects.latest("pk")


def test_only_idle_ordinary_visits_and_their_snapshots_go(monkeypatch):
    monkeypatch.setattr("recsite.catalog.models.HISTORY", 0)
    studied = make_catalog(products=5).published
    design = ready_made()["senti-org"].on_catalog("cams").revised(contact="The lab")
    study = lifecycle.create(design, "study", None)
    lifecycle.launch(study, None, study.digest)
    entrance = study.cohort("real").get_absolute_url()
    list(take_part(Shopper(through(Client())), entrance, random.Random(0)))
    in_study = Visit.objects.get()
    study_steps = list(in_study.steps.values_list("pk", flat=True))
    make_catalog(products=6)
    shop()
    make_catalog(products=7)
    returning, revisited = shop()
    make_catalog(products=8)
    for model in (Visit, Step, Event):
        model.objects.update(created=timezone.now() - timedelta(days=400))
    returning.press(returning.page.buttons("save:")[0])

    call_command("prune")

    assert set(Visit.objects.all()) == {in_study, revisited}
    assert list(in_study.steps.values_list("pk", flat=True)) == study_steps
    assert set(StoredSnapshot.objects.all()) == {
        studied,
        revisited.snapshot,
        Catalog.objects.get().published,
    }
    assert returning.open(f"{returning.page.path}product/0/reviews/").status == 200
