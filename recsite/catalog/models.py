"""A catalog points at a snapshot, which names rows that never change."""

import secrets
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from recsite.accounts.models import User

FORMAT = 2
SLUG_LENGTH = 60
SAMPLE_PREFIX = "sample-"
HISTORY = 10  # publications that can be brought back, beside the one that is shown
LONGEST_UPLOAD = timedelta(hours=1)
LONGEST_SILENCE = timedelta(seconds=20)  # of a worker that is alive
INDEX_ROLE = "words"  # of the file that holds a dataset's index of reviews
SERVER_FAULT = "Something went wrong on the server. Its log has the details."


def name_from(slug: str) -> str:
    return slug.replace("-", " ").replace("_", " ").capitalize()


class CatalogQuerySet(models.QuerySet["Catalog"]):
    def visible_to(self, user: User | AnonymousUser) -> "CatalogQuerySet":
        """The catalogs that this person may shop in."""
        allowed = models.Q(listed=True)
        if isinstance(user, User):
            allowed |= user.owns()
        return self.filter(allowed, published__isnull=False)


class Description(models.Model):
    """What shoppers are told about the data."""

    source = models.CharField(max_length=200, blank=True)
    date = models.DateField(null=True, blank=True)
    currency = models.CharField(max_length=3, blank=True)
    fictional = models.BooleanField(default=False)

    class Meta:
        abstract = True


class Catalog(Description):
    """A kind of product from one source. Its description is its published snapshot's."""

    slug = models.SlugField(max_length=SLUG_LENGTH, unique=True)
    name = models.CharField(max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True)
    listed = models.BooleanField(default=False)
    remote_pictures = models.BooleanField(default=False)
    published = models.OneToOneField("StoredSnapshot", models.PROTECT, null=True, related_name="+")
    deleted = models.BooleanField(default=False)  # and kept only for its visits and studies
    former_slug = models.CharField(max_length=SLUG_LENGTH, blank=True)  # once it is deleted

    objects = CatalogQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def history(self) -> list["StoredSnapshot"]:
        """The publication that is shown and the latest others, newest first."""
        published = self.snapshots.exclude(published_at=None).order_by("-published_at")
        others = published.exclude(pk=self.published_id or 0).values_list("pk", flat=True)
        return list(published.filter(pk__in=[self.published_id or 0, *others[:HISTORY]]))


class DeletedSample(models.Model):
    """A sample that is not to be loaded again."""

    slug = models.SlugField(max_length=SLUG_LENGTH, primary_key=True)


class Correction(models.Model):
    """One that waits for the next publication, which stores it beside the listings."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="corrections")
    kind = models.CharField(max_length=10)  # see `importers.updates.corrections`
    target = models.TextField()
    field = models.CharField(max_length=40, blank=True)
    value = models.JSONField(null=True)  # None withdraws one that was published


class Lease(models.Model):
    """The right to write a catalog's rows. It lapses if its holder stops renewing it."""

    catalog = models.OneToOneField(Catalog, models.CASCADE, primary_key=True)
    holder = models.UUIDField()
    until = models.DateTimeField()


class Dataset(models.Model):
    """The rows and files that one import wrote. Nobody sees them until a snapshot names them."""

    catalog = models.ForeignKey(Catalog, models.CASCADE)


def random_id() -> int:
    """Never reused, even by a restored database, so that no cache can hold another's data."""
    return secrets.randbits(48)


class StoredSnapshot(Description):
    """A catalog as it was once published, or as it will be if its owner agrees."""

    id = models.BigIntegerField(primary_key=True, default=random_id)
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="snapshots")
    dataset = models.ForeignKey(Dataset, models.PROTECT)
    format = models.PositiveSmallIntegerField(default=FORMAT)
    created = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)
    previous = models.BigIntegerField(null=True)  # the snapshot that it changes, if not yet pruned
    note = models.CharField(max_length=300, blank=True)  # what made it, for the history
    domain = models.TextField()  # JSON as text, since PostgreSQL would reorder the features
    preset = models.CharField(max_length=40)
    engine = models.CharField(max_length=40)
    fingerprint = models.CharField(max_length=80)  # the engine's; empty if nothing was mined
    product_count = models.PositiveIntegerField()
    review_count = models.PositiveIntegerField()
    summary = models.JSONField()


class Product(models.Model):
    pk = models.CompositePrimaryKey("dataset", "row")
    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    row = models.PositiveIntegerField()  # its place on the product axis
    key = models.TextField()
    name = models.TextField()
    url = models.TextField()
    picture = models.TextField()
    labels = models.JSONField()
    bullets = models.JSONField()
    listings = models.JSONField()
    review_index = models.BinaryField()  # see `publishing.index`
    evidence_keys = models.BinaryField(default=b"")  # in the index's order; none in format 1
    specifications = models.JSONField(default=list)  # pairs of label and text


class Review(models.Model):
    """Stored once, however many of a catalog's products and snapshots have it."""

    pk = models.CompositePrimaryKey("catalog", "number")
    catalog = models.ForeignKey(Catalog, models.CASCADE, db_index=False)
    number = models.PositiveIntegerField()
    stars = models.FloatField(null=True)
    title = models.TextField()
    text = models.TextField()
    date = models.DateField(null=True)
    source_id = models.TextField(default="")
    aspect_stars = models.JSONField(null=True)  # 1 to 5, by feature key


class Evidence(models.Model):
    """The opinions that one engine found in one passage."""

    pk = models.CompositePrimaryKey("digest", "catalog")
    digest = models.BigIntegerField()  # of the engine's fingerprint and the passage
    catalog = models.ForeignKey(Catalog, models.CASCADE, db_index=False)
    opinions = models.TextField()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen__gt=Now() - LONGEST_SILENCE)


class Worker(models.Model):
    """A background worker, and its last sign of life."""

    id = models.UUIDField(primary_key=True)
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()


# The features form was opened and left: there is nothing to come back to.
UNTOUCHED_JOB = models.Q(state="draft", kind="", plan={})


class Job(models.Model):
    """Work on a catalog that is set up in the console and done by the worker."""

    class Task(models.TextChoices):
        DISCOVER = "discover"
        IMPORT = "import"
        REFRESH = "refresh"  # publish the corrections, with opinions from this release's engine
        DELETE = "delete"

    class State(models.TextChoices):
        DRAFT = "draft"
        QUEUED = "queued"
        RUNNING = "running"
        READY = "ready"  # for its owner to see, and publish
        FAILED = "failed"

    ARRIVING = "arriving."  # before the role of a file, until the whole upload is there

    catalog = models.OneToOneField(Catalog, models.CASCADE)
    format = models.PositiveSmallIntegerField(default=FORMAT)
    task = models.CharField(max_length=10, choices=Task, default=Task.IMPORT)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=100, blank=True)  # names a domain that is to be drafted
    domain = models.TextField()  # as in a snapshot; empty until it is drafted
    options = models.JSONField(default=dict)
    plan = models.JSONField(default=dict)
    attempts = models.PositiveSmallIntegerField(default=0)
    stage = models.CharField(max_length=60, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    error = models.TextField(blank=True)
    snapshot = models.OneToOneField(StoredSnapshot, models.SET_NULL, null=True)  # once it is ready

    @property
    def reads_files(self) -> bool:
        """A job without files gives a published catalog other features, or its corrections."""
        return bool(self.kind or "mode" in self.plan)

    @property
    def under_way(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def lacks_worker(self) -> bool:
        return not Worker.objects.alive().exists()


class ComputationQuerySet(models.QuerySet[Any]):
    def steer(self, verb: str) -> None:
        """`stop` once the step under way is done, or `resume` after a stop or a failure."""
        if verb == "stop":
            self.update(stopped=True)
        elif verb == "resume":
            self.update(stopped=False, error="", attempts=0)


class Computation(models.Model):
    """Work too slow for a request, which the worker does in short steps and which keeps its result.

    A subclass in any app is found by the worker. It says whose it is, and so when it is deleted.
    """

    given = models.JSONField(default=dict)  # what its steps need to know
    total = models.PositiveIntegerField()  # steps
    done = models.PositiveIntegerField(default=0)
    results = models.JSONField(default=list)  # one for each step that is done
    stopped = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    worker = models.UUIDField(null=True)  # the one that is taking a step
    attempts = models.PositiveSmallIntegerField(default=0)  # at that step
    touched = models.DateTimeField(default=timezone.now)

    objects = ComputationQuerySet.as_manager()

    class Meta:
        abstract = True

    def step(self, number: int) -> Any:
        """Its result, as JSON. A step that is cut short is taken again, and must double nothing."""
        raise NotImplementedError

    @property
    def finished(self) -> bool:
        return self.done == self.total

    @property
    def under_way(self) -> bool:
        return not (self.finished or self.stopped or self.error)

    @cached_property
    def lacks_worker(self) -> bool:
        return not Worker.objects.alive().exists()

    @property
    def waits_for_import(self) -> bool:
        return not self.worker and Job.objects.filter(state=Job.State.RUNNING).exists()


class Evaluation(Computation):
    """How well each of a few methods predicts what a dataset's buyers chose."""

    dataset = models.OneToOneField(Dataset, models.CASCADE)

    def step(self, number: int) -> Any:
        from recsite.catalog.console.health import evaluate

        return evaluate(self.dataset_id, self.given["methods"][number])


class Indexing(Computation):
    """For a dataset that was published without its index, which a shopper would else wait for."""

    dataset = models.OneToOneField(Dataset, models.CASCADE)

    def step(self, number: int) -> Any:
        from recsite.catalog.publishing.building import index_words
        from recsite.catalog.storage.snapshots import of_dataset

        snapshot = of_dataset(self.dataset_id)
        index_words(snapshot.catalog_id, self.dataset_id, snapshot.products)


class FileQuerySet(models.QuerySet["File"]):
    def stray(self) -> "FileQuerySet":
        """The uploads of jobs that are over, and files whose writer was killed."""
        ownerless = self.filter(dataset=None, job=None)
        return ownerless.exclude(role="", created__gt=timezone.now() - LONGEST_UPLOAD)


class File(models.Model):
    """Bytes kept in the database, because servers share nothing else."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="files")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="files")
    role = models.CharField(max_length=60, blank=True)  # set, with the owner, once it is whole
    name = models.CharField(max_length=255, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    objects = FileQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "role"], name="one_file_per_dataset_role"),
            models.UniqueConstraint(fields=["job", "role"], name="one_file_per_job_role"),
        ]


class Chunk(models.Model):
    pk = models.CompositePrimaryKey("file", "number")
    file = models.ForeignKey(File, models.CASCADE, db_index=False, related_name="chunks")
    number = models.PositiveIntegerField()
    data = models.BinaryField()
