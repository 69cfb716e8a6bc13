"""The log, which is also the state: visits, their steps and their events."""

import hashlib
import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from recsite import __version__

FORMAT = 2


def new_key() -> str:
    return secrets.token_urlsafe(12)


def software_version() -> str:
    return __version__


def event_kinds() -> list[tuple[str, str]]:
    """Given by a function, so that a new kind needs no migration."""
    return Event.Kind.choices


class Visit(models.Model):
    """One search for one product, on one snapshot.

    A visit with an `exit_url` is hosted: it is part of another flow, to which it leads back.
    """

    key = models.CharField(max_length=32, unique=True, default=new_key)
    snapshot = models.ForeignKey("catalog.StoredSnapshot", models.PROTECT, related_name="visits")
    settings = models.JSONField()
    seed = models.BigIntegerField()
    created = models.DateTimeField(default=timezone.now, db_index=True)
    exportable = models.BooleanField(default=True)
    exit_url = models.TextField(blank=True)
    task = models.TextField(blank=True)
    closed = models.BooleanField(default=False)
    length = models.PositiveIntegerField(default=0, help_text="Steps and events so far")
    viewing = models.CharField(max_length=64, blank=True, help_text="A digest of the last look")

    @property
    def hosted(self) -> bool:
        return bool(self.exit_url)

    def get_absolute_url(self) -> str:
        return reverse("shop:visit", args=[self.key])

    def choice(self) -> "Step | None":
        """The last step that chose a product."""
        return self.steps.filter(kind="choose").order_by("number").last()


class Grant(models.Model):
    """A browser's right to open a visit."""

    browser = models.CharField(max_length=32)
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="grants")

    class Meta:
        constraints = [models.UniqueConstraint("browser", "visit", name="one_grant_per_browser")]


class Erasure(models.Model):
    """That someone erased a visit or withdrew, so that restoring a backup does not undo it."""

    digest = models.CharField(max_length=32, primary_key=True)  # of the key that is gone
    rewritten = models.BooleanField(default=False, db_index=True)  # see `ops.housekeeping`

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()[:32]

    @classmethod
    def record(cls, *keys: str) -> None:
        rows = [Erasure(digest=cls.digest_of(key)) for key in keys]
        Erasure.objects.bulk_create(rows, ignore_conflicts=True)

    @classmethod
    def ask_for_rewrite(cls) -> None:
        """After a researcher has deleted personal data, which a restore may bring back."""
        cls.record(new_key())


class Entry(models.Model):
    """A line of the log. A visit's steps and events are numbered in one sequence."""

    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    token = models.CharField(max_length=64, unique=True, null=True)
    format = models.PositiveSmallIntegerField(default=FORMAT)
    version = models.CharField(max_length=32, default=software_version)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint("visit", "number", name="one_%(class)s_per_number")]


class Step(Entry):
    """A change of state: the action, the state that it led to, and the page that was shown."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="steps", db_index=False)
    parent = models.PositiveIntegerField(null=True, help_text="The number of the step before")
    origin = models.PositiveIntegerField(
        help_text="The step that made this page: this one, unless only the shortlist changed"
    )
    undo = models.PositiveIntegerField(null=True, help_text="The parent of that step")
    kind = models.CharField(max_length=20)
    action = models.JSONField()
    state = models.JSONField()
    page = models.JSONField()

    def get_absolute_url(self) -> str:
        return self.address_of(self.number)

    def address_of(self, number: int) -> str:
        """The address of any step of the same visit."""
        return reverse("shop:step", args=[self.visit.key, number])


class Event(Entry):
    """Something that the shopper did without changing the state."""

    class Kind(models.TextChoices):
        RESULTS = "results", "Came back to a step's results, as by Back or undo"
        PREFERENCES = "preferences", "Opened the weights and limits"
        PRODUCT = "product", "Opened a product's page"
        CRITIQUE_PANEL = "critique_panel", "Opened the options for critiquing a product"
        EVIDENCE = "evidence", "Opened the sentences behind an opinion"
        REVIEWS = "reviews", "Opened a product's reviews"
        QUESTION = "question", "Asked the reviews of a product, or of the shortlist"
        WHY = "why", "Opened the breakdown of a product's score"
        COMPARISON = "comparison", "Opened the shortlist and its comparison"
        LIST = "list", "Opened the list of all products, or searched it"
        CHART = "chart", "Opened the chart of price against fit"
        SEEN = "seen", "A product came into view"
        UNFOLD = "unfold", "Showed the rest of a group of products"
        CLOSE = "close", "Closed a panel"
        AWAY = "away", "Came back to the tab after `ms` milliseconds away"
        SELLER = "seller", "Followed a product's link to its seller"

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="events", db_index=False)
    step = models.PositiveIntegerField(null=True, help_text="The number of the step on screen")
    kind = models.CharField(max_length=20, choices=event_kinds)
    product = models.TextField(blank=True)
    feature = models.CharField(max_length=40, blank=True)
    detail = models.JSONField(default=dict)
    kept_page = models.BinaryField(null=True, help_text="Of a hosted visit's look, compressed")
