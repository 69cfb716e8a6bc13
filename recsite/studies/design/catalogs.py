"""The catalogs that a study may use, and the snapshots of them that it does."""

from collections.abc import Mapping

from django.db.models import Q, QuerySet

from critiquing.types import InputError
from recsite.accounts.models import User
from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots
from recsite.studies.design.schema import Design
from recsite.studies.models import Study


def usable(owner: User | None) -> QuerySet[Catalog]:
    """A study with no owner is the operator's, who may have no account yet."""
    if owner:
        return Catalog.objects.visible_to(owner)
    operators = Q(owner=None) | Q(owner__is_superuser=True)
    return Catalog.objects.filter(operators | Q(listed=True), published__isnull=False)


def adapted(design: Design, owner: User | None) -> Design:
    """A ready-made design, moved to the oldest catalog at hand on a site that lacks its own."""
    slugs = list(usable(owner).order_by("pk").values_list("slug", flat=True))
    return design.on_catalog(slugs[0]) if slugs and set(design.catalogs) - set(slugs) else design


def snapshot_ids(study: Study) -> dict[str, int]:
    """By catalog: those that the study was launched with or, for a draft, those now published."""
    if not study.is_draft:
        return dict(study.pins.values_list("catalog", "snapshot"))
    found = usable(study.owner).filter(slug__in=study.design.catalogs)
    return dict(found.values_list("slug", "published"))


def require(study: Study, advice: str = "Pick another in the scenario.") -> None:
    if missing := _missing(study.design, snapshot_ids(study)):
        raise InputError(" ".join([*missing, advice]))


def faults(design: Design, found: Mapping[str, int]) -> list[str]:
    """Why the design cannot be run on these snapshots."""
    compares_opinions = len({each.settings.shows_opinions for each in design.conditions}) > 1
    return _missing(design, found) + [
        f"The conditions differ in showing reviewers' opinions, but “{slug}” has none to show. "
        "Import more reviews, or pick another catalog."
        for slug, snapshot_id in found.items()
        if compares_opinions and not snapshots.load(snapshot_id).products.opinions.known.any()
    ]


def _missing(design: Design, found: Mapping[str, int]) -> list[str]:
    return [f"There is no catalog “{slug}”." for slug in design.catalogs if slug not in found]
