"""Studies on a small catalog, and people who go through them."""

import csv
import io
import random
import zipfile
from itertools import count

from django.test import Client

from recsite.catalog.jobs import worker
from recsite.studies import computing, lifecycle
from recsite.studies.design.schema import ready_made
from recsite.studies.export import archive
from recsite.studies.models import Participant
from recsite.studies.participants import participation
from recsite.studies.participants.pilot import SimulatedParticipant
from recsite.studies.participants.recruiting import Applicant

CONTACT = "The research office, office@example.org"
PROLIFIC = {
    "method": "prolific",
    "completion_url": "http://127.0.0.1:9/complete?cc={code}",
    "done_code": "DONE42",
    "declined_code": "NOPE42",
    "screened_out_code": "OUT42",
}
NO_QUESTIONS = {"background": [], "after_task": [], "closing": [], "hypotheses": []}
SEEDS = count()


def make_design(**changes):
    return ready_made()["senti-org"].on_catalog("cams").revised(**{"contact": CONTACT} | changes)


def make_study(owner=None, launch=True, **changes):
    study = lifecycle.create(make_design(**changes), "trial", owner)
    if launch:
        lifecycle.launch(study, owner, study.digest)
    study.refresh_from_db()
    return study


def likenesses(study):
    computing.comparison_of(study)
    worker.work(once=True)
    return computing.compared(computing.comparison_of(study))


class Walker(SimulatedParticipant):
    """A careful simulated participant who can be stopped at any stage."""

    def __init__(self, study, entrance=None, kind="real"):
        self.client = Client(enforce_csrf_checks=True)
        self.pages = []
        super().__init__(study.design, self.fetch, random.Random(next(SEEDS)))
        self.careless = False
        self.stages = self.take_part(entrance or study.cohort(kind).get_absolute_url())

    def fetch(self, path, data):
        send = self.client.get if data is None else self.client.post
        response = send(path, data, follow=True)
        assert response.status_code == 200, (path, response.status_code)
        self.pages.append(response.content.decode())
        return response.redirect_chain[-1][0] if response.redirect_chain else path, self.html

    @property
    def html(self):
        return self.pages[-1]

    @property
    def row(self):
        return Participant.objects.get(key=self.link.split("/")[-2])

    def until(self, kind):
        assert kind in self.stages
        return self

    def finish(self):
        list(self.stages)
        return self


class Tab:
    """A form of the design editor, open in a browser."""

    def __init__(self, client, study, part, index=None):
        self.client, self.study = client, study
        self.path = f"{study.get_absolute_url()}design/{part}/" + f"{index}/" * (index is not None)
        self.response = client.get(self.path)

    def save(self, **changes):
        shown = {field.name: field.value() for field in self.response.context["form"]} | changes
        data = {name: v for name, v in shown.items() if v is not None and v is not False}
        self.response = self.client.post(self.path, data, follow=True)
        self.study.refresh_from_db()
        return self.response.text


def arrive(study, name):
    """Enrol through the verbs alone, where pages would be too slow."""
    return participation.enrol(study.cohort("real"), Applicant(str(name), ""))


def complete(participant):
    """Pass through the stages that are left, leaving no rows behind."""
    while participant.status == "active":
        participation.end_task(participant)
        participant.refresh_from_db(fields=["stage", "status", "cell", "over_quota"])
    return participant


def exported(study, pilot=False, ids=False):
    return zipfile.ZipFile(io.BytesIO(b"".join(archive.of_study(study, pilot, ids))))


def table(export, name):
    return list(csv.DictReader(io.StringIO(export.read(f"{name}.csv").decode(), newline="")))


EVERY_TYPE = [
    {"key": "owns", "text": "Do you own a {product}?", "type": "choice", "options": ["Yes", "No"]},
    {
        "key": "years",
        "text": "For how many years?",
        "type": "number",
        "limits": [0, 60],
        "whole": True,
        "only_if": "owns",
        "only_if_answers": ["Yes"],
    },
    {"key": "uses", "text": "What for?", "type": "multiple", "options": ["Work", "Trips", "Pets"]},
    {"key": "order", "text": "Rank these.", "type": "ranking", "options": ["Price", "Size", "Age"]},
    {
        "key": "sure",
        "text": "How sure are you?",
        "type": "slider",
        "limits": [0, 100],
        "ends": ["Not at all", "Certain"],
    },
    {
        "key": "fun",
        "text": "Shopping is",
        "type": "differential",
        "ends": ["Fun", "Dull"],
        "scale": "enjoyment",
        "reversed": True,
    },
]
