"""Tests of a whole installation, from outside, on each database."""

import shutil
from contextlib import ExitStack

import pytest

from tests.postgres import PG_CTL, Postgres
from tests.site.contents import write_small_catalog
from tests.sites import Site


@pytest.fixture(scope="session")
def small_catalog(tmp_path_factory):
    return write_small_catalog(tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="session")
def stocked(tmp_path_factory, small_catalog):
    """Makes a folder the data folder of a site with that catalog, which is imported only once."""
    original = Site(tmp_path_factory.mktemp("original"))
    original.run(*small_catalog)
    return lambda folder: shutil.copytree(original.data_dir, folder, dirs_exist_ok=True)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def sites(request, tmp_path_factory, small_catalog):
    """Running servers of one site: on PostgreSQL two, which share only the database."""
    with ExitStack() as stack:
        if request.param == "sqlite":
            servers = [Site(request.getfixturevalue("stocked")(tmp_path_factory.mktemp("sqlite")))]
        elif not PG_CTL:
            pytest.skip("PostgreSQL is not installed")
        else:
            database = stack.enter_context(Postgres())
            folders = [tmp_path_factory.mktemp("server") for _ in range(2)]
            servers = [Site(folder, DATABASE_URL=database.url) for folder in folders]
            servers[0].database = database
            servers[0].run(*small_catalog)
        yield [stack.enter_context(server.serving("--workers=1")) for server in servers]
