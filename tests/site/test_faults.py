"""Whatever fails, each acknowledged action is stored exactly once."""

import os
import random
import subprocess
import time

import psycopg
import pytest

from tests import crowd
from tests.sites import Site


@pytest.fixture(scope="module")
def people(sites):
    """The owner comes last."""
    urls, entrance = [site.url for site in sites], crowd.launch(sites[0], "cams", 100)
    participants = crowd.arrive(crowd.Participant, urls, entrance, 5)
    shoppers = crowd.arrive(crowd.ApiShopper, urls, "cams", 3)
    return [*participants, *shoppers, crowd.Owner(sites, "cams")]


def assert_all_stored_once(site, people):
    audit = crowd.audit(site, "cams", people)
    assert audit.acknowledged > len(people)
    assert (audit.lost, audit.extra) == (0, 0)


def test_a_crowd_meets_no_error(sites, people):
    failures = sum(len(person.failures) for person in people)
    crowd.act_during(people, 0.2, lambda: crowd.await_changes(people[-1], 3))
    assert people[-1].reverts
    assert sum(len(person.failures) for person in people) == failures
    assert_all_stored_once(sites[0], people)


def test_servers_are_killed_outright(sites, people):
    def kill():
        for site in (sites * 2)[:2]:
            time.sleep(random.Random(site.port).uniform(0.3, 0.8))
            site.kill()
            site.start()

    retried = sum(person.retried for person in people)
    crowd.act_during(people, 0.1, kill)
    assert sum(person.retried for person in people) > retried
    assert_all_stored_once(sites[0], people)


@pytest.mark.parametrize("sites", ["postgresql"], indirect=True)
def test_the_database_crashes_and_comes_back(sites, people):
    def crash():
        time.sleep(0.5)
        sites[0].database.crash()
        time.sleep(1)
        sites[0].database.start()
        time.sleep(0.5)

    crowd.act_during(people, 0.1, crash)
    assert any(503 in person.failures for person in people)
    assert_all_stored_once(sites[0], people)


@pytest.mark.parametrize("sites", ["postgresql"], indirect=True)
def test_the_servers_keep_only_the_connections_that_the_docs_allow(sites, people):
    crowd.act_during(people, 0.02, lambda: time.sleep(0.5))
    with psycopg.connect(sites[0].database.url) as link:
        others = "backend_type = 'client backend' AND pid != pg_backend_pid()"
        [count] = link.execute(f"SELECT count(*) FROM pg_stat_activity WHERE {others}").fetchone()
    assert 0 < count <= len(sites) * (4 + 5)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", tmp_path]
    if os.geteuid() or subprocess.call(mount):
        pytest.skip("Only root on Linux can make a small disk")
    yield tmp_path
    subprocess.check_call(["umount", "--lazy", tmp_path])


def test_the_disk_fills(small_disk, stocked):
    site, ballast = Site(stocked(small_disk)), small_disk / "ballast"
    with site.serving("--workers=1"):
        people = crowd.arrive(crowd.Participant, [site.url], crowd.launch(site, "cams", 100), 3)
        people += crowd.arrive(crowd.ApiShopper, [site.url], "cams", 1)

        def fill():
            with pytest.raises(OSError, match="No space"):
                ballast.write_bytes(bytes(24 << 20))
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not all(person.failures for person in people):
                time.sleep(0.1)
            ballast.unlink()

        crowd.act_during(people, 0.02, fill)
        assert all(set(person.failures) == {503} for person in people)
        assert_all_stored_once(site, people)
