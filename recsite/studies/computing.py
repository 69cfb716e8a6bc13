"""What the worker computes for a study: its pilot, and the walks that compare its conditions."""

import secrets
from typing import Any

from django.db import transaction

from critiquing.types import InputError
from explain.settings import Settings
from explain.simulation.overlap import Sight, walks
from recsite.catalog.storage import snapshots
from recsite.studies.design import catalogs, methods
from recsite.studies.design.likeness import Likeness, likenesses, to_walk
from recsite.studies.models import Cohort, Comparison, Pilot, Study

MOST_PILOTED = 1000


def check_pilot(study: Study, participants: int) -> None:
    if not 1 <= participants <= MOST_PILOTED:
        raise InputError(f"A pilot takes from 1 to {MOST_PILOTED:,} participants.")
    catalogs.require(study)


@transaction.atomic
def order_pilot(study: Study, participants: int) -> None:
    check_pilot(study, participants)
    earlier = Pilot.objects.filter(study=study.locked())
    if any(each.under_way for each in earlier):
        raise InputError("A pilot is under way. Wait for it, or stop it.")
    earlier.delete()
    given = {"first": study.cohort(Cohort.Kind.PILOT).arrived, "secret": secrets.token_hex()}
    Pilot.objects.create(study=study, given=given, total=participants)


def comparison_of(study: Study) -> Comparison:
    """That of the conditions and catalogs as they now are, which is ordered if it is new."""
    catalogs.require(study)
    pins = catalogs.snapshot_ids(study)
    given = {
        "walks": [[pin, each.model_dump_json()] for pin, each in to_walk(study.design, pins)],
        "pins": pins,
        "methods": list(map(str, methods.origins(study.design, pins))),
    }
    if (found := Comparison.objects.filter(study=study).first()) and found.given == given:
        return found
    if found:
        found.delete()
    fields = {"given": given, "total": len(given["walks"])}
    return Comparison.objects.get_or_create(fields, study=study)[0]


def walk(comparison: Comparison, number: int) -> Any:
    snapshot_id, settings = comparison.given["walks"][number]
    return walks(snapshots.load(snapshot_id), Settings.model_validate_json(settings))


def compared(comparison: Comparison) -> list[Likeness]:
    """What a finished comparison found."""
    walked = {
        (pin, Settings.model_validate_json(settings)): [(Sight(*a), Sight(*b)) for a, b in found]
        for (pin, settings), found in zip(
            comparison.given["walks"], comparison.results, strict=True
        )
    }
    return likenesses(comparison.study.design, comparison.given["pins"], walked)
