import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import pytest

from critiquing.domain import load_domain
from critiquing.types import InputError
from explain.opinions import load_engine, mine_all, parallel
from explain.opinions.engines.rules.engine import DefaultEngine
from tests.sites import free_port

DOMAIN = load_domain("cameras")
REMARKS = ["The zoom is great.", "Too heavy.", "", "The battery could be better."]
UNINSTALL = "import sys; sys.modules['explain.opinions.parallel'] = None"


def review(number):
    return f"{'x' * (number % 97)}. {REMARKS[number % 4]}"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(DefaultEngine, "batch_characters", 2_000)


@pytest.fixture(scope="module")
def mined():
    texts = [review(number) for number in range(4_000)]
    return texts, load_engine("default", DOMAIN).mine(texts)


@pytest.mark.parametrize("workers", [1, 2])
def test_results_keep_their_order(mined, workers):
    texts, expected = mined
    assert list(mine_all(iter(texts), "default", DOMAIN, workers=workers)) == expected


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = count()
    results = mine_all(map(review, numbers), "default", DOMAIN, workers=2)
    assert len(list(islice(results, 1_000))) == 1_000
    results.close()
    assert next(numbers) < 1_500


def test_a_few_texts_start_no_processes(monkeypatch):
    monkeypatch.delattr(parallel, "_pool")
    assert [len(found) for found in mine_all(REMARKS, "default", DOMAIN, workers=8)] == [1, 1, 0, 1]


def test_a_worker_of_another_release_is_refused():
    with pytest.raises(InputError, match="another release"):
        parallel._mine_batch([], "default", DOMAIN.model_dump_json(), "default-other")


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["-m", "dask", "worker", address, "--no-nanny", "--nthreads", "1"]
    worker += ["--local-directory", tmp_path]
    scheduler = ["-c", f"{UNINSTALL}; from dask.__main__ import main; main()", "scheduler"]
    processes = [
        subprocess.Popen(
            [sys.executable, *command, *local],
            cwd=Path(__file__).parents[3],
            stderr=subprocess.DEVNULL,
        )
        for command in ([*scheduler, "--port", str(port)], worker, worker)
    ]
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_may_lose_a_worker_and_needs_recsite_only_on_workers(mined, cluster):
    (texts, expected), (address, client, worker) = mined, cluster
    results = mine_all(texts, "default", DOMAIN, scheduler=address)
    found = list(islice(results, 1_500))
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2 and all(done.values())
    worker.kill()
    assert found + list(results) == expected
    assert len(client.nthreads()) == 1

    client.run(exec, UNINSTALL, {})
    with pytest.raises(InputError, match="Install this release of Recsite on each"):
        list(mine_all(REMARKS, "default", DOMAIN, scheduler=address))


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
        list(mine_all(REMARKS, "default", DOMAIN, scheduler=address))
