"""The worker as its own process: killed, doubled, and left without its database."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.postgres import PG_CTL, Postgres
from tests.recsite.catalog.kettles import write_csv
from tests.sites import Site

REVIEWS = 2000

QUEUE = """
from critiquing.domain import load_domain
from recsite.catalog.storage import files, snapshots
from recsite.catalog.models import Catalog, Job
for slug in {slugs}:
    catalog = Catalog.objects.create(slug=slug, name=slug)
    domain = snapshots.dump_domain(load_domain("cameras"))
    job = Job.objects.create(catalog=catalog, kind="cameras", domain=domain, state="queued")
    for role in ("products", "reviews"):
        files.save(open(role + ".csv", "rb"), role, name=role + ".csv", job_id=job.pk)
"""
# A worker whose lease lapses sooner, and which waits to be killed after its first mined batch.
WORK = """
import datetime, time
from django.core.management import call_command
from recsite.catalog.jobs import worker
from recsite.catalog.publishing import mining
from recsite.catalog.storage import writing
writing.LEASE, writing.RENEW_SECONDS = datetime.timedelta(seconds=3), 0.3
worker.RETRY_SECONDS = worker.POLL_SECONDS = 0.2
if {stall}:
    mining.Mined.record = lambda *_: print("mining", flush=True) or time.sleep(600)
print("ready", flush=True)
call_command("work")
"""
WAIT = """
import json, time
from recsite.catalog.models import *
while Job.objects.exclude(state="failed").exists() or Lease.objects.exists():
    time.sleep(0.2)
found = [snapshot.summary for snapshot in StoredSnapshot.objects.all()]
print(json.dumps({"summaries": found, "stored": Review.objects.count()}))
"""


def shell(site, code):
    return [*site.program, "shell", "--no-imports", "--command", code]


def run(site, code):
    options = {"env": site.env, "cwd": site.data_dir, "timeout": 120}
    return subprocess.check_output(shell(site, code), **options)


def prepared(site):
    texts = [["a", 5, f"The zoom is excellent. Order {number}."] for number in range(REVIEWS)]
    write_csv(site.data_dir / "products.csv", ["id", "name"], [["a", "Arvo A1 camera"]])
    write_csv(site.data_dir / "reviews.csv", ["product", "rating", "text"], texts)
    site.run("work", "--once")
    return site


@contextmanager
def working(site, stall=False):
    command = shell(site, WORK.format(stall=stall))
    with subprocess.Popen(command, env=site.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def test_an_import_resumes_after_a_kill_without_mining_again(tmp_path):
    site = prepared(Site(tmp_path))
    run(site, QUEUE.format(slugs=["cams"]))
    with working(site, stall=True) as first:
        assert first.stdout.readline() == "mining\n"
    assert "no catalog" in site.run("export_catalog", "cams", check=False).stderr
    with working(site):
        result = json.loads(run(site, WAIT))
    (summary,) = result["summaries"]
    assert summary["reviews"] == result["stored"] == REVIEWS
    assert 0 < summary["mined"] < REVIEWS
    assert not list(tmp_path.glob("upload-*"))


@pytest.mark.skipif(not PG_CTL, reason="PostgreSQL is not installed")
def test_two_workers_outlive_a_database_crash_and_do_each_job_once(tmp_path):
    with Postgres("fsync=off") as server, ExitStack() as stack:
        site = prepared(Site(tmp_path, DATABASE_URL=server.url))
        workers = [stack.enter_context(working(site)) for _ in range(2)]
        run(site, QUEUE.format(slugs=["a", "b", "c"]))
        server.crash()
        time.sleep(0.5)
        server.start()
        result = json.loads(run(site, WAIT))
        assert [each.poll() for each in workers] == [None, None]
    assert [summary["reviews"] for summary in result["summaries"]] == [REVIEWS] * 3
    assert result["stored"] == 3 * REVIEWS
