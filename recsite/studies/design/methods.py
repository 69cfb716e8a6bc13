"""The methods that a study's conditions use: where each comes from, and whether it is at hand."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from critiquing.reviewers import METHODS
from critiquing.reviewers.score_tables import is_table
from critiquing.types import InputError
from explain.settings import REGISTRIES
from recsite import __version__
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import snapshots
from recsite.catalog.storage.methods import score_tables
from recsite.studies.design import catalogs
from recsite.studies.design.schema import Design
from recsite.studies.models import Note, Study

OURS, TABLE = "recsite", "table"
RECORDED = re.compile(r"^The (\w+) (\S+) is from (.+?) (\S+?)(?:, code SHA-256 (\w+))?$", re.M)


class Origin(NamedTuple):
    """A table's version is the SHA-256 of its file. Only a plug-in has a `code_sha256`."""

    setting: str
    name: str
    package: str
    version: str
    code_sha256: str = ""

    def __str__(self) -> str:
        code = self.code_sha256 and f", code SHA-256 {self.code_sha256}"
        return f"The {self.setting} {self.name} is from {self.package} {self.version}{code}"


def offered(study: Study, setting: str) -> dict[str, str]:
    """The title of each method that a condition of this study can name."""
    registry = REGISTRIES[setting]
    titles = {name: method.title for name, method in registry.with_plugins().items()}
    if registry is METHODS:
        tables = _tables(catalogs.snapshot_ids(study)).values()
        titles |= {name: METHODS[name].title for each in tables for name in each}
    return titles


def choices(study: Study, setting: str) -> dict[str, str]:
    """For a form, which must also keep a method that is in use but has gone."""
    titles = offered(study, setting)
    for condition in study.design.conditions:
        titles.setdefault(getattr(condition.settings, setting), "not available")
    return {name: f"{name}: {title}" for name, title in titles.items()}


def broken_plugins() -> list[str]:
    return [fault for registry in REGISTRIES.values() for fault in registry.broken()]


def origins(design: Design, pins: Mapping[str, int]) -> list[Origin]:
    """Of each method that can be found now."""
    found = []
    for setting, name in _used(design):
        if name in REGISTRIES[setting]:
            found.append(Origin(setting, name, OURS, __version__))
        elif is_table(name):
            digests = (each[name] for each in _tables(pins).values() if name in each)
            found += [Origin(setting, name, TABLE, digest) for digest in digests]
        else:
            with suppress(InputError):
                REGISTRIES[setting][name]
                if it := REGISTRIES[setting].plugin(name):
                    found.append(Origin(setting, name, it.package, it.version, it.digest))
    return list(dict.fromkeys(found))


def at_launch(study: Study) -> list[Origin]:
    """As the journal has them. Release 1.0.0 recorded none."""
    return _recorded(study, Note.Kind.LAUNCHED)


def faults(study: Study) -> list[str]:
    """Why its conditions cannot be run just now."""
    if study.is_draft:
        return _missing(study)
    changes = [_change(was, now) for was, now in replaced(study)]
    return _missing(study) + changes or unfitted(study)


def replaced(study: Study) -> list[tuple[Origin, Origin]]:
    """Each plug-in that is not the one last recorded: as it was, and as it is."""
    plugins = [each for each in origins(study.design, {}) if each.package != OURS]
    if not plugins:
        return []
    recorded = _recorded(study, Note.Kind.LAUNCHED, Note.Kind.REPLACED)
    last = {(each.setting, each.name): each for each in recorded}
    return [(was, now) for now in plugins if (was := last.get((now.setting, now.name), now)) != now]


def unfitted(study: Study) -> list[str]:
    """Why a plug-in has no fit that it can use. One that was never made is made now."""
    found = []
    for each in origins(study.design, {}):
        if REGISTRIES[each.setting] is METHODS and each.package != OURS:
            try:
                for snapshot_id in catalogs.snapshot_ids(study).values():
                    snapshots.load(snapshot_id).recommender(each.name)
            except InputError as error:
                found.append(str(error))
    return found


def _recorded(study: Study, *kinds: Note.Kind) -> list[Origin]:
    texts = study.notes.filter(kind__in=kinds).order_by("pk").values_list("text", flat=True)
    return [Origin(*fields) for text in texts for fields in RECORDED.findall(text)]


def _change(was: Origin, now: Origin) -> str:
    before, after = (f"{each.package} {each.version}" for each in (was, now))
    if before == after:
        return f"The code of the {now.setting} {now.name} has changed, though it is still {after}."
    return f"The {now.setting} {now.name} was from {before}, but is now from {after}."


def _missing(study: Study) -> list[str]:
    found = []
    for setting, name in _used(study.design):
        if is_table(name):
            found += [
                f"The catalog “{slug}” has no table “{name}”."
                for slug, tables in _tables(catalogs.snapshot_ids(study)).items()
                if name not in tables
            ]
            continue
        try:
            REGISTRIES[setting][name]
        except InputError as error:
            was = (
                each for each in at_launch(study) if (each.setting, each.name) == (setting, name)
            )
            found.append(" ".join([str(error), *(f"{each} (at launch)." for each in was)]))
    return found


def _used(design: Design) -> Iterator[tuple[str, str]]:
    for setting in REGISTRIES:
        for name in dict.fromkeys(getattr(each.settings, setting) for each in design.conditions):
            yield setting, name


def _tables(pins: Mapping[str, int]) -> dict[str, dict[str, str]]:
    """By catalog."""
    stored = StoredSnapshot.objects.filter(pk__in=pins.values())
    datasets = dict(stored.values_list("pk", "dataset"))
    return {slug: score_tables(datasets[snapshot]) for slug, snapshot in pins.items()}
