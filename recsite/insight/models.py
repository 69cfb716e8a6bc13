from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from recsite.catalog.jobs.worker import idle
from recsite.catalog.models import Catalog
from recsite.shop.models import Visit

BLOCK = 128  # visit ids


class Summary(models.Model):
    """The counts of a catalog's visits in one block of ids. It can always be made again."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, db_index=False)
    block = models.BigIntegerField()
    fingerprint = models.CharField(max_length=80)  # of the visits as they were counted
    counts = models.JSONField()  # by day, then by kind, then by key

    class Meta:
        constraints = [models.UniqueConstraint("block", "catalog", name="one_summary_per_block")]


@receiver(post_delete, sender=Visit)
def forget(instance: Visit, **_: Any) -> None:
    """A summary holds typed words, which must not outlast the visit."""
    Summary.objects.filter(block=instance.pk // BLOCK).delete()


@receiver(idle)
def keep_up(**_: Any) -> None:
    from recsite.insight.summaries import catch_up

    catch_up()
