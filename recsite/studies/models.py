"""Studies, their participants, and what those did beside shopping."""

import hashlib
import secrets
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from recsite.accounts.models import User
from recsite.catalog.models import Computation

if TYPE_CHECKING:
    from recsite.studies.design.schema import Design

SLUG_LENGTH = 60
DOUBLE_CLICK = timedelta(seconds=10)  # within which the same request is a repeat
FINISHED = models.Q(status="finished", over_quota=False)


def new_key() -> str:
    return secrets.token_hex(12)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(max_length=SLUG_LENGTH, unique=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True)
    source = models.TextField(help_text="The design as TOML, with any amendments")
    design_version = models.PositiveSmallIntegerField(default=1)
    series = models.CharField(max_length=32, null=True, help_text="Shared by its waves")
    wave = models.PositiveSmallIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created = models.DateTimeField(default=timezone.now)
    launched = models.DateTimeField(null=True)
    version = models.CharField(max_length=32, blank=True, help_text="The software's, at launch")

    @property
    def design(self) -> "Design":
        return self.design_at(self.design_version)

    def design_at(self, version: int) -> "Design":
        from recsite.studies.design.schema import parse

        return parse(self.source if version == self.design_version else self.sources[version])

    @cached_property
    def sources(self) -> dict[int, str]:
        """The design file of each version, oldest first."""
        earlier = self.earlier_designs.order_by("version").values_list("version", "source")
        return dict(earlier) | {self.design_version: self.source}

    @property
    def digest(self) -> str:
        return sha256(self.source)

    def other_waves(self) -> "models.QuerySet[Study]":
        waves = Study.objects.using(self._state.db).filter(series=self.series or "")
        return waves.exclude(pk=self.pk).order_by("wave")

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_closed(self) -> bool:
        return self.state == self.State.CLOSED

    def people(self, kind: str = "real") -> "models.QuerySet[Participant]":
        return Participant.objects.filter(cohort__study=self, cohort__kind=kind)

    def pilots(self) -> int:
        return self.people(Cohort.Kind.PILOT).count()

    def finished(self) -> int:
        return self.people().filter(FINISHED).count()

    def cohort(self, kind: str) -> "Cohort":
        return self.cohorts.get(kind=kind)

    def locked(self) -> "Study":
        """This study as it now is, with other writers held off until the transaction ends."""
        return Study.objects.select_for_update(no_key=True).get(pk=self.pk)

    def get_absolute_url(self) -> str:
        return reverse("studies:overview", args=[self.slug])


class EarlierDesign(models.Model):
    """A launched design that an amendment has replaced."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="earlier_designs")
    version = models.PositiveSmallIntegerField()
    source = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("study", "version", name="one_design_per_version")]


class Coauthor(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="coauthors")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    edits = models.BooleanField(help_text="Or else they only read")

    class Meta:
        constraints = [models.UniqueConstraint("study", "user", name="one_role_per_coauthor")]


class SentForm(models.Model):
    """A form that the console has just received, so that a double click acts once."""

    digest = models.CharField(max_length=64, primary_key=True)
    location = models.TextField(blank=True, help_text="Where it led, once it has been acted on")
    expires = models.DateTimeField()


class Pilot(Computation):
    """The simulated participants who were last sent from the console. Each is a step."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")

    def step(self, number: int) -> Any:
        from recsite.studies.participants.pilot import send_one

        return send_one(self.study, self.given["first"] + number, self.given["secret"])


class Comparison(Computation):
    """Simulated shoppers' walks through a study's conditions, to see whether those differ."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")

    def step(self, number: int) -> Any:
        from recsite.studies.computing import walk

        return walk(self, number)


class Pin(models.Model):
    """The snapshot of a catalog that a study was launched with."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pins")
    catalog = models.CharField(max_length=300, help_text="As the design names it")
    snapshot = models.ForeignKey("catalog.StoredSnapshot", models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("study", "catalog", name="one_pin_per_catalog")]


class Cohort(models.Model):
    """A study's real participants, its pilots or its previews. Each is assigned apart."""

    class Kind(models.TextChoices):
        REAL = "real"
        PILOT = "pilot"
        PREVIEW = "preview"

    study = models.ForeignKey(Study, models.CASCADE, related_name="cohorts")
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=32, unique=True, default=new_key)
    arrived = models.PositiveIntegerField(default=0)
    assigned = models.PositiveIntegerField(default=0)
    withdrawn: "models.JSONField[dict[str, int]]" = models.JSONField(
        default=dict, help_text="How many, by cell; under 'None' if they had none yet"
    )

    class Meta:
        constraints = [models.UniqueConstraint("study", "kind", name="one_cohort_per_kind")]

    @property
    def is_real(self) -> bool:
        return self.kind == self.Kind.REAL

    def withdrawals(self) -> list[tuple[int | None, int]]:
        """How many withdrew from each cell, or before they had one."""
        counts = sorted(self.withdrawn.items())
        return [(int(cell) if cell.isdigit() else None, count) for cell, count in counts]

    def standing(self) -> models.Case:
        """A participant's status, but `dropped_out` once their time has run out."""
        limit = timedelta(minutes=self.study.design.assignment.time_limit_minutes)
        late = models.Q(status=Participant.Status.ACTIVE, consented__lt=timezone.now() - limit)
        return models.Case(models.When(late, then=models.Value("dropped_out")), default="status")

    def get_absolute_url(self) -> str:
        return reverse("studies:entrance", args=[self.key])


class Ticket(models.Model):
    """A link that lets one person in."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="tickets")
    key = models.CharField(max_length=32, unique=True, default=new_key)
    used = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("studies:entrance", args=[self.cohort.key, self.key])


class Withdrawal(models.Model):
    """Bars the link of a Prolific submission that was withdrawn, until the study closes."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("cohort", "digest", name="one_withdrawal_each")]


class Participant(models.Model):
    """Someone who consented."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="participants", db_index=False)
    number = models.PositiveIntegerField(help_text="In order of arrival")
    key = models.CharField(max_length=32, unique=True, default=new_key)
    claim = models.CharField(max_length=64, null=True, help_text="A digest of who they came as")
    proof = models.CharField(max_length=64, blank=True, help_text="And of what only they know")
    recruiter: "models.JSONField[dict[str, str]]" = models.JSONField(default=dict)
    cell = models.PositiveSmallIntegerField(null=True)
    turn = models.PositiveIntegerField(null=True, help_text="In order of assignment, from 0")
    stage = models.PositiveSmallIntegerField(default=0)
    design_version = models.PositiveSmallIntegerField(default=1, help_text="At their consent")
    typed: "models.JSONField[dict[str, str]]" = models.JSONField(
        default=dict, help_text="The form of their stage, as they left it"
    )
    sent: "models.JSONField[dict[str, str]]" = models.JSONField(
        default=dict, help_text="That form when they last pressed Continue"
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.ACTIVE)
    over_quota = models.BooleanField(default=False, help_text="Finished in a refilled, full cell")
    broke_rules = models.BooleanField(null=True, help_text="Worked out once they have finished")
    verdict = models.BooleanField(null=True, help_text="Whether to exclude, whatever the rules say")
    reason = models.TextField(blank=True)
    consented = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("cohort", "number", name="one_participant_per_number"),
            models.UniqueConstraint("cohort", "claim", name="one_participant_per_claim"),
        ]

    @property
    def design(self) -> "Design":
        """The version that they consented to, and see to the end."""
        return self.cohort.study.design_at(self.design_version)

    @property
    def label(self) -> str:
        return f"{'P' if self.cohort.is_real else f'{self.cohort.kind}-'}{self.number:03}"

    def get_absolute_url(self) -> str:
        return reverse("studies:take_part", args=[self.key])


class Task(models.Model):
    """One search by a participant. Its condition and scenario follow from their cell."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="tasks", db_index=False
    )
    position = models.PositiveSmallIntegerField(help_text="From 1")
    visit = models.OneToOneField("shop.Visit", models.PROTECT, related_name="study_task")
    final = models.TextField(blank=True, help_text="The product kept or switched to")
    decided = models.DateTimeField(null=True)
    resumed: "models.JSONField[list[tuple[float, str]]]" = models.JSONField(
        default=list, help_text="The Unix times at which they `paused` it or `returned` to it"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint("participant", "position", name="one_task_per_position")
        ]


class Practice(models.Model):
    """A search to try the interface of a task. It takes no part in the results."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="practices", db_index=False
    )
    position = models.PositiveSmallIntegerField(help_text="Of the task that it comes before")
    visit = models.OneToOneField("shop.Visit", models.PROTECT, related_name="study_practice")

    class Meta:
        constraints = [
            models.UniqueConstraint("participant", "position", name="one_practice_per_position")
        ]


class Answer(models.Model):
    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="answers", db_index=False
    )
    position = models.PositiveSmallIntegerField(help_text="Of the task that it is about, or 0")
    question = models.CharField(max_length=40)
    text = models.TextField(blank=True)
    created = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint("participant", "position", "question", name="one_answer_each")
        ]


class Correction(models.Model):
    """An answer that was changed between Continue and confirming."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="corrections")
    position = models.PositiveSmallIntegerField(help_text="Of the task that it is about, or 0")
    question = models.CharField(max_length=40)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)


class Note(models.Model):
    """A line of a study's journal: something that a researcher did."""

    class Kind(models.TextChoices):
        LAUNCHED = "launched", "Launched"
        PAUSED = "paused", "Paused"
        RESUMED = "resumed", "Resumed"
        CLOSED = "closed", "Closed"
        LOOKED = "looked", "Looked at the data before closing"
        EXCLUDED = "excluded", "Excluded"
        INCLUDED = "included", "Included"
        RULES = "rules", "Left to the rules"
        AMENDED = "amended", "Amended"
        REPLACED = "replaced", "Went on with a changed plug-in"
        WAVE = "wave", "Another wave"
        COAUTHOR = "coauthor", "Co-authors changed"
        PURGED = "purged", "Purged the recruiter's ids"

    study = models.ForeignKey(Study, models.CASCADE, related_name="notes")
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="notes")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    finished = models.PositiveIntegerField(help_text="Participants who had finished by then")
    created = models.DateTimeField(default=timezone.now)
