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
from recsite.catalog.storage.methods import score_tables
from recsite.studies.design import catalogs
from recsite.studies.design.schema import Design
from recsite.studies.models import Note, Study

OURS, TABLE = "recsite", "table"
RECORDED = re.compile(r"^The (\w+) (\S+) is from (.+) (\S+)$", re.MULTILINE)


class Origin(NamedTuple):
    """A table's version is the SHA-256 of its file."""

    setting: str
    name: str
    package: str
    version: str

    def __str__(self) -> str:
        return f"The {self.setting} {self.name} is from {self.package} {self.version}"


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
                if plugin := REGISTRIES[setting].plugin(name):
                    found.append(Origin(setting, name, plugin.package, plugin.version))
    return list(dict.fromkeys(found))


def at_launch(study: Study) -> list[Origin]:
    """As the journal has them. Release 1.0.0 recorded none."""
    texts = study.notes.filter(kind=Note.Kind.LAUNCHED).values_list("text", flat=True)
    return [Origin(*fields) for text in texts for fields in RECORDED.findall(text)]


def faults(study: Study) -> list[str]:
    """Why its conditions cannot be run just now."""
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


def replaced(study: Study) -> list[tuple[Origin, Origin]]:
    """Each plug-in whose package is no longer the one of the launch: as it was, and as it is."""
    now = {(each.setting, each.name): each for each in origins(study.design, {})}
    return [
        (was, now[was.setting, was.name])
        for was in at_launch(study)
        if was.package != OURS and now.get((was.setting, was.name), was) != was
    ]


def _used(design: Design) -> Iterator[tuple[str, str]]:
    for setting in REGISTRIES:
        for name in dict.fromkeys(getattr(each.settings, setting) for each in design.conditions):
            yield setting, name


def _tables(pins: Mapping[str, int]) -> dict[str, dict[str, str]]:
    """By catalog."""
    stored = StoredSnapshot.objects.filter(pk__in=pins.values())
    datasets = dict(stored.values_list("pk", "dataset"))
    return {slug: score_tables(datasets[snapshot]) for slug, snapshot in pins.items()}
