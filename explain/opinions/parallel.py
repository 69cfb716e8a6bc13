"""Mining a stream of reviews on every core, or on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from threading import Lock
from typing import Any

from critiquing.domain import Domain
from critiquing.types import InputError
from explain.opinions.engines import load_engine
from explain.opinions.engines.base import Engine
from explain.opinions.opinion import Opinion, Passage

_BATCHES_WORTH_A_POOL = 12  # fewer are mined sooner than new processes can start
_BATCHES_AHEAD = 4  # per worker: enough to keep it busy, few enough to bound memory
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60  # after which a worker ends, as it must if the import was killed
_ONE_AT_A_TIME = Lock()  # a Dask worker may have threads, which WordNet's reader cannot serve
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_Submit = Callable[..., Future[list[list[Opinion]]]]  # takes what `_mine_batch` does


def mine_all(
    texts: Iterable[str | Passage],
    engine_name: str,
    domain: Domain,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[list[Opinion]]:
    """Each text's opinions, in order, holding only a few batches at a time."""
    from joblib import cpu_count

    domain_json = domain.model_dump_json()
    engine = _engine(engine_name, domain_json)
    workers = workers or cpu_count()
    batches = _batches(texts, engine.batch_characters)
    first = list(islice(batches, _BATCHES_WORTH_A_POOL))
    batches = chain(first, batches)
    if not scheduler and (workers == 1 or len(first) < _BATCHES_WORTH_A_POOL):
        for batch in batches:
            yield from engine.mine(batch)
        return
    with _cluster(scheduler) if scheduler else _pool(workers) as (submit, size):
        running: deque[Future[list[list[Opinion]]]] = deque()
        for batch in batches:
            running.append(submit(batch, engine_name, domain_json, engine.fingerprint))
            if len(running) > size * _BATCHES_AHEAD:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()


def _batches(texts: Iterable[str | Passage], characters: int) -> Iterator[list[str | Passage]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text if isinstance(text, str) else text.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=2)
def _engine(name: str, domain_json: str) -> Engine:
    return load_engine(name, Domain.model_validate_json(domain_json))


def _mine_batch(
    texts: list[str | Passage], name: str, domain_json: str, fingerprint: str
) -> list[list[Opinion]]:
    with _ONE_AT_A_TIME:
        engine = _engine(name, domain_json)
        if engine.fingerprint != fingerprint:
            raise InputError("A worker has another release of Recsite. Install the same on each.")
        return engine.mine(texts)


@contextmanager
def _pool(workers: int) -> Iterator[tuple[_Submit, int]]:
    # Loky neither forks a process that has threads nor runs the caller's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    with ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, env=_ONE_THREAD) as executor:
        yield partial(executor.submit, _mine_batch), workers


class _SealedBatch:
    """Unpickling it mines it. Dask's scheduler unpickles each task, but not the bytes that one
    holds, so only the workers need Recsite."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _mine_batch, self.arguments


@contextmanager
def _cluster(address: str) -> Iterator[tuple[_Submit, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'recsite[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        executor = client.get_executor(pure=False)

        def submit(*arguments: Any) -> Any:
            return executor.submit(pickle.loads, pickle.dumps(_SealedBatch(*arguments)))

        try:
            yield submit, sum(client.nthreads().values())
        except ImportError as error:
            problem = (
                f"A Dask worker cannot mine: {error}. Install this release of Recsite on each."
            )
            raise InputError(problem) from error
