"""Tests of a whole installation, from outside, on each database."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.postgres import PG_CTL, Postgres
from tests.sites import Site

SAMPLES = Path(__file__).parents[2] / "fixtures/samples/cameras"


@pytest.fixture(scope="session")
def small_catalog(tmp_path_factory):
    """Arguments that import thirty of the sample cameras as `cams`."""
    folder = tmp_path_factory.mktemp("small")
    for name, lines in (("products.csv", 31), ("reviews.csv", 400)):
        kept = (SAMPLES / name).read_text().splitlines(keepends=True)[:lines]
        (folder / name).write_text("".join(kept))
    files = ["--products", folder / "products.csv", "--reviews", folder / "reviews.csv"]
    return ["import_catalog", "cams", "--domain=cameras", *files]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def sites(request, tmp_path_factory, small_catalog):
    """Running servers of one site: on PostgreSQL two, which share only the database."""
    with ExitStack() as stack:
        if request.param == "sqlite":
            servers = [Site(tmp_path_factory.mktemp("sqlite"))]
        elif not PG_CTL:
            pytest.skip("PostgreSQL is not installed")
        else:
            database = stack.enter_context(Postgres())
            folders = [tmp_path_factory.mktemp("server") for _ in range(2)]
            servers = [Site(folder, DATABASE_URL=database.url) for folder in folders]
            servers[0].database = database
        servers[0].run(*small_catalog)
        yield [stack.enter_context(server.serving("--workers=1")) for server in servers]
