"""Simulated participants. They read the real pages and send the real forms."""

import math
import random
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html.parser import HTMLParser
from itertools import islice
from urllib.parse import urlsplit

from django.conf import settings
from django.test import Client
from django.urls import resolve

from critiquing.types import InputError
from recsite.studies.computing import check_pilot
from recsite.studies.design.questions import NUMERIC, SEPARATOR, Question
from recsite.studies.design.schema import Design
from recsite.studies.models import Cohort, Participant, Study, sha256
from recsite.studies.participants.questionnaires import as_typed
from recsite.studies.participants.stages import stages_of

CARELESS = 0.05  # the share who answer at random
SWITCHING_RATE = 0.35
LOOKING_RATE = 0.3
PERSON_SD, ITEM_SD = 0.7, 0.5  # on a five-point scale
LOGIT_PER_D = math.pi / math.sqrt(3)

# Gets a path, or posts to it if given data; follows redirects; returns the last path and its HTML.
Transport = Callable[[str, dict[str, str] | None], tuple[str, str]]


class Controls(HTMLParser):
    """What can be done on a page."""

    def __init__(self, path: str, html: str):
        super().__init__()
        self.path = self.action = path
        self.hidden: dict[str, str] = {}
        self.offers: dict[str, list[str]] = defaultdict(list)  # values, by the control's name
        self.links: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = {name: value or "" for name, value in attrs}
        if tag == "a":
            self.links.append(found.get("href", ""))
        elif tag == "form" and found.get("method") == "post":
            self.action = found.get("action") or self.path
        elif found.get("type") == "hidden":
            self.hidden[found.get("name", "")] = found.get("value", "")
        elif tag in ("input", "button") and "disabled" not in found:
            self.offers[found.get("name", "")].append(found.get("value", ""))

    def verbs(self, *starts: str) -> list[str]:
        return [verb for verb in self.offers["do"] if verb.startswith(starts)]


class SimulatedParticipant:
    """Goes through a study. Their answers are noise, plus their leanings."""

    def __init__(self, design: Design, transport: Transport, rng: random.Random):
        self.design, self.transport, self.rng = design, transport, rng
        self.leanings: dict[str, float] = {}  # in standard deviations, by outcome
        self.careless = rng.random() < CARELESS
        self.traits: dict[str, float] = defaultdict(lambda: rng.gauss(0, PERSON_SD))

    def take_part(self, entrance: str) -> Iterator[str]:
        """Yields the kind of each stage before doing it. To drop out, stop iterating."""
        self.enter(entrance)
        yield from self.carry_on(0)

    def enter(self, entrance: str) -> None:
        self.open(entrance)
        if self.page.offers["consent"]:
            self.send(consent="yes")
        self.link = self.page.path

    def carry_on(self, first: int) -> Iterator[str]:
        for number, stage in islice(enumerate(stages_of(self.design)), first, None):
            if stage.questions and self.page.hidden.get("stage") != str(number):
                continue  # none of them follows from this person's answers
            yield "practice" if stage.practice else stage.kind
            if stage.kind == "task":
                self.shop()
            elif stage.kind == "switching":
                other = self.rng.choice(self.page.offers["product"])
                self.send(decision="switch" if self.switches() else "keep", product=other)
            else:
                self.fill_in(stage.questions)

    def fill_in(self, questions: Sequence[Question], **given: str) -> None:
        self.send(**self.answers(questions, **given))
        if self.page.verbs("confirm"):
            self.send(do="confirm")

    def answers(self, questions: Sequence[Question], **given: str) -> dict[str, str]:
        """A form's fields, with answers made up for the questions whose keys are not `given`."""
        return {
            name: value
            for each in questions
            for name, value in as_typed(each, given.get(each.key, self.answer(each))).items()
        }

    def open(self, path: str, data: dict[str, str] | None = None) -> None:
        self.page = Controls(*self.transport(path, data))

    def send(self, **fields: str) -> None:
        self.open(self.page.action, self.page.hidden | fields)

    def shop(self) -> None:
        rng = self.rng
        if resuming := [link for link in self.page.links if link.endswith("?resume")]:
            self.open(resuming[0])
        if not (resuming and self.page.verbs("choose:")):
            weights = [name for name in self.page.offers if name.startswith("weight.")]
            stated = rng.sample(weights, min(2, len(weights)))
            self.send(do="start", **{name: rng.choice(self.page.offers[name]) for name in stated})
        for _ in range(rng.randint(0, 3)):
            if moves := self.page.verbs("critique:", "category:"):
                self.send(do=rng.choice(moves))
        products = [link for link in self.page.links if "/product/" in link]
        if products and rng.random() < LOOKING_RATE:
            self.transport(rng.choice(products), None)
        self.send(do=rng.choice(self.page.verbs("choose:")))

    def switches(self) -> bool:
        odds = SWITCHING_RATE / (1 - SWITCHING_RATE)
        odds *= math.exp(LOGIT_PER_D * self.leanings.get("switched", 0))
        return self.rng.random() < odds / (1 + odds)

    def answer(self, question: Question) -> str:
        rng, points = self.rng, self.design.points
        choices = list(question.choices(points))
        if question.accept and not (self.careless and question.check == "attention"):
            passing = question.passing(points)
            return SEPARATOR.join(passing) if question.type == "multiple" else rng.choice(passing)
        if question.type in NUMERIC:
            number = rng.uniform(*question.limits or (18, 70))
            return f"{round(number) if question.whole or not question.limits else number:.15g}"
        if question.type == "text":
            return "A simulated answer."
        if question.type in ("multiple", "ranking"):
            count = len(choices) if question.type == "ranking" else rng.randint(1, len(choices))
            return SEPARATOR.join(rng.sample(choices, count))
        if self.careless or not question.scale:
            return rng.choice(choices)
        level = self.traits[question.scale] + rng.gauss(0, ITEM_SD)
        level += self.leanings.get(question.scale, 0) * math.hypot(PERSON_SD, ITEM_SD)
        level *= (points - 1) / 4 * (-1 if question.reversed else 1)
        return str(min(max(round((points + 1) / 2 + level), 1), points))


class Browser:
    """A transport whose requests go through the whole site, but through no socket."""

    def __init__(self) -> None:
        site = urlsplit(settings.PUBLIC_URL or "http://localhost")
        headers = {"host": site.netloc, "origin": site.geturl(), "x-forwarded-proto": site.scheme}
        self.client = Client(
            enforce_csrf_checks=True, raise_request_exception=False, headers=headers
        )

    def __call__(self, path: str, data: dict[str, str] | None) -> tuple[str, str]:
        response = self.client.get(path) if data is None else self.client.post(path, data)
        if response.status_code in (302, 303):
            return self(response["Location"], None)
        if response.status_code != 200:
            raise InputError(f"A page answered the pilot with status {response.status_code}.")
        return path, response.text


def run(
    study: Study, participants: int, seed: int = 0, effect: float = 0, dropout: float = 0
) -> Iterator[bool]:
    """Yields whether each finished. `effect` is planted in each primary outcome."""
    check_pilot(study, participants)
    if not (0 <= dropout <= 1 and abs(effect) <= 5):
        raise InputError("The drop-out rate must lie in 0 to 1, and the effect in -5 to 5.")
    first, secret = study.cohort(Cohort.Kind.PILOT).arrived, secrets.token_hex()
    for number in range(first, first + participants):
        yield send_one(study, number, secret, seed, effect, dropout)


def send_one(
    study: Study, number: int, secret: str, seed: int = 0, effect: float = 0, dropout: float = 0
) -> bool:
    """Whether they finished. The same number and secret are the same person, who carries on."""
    cohort, browser = study.cohort(Cohort.Kind.PILOT), Browser()
    # A study with an open link knows a person again by this cookie.
    browser.client.cookies[settings.CSRF_COOKIE_NAME] = sha256(f"{secret} {number}")[:32]
    rng = random.Random(f"{seed} {number}")
    person, leaves = SimulatedParticipant(study.design, browser, rng), rng.random() < dropout
    person.enter(cohort.get_absolute_url())
    for kind in person.carry_on(_row(cohort, person.link).stage):
        if kind == "task" and leaves:
            return False
        if kind == "task" and effect:
            person.leanings = leanings(study.design, _condition(_row(cohort, person.link)), effect)
    return True


def leanings(design: Design, condition: str, effect: float) -> dict[str, float]:
    """What the hypotheses expect of a condition, by outcome."""
    return {
        hypothesis.outcome: effect if hypothesis.expect == "higher" else -effect
        for hypothesis in design.hypotheses
        if hypothesis.condition == condition
    }


def _row(cohort: Cohort, link: str) -> Participant:
    return cohort.participants.get(key=resolve(link).kwargs["key"])


def _condition(participant: Participant) -> str:
    """The one that this person is now in, which no page tells."""
    position = stages_of(participant.design)[participant.stage].position
    return participant.design.condition_of(participant.cell or 0, position).name
