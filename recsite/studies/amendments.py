"""Life after the launch: amending a study, and running another wave of it."""

import re
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from critiquing.types import InputError
from recsite.accounts.models import User
from recsite.studies import lifecycle
from recsite.studies.design import methods
from recsite.studies.design.rewording import AMENDABLE, QUESTION_WORDS, is_amendment
from recsite.studies.design.schema import Design
from recsite.studies.journal import note
from recsite.studies.models import Cohort, Note, Study, new_key
from recsite.studies.participants import assignment
from recsite.studies.participants.recruiting import recognisable

MOST_VERSIONS = 200


class OtherWave(NamedTuple):
    """How many of its participants a study can turn away, and why not the rest."""

    study: Study
    known: int
    purged: int
    withdrawn: int
    unknown: int  # who came in another way, or by single-use links


def amendable(study: Study) -> tuple[str, ...]:
    """The parts of the design in which something can be amended."""
    return () if study.is_draft or study.is_closed else tuple(AMENDABLE)


@transaction.atomic
def amend(study: Study, user: User | None, design: Design, reason: str) -> None:
    """Give newcomers a new version of the design. Those under way keep theirs."""
    study = lifecycle.unchanged(study, study.digest)
    old = study.design
    if not amendable(study):
        raise InputError("Only a study that is launched and not yet closed can be amended.")
    if design == old:
        return
    if not is_amendment(old, design):
        raise InputError(
            "After the launch, only wording, completion codes and the sample size can change. "
            "Options keep their number and order. For anything else, run another wave."
        )
    if design.sample_size < old.sample_size:
        raise InputError("The sample size can only be raised. To stop early, close the study.")
    if lacking := lifecycle.omissions(design):
        raise InputError(" ".join(lacking.values()))
    if study.design_version >= MOST_VERSIONS:
        raise InputError(f"A design may have at most {MOST_VERSIONS} versions.")
    study.earlier_designs.create(version=study.design_version, source=study.source)
    study.source, study.design_version = design.to_toml(), study.design_version + 1
    study.save()
    assignment.use_free_places(study.cohort(Cohort.Kind.REAL))
    what = f"Version {study.design_version} changes {', '.join(_changes(old, design))}"
    note(study, user, Note.Kind.AMENDED, f"{reason}\n{what}\nDesign SHA-256 {study.digest}")


def accept_changed_plugins(study: Study, user: User | None) -> None:
    """Go on with the plug-ins as they now are, so that people can enter again."""
    if not amendable(study):
        raise InputError("Only a study that is launched and not yet closed can be amended.")
    if faults := methods.unfitted(study):
        raise InputError(" ".join(faults))
    with transaction.atomic():
        if changes := methods.replaced(study := study.locked()):
            note(study, user, Note.Kind.REPLACED, "\n".join(str(now) for _, now in changes))


@transaction.atomic
def next_wave(study: Study, user: User | None) -> Study:
    """A draft with the same design and people, which turns away those of the other waves."""
    study = study.locked()
    if study.is_draft:
        raise InputError("Launch this study before you plan another wave.")
    study.series = study.series or new_key()
    study.save(update_fields=["series"])
    number = Study.objects.filter(series=study.series).aggregate(last=Max("wave"))["last"] + 1
    stem = re.sub(r"-wave-\d+$", "", study.slug)
    wave = lifecycle.create(study.design, f"{stem}-wave-{number}", study.owner)
    wave.series, wave.wave = study.series, number
    wave.save()
    for coauthor in study.coauthors.all():
        wave.coauthors.create(user=coauthor.user, edits=coauthor.edits)
    note(study, user, Note.Kind.WAVE, f"Wave {number} is {wave.slug}")
    note(wave, user, Note.Kind.WAVE, f"Follows {study.slug}, design SHA-256 {study.digest}")
    return wave


def other_waves(study: Study) -> list[OtherWave]:
    found = []
    for wave in study.other_waves():
        known = recognisable(study.cohort(Cohort.Kind.REAL), wave).count()
        by_prolific = wave.design.recruiting.method == "prolific"
        purged = wave.people().filter(recruiter={}).count() if by_prolific else 0
        withdrawn = sum(wave.cohort(Cohort.Kind.REAL).withdrawn.values())
        found.append(
            OtherWave(wave, known, purged, withdrawn, wave.people().count() - known - purged)
        )
    return found


def _changes(old: Design, new: Design) -> list[str]:
    changes = [
        f"the wording of {key}"
        for key, question in new.questions.items()
        if any(getattr(question, w) != getattr(old.questions[key], w) for w in QUESTION_WORDS)
    ]
    if new.sample_size != old.sample_size:
        changes.append(f"the sample size from {old.sample_size} to {new.sample_size}")
    parts = (*AMENDABLE["texts"], "recruiting", "conditions", "scenarios", "practice")
    changed = (name for name in parts if getattr(old, name) != getattr(new, name))
    words = {"conditions": "instructions", "recruiting": "completion codes or address"}
    return changes + [f"the {words.get(name, name.replace('_', ' '))}" for name in changed]
