"""`client=client`: the engine's work as Dask tasks. A sweep sends shards, and research sends what the engine cuts."""

import asyncio
import collections
import contextlib
import math
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from backsweep import _core
from backsweep._errors import BackendError, InputError
from backsweep._job import Answer, Job, Research, deliver
from backsweep._progress import ProgressBar
from backsweep._running import perform
from backsweep._settings import Settings

try:
    import distributed
except ImportError as error:
    raise ImportError("`client` needs Dask: pip install 'dask[distributed]'") from error

_Result = TypeVar("_Result")
_Engine = _core.Prepared | _core.TaskRunner

_ROW_BARS_PER_SECOND = 1e9  # Of one core, roughly.
_SCHEDULER_SECONDS = 0.003  # For each task; see bench/cluster.py.
_LONGEST_TASK_SECONDS = 10  # Longer ones would lose much with a worker, and hold up the progress bar.
_TASKS_PER_THREAD = 4
_FEW_TASKS = 16
_MOST_TASKS = 20_000
_POLL_SECONDS = 0.1


def _precision_on_cpu(job: Job) -> str:
    """A CPU has no pairs of floats, and makes their trades in f64."""
    asked = str(job.settings.get("precision", "auto"))
    return "f64" if asked == "f32x2" else asked


class _WorkerJob(distributed.WorkerPlugin):
    """The bars and the engines of one call, on one worker.

    The scheduler keeps a plugin and hands it to each worker that joins, so unlike scattered data it outlives them.
    """

    def __init__(self, job: Job, engine_type: type[_Engine]) -> None:
        self.job = job
        self._engine_type = engine_type

    def setup(self, worker: distributed.Worker) -> None:
        self._lock = threading.Lock()
        self._own = threading.local()
        self._watches: set[_core.Watch] = set()
        self._is_over = False
        self._gpu: _Engine | None = None
        self._is_auto = self.job.settings.get("backend", "auto") == "auto"
        self._tries_gpu = self.job.settings.get("backend", "auto") in ("auto", "cuda", "opencl")

    def teardown(self, worker: distributed.Worker) -> None:
        """Dask cannot stop a task that has started, but the engine can."""
        self._is_over = True
        for watch in self._watches.copy():
            watch.cancel()

    def run(self, work: Callable[[Any, _core.Watch], _Result]) -> _Result:
        settings = self.job.settings
        backend = str(settings.get("backend", "auto"))
        if self._tries_gpu:
            try:
                return self._run_on(self._gpu_engine(), work)
            except BackendError:
                if backend != "auto" or settings.get("device"):
                    raise
                self._tries_gpu = False
        # Dask runs as many tasks at once as the worker has threads, so each takes one core.
        if not hasattr(self._own, "engine"):
            self._own.engine = self._start("cpu" if backend == "auto" else backend)
        return self._run_on(self._own.engine, work)

    def _start(self, backend: str) -> _Engine:
        is_without_gpu = backend == "cpu" and self._is_auto
        precision = _precision_on_cpu(self.job) if is_without_gpu else self.job.settings.get("precision", "auto")
        # The other GPUs of its machine may have workers of their own.
        device = self.job.settings.get("device") or ("cuda:0" if backend == "cuda" else "")
        threads = self.job.settings.get("threads", 1)
        subject = self.job.subject(backend=backend, device=device, precision=precision, threads=threads)
        return perform(lambda _: self._engine_type(subject))

    def _gpu_engine(self) -> _Engine:
        with self._lock:
            named = str(self.job.settings.get("backend", "auto"))
            self._gpu = self._gpu or self._start(
                named if named != "auto" or self.job.settings.get("device") else "cuda"
            )
            return self._gpu

    def _run_on(self, engine: _Engine, work: Callable[[Any, _core.Watch], _Result]) -> _Result:
        watch = _core.Watch()
        self._watches.add(watch)
        if self._is_over:
            watch.cancel()
        try:
            return perform(lambda _: work(engine, watch), watch=watch)
        finally:
            self._watches.remove(watch)


class _ClientCleanup(distributed.SchedulerPlugin):
    """Frees the workers of a client that died in the middle of a call, such as a restarted notebook."""

    name = "backsweep"
    idempotent = True

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        for name in list(scheduler.worker_plugins):
            if name.startswith(f"backsweep-{client}-"):
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)


def _held(plugin: str) -> _WorkerJob:
    held = distributed.get_worker().plugins.get(plugin)
    if not isinstance(held, _WorkerJob):
        raise BackendError.at("", "a worker did not get the bars", "check that it has this version of backsweep")
    return held


def _run_shard(number: int, count: int, plugin: str) -> _core.Shard:
    held = _held(plugin)
    settings = held.job.settings | {"shard": f"{number}/{count}", "will_merge": True}
    return held.run(lambda engine, watch: _core.Prepared.shard(engine, settings, watch))


def _run_task(task: bytes, plugin: str) -> bytes:
    return _held(plugin).run(lambda engine, watch: _core.TaskRunner.run(engine, task, watch))


def count_tasks(combinations: int, bars: float, threads: int) -> int:
    seconds = combinations * bars / _ROW_BARS_PER_SECOND
    # The scheduler's time grows with the number of tasks, and the wait for the last one shrinks. Here they are equal.
    balanced = min(math.sqrt(seconds / _SCHEDULER_SECONDS), _TASKS_PER_THREAD * threads)
    wanted = max(balanced, seconds / _LONGEST_TASK_SECONDS, min(threads, _FEW_TASKS), 1)
    return int(min(wanted, combinations, _MOST_TASKS))


def _is_open(client: Any) -> bool:
    return client.status not in ("closing", "closed")


@contextlib.contextmanager
def _while_open(client: object) -> Iterator[None]:
    """Checks the client. What Dask raises once it is closed says nothing of why."""
    if not isinstance(client, distributed.Client) or client.asynchronous:
        raise InputError("`client` takes a Dask client that is not asynchronous, such as distributed.Client(address)")
    remedy = "connect a new one with distributed.Client(address)"
    if not _is_open(client):
        raise InputError.at("`client`", "is closed", remedy)
    try:
        yield
    except Exception as error:
        if _is_open(client):
            raise
        raise BackendError.at("`client`", "was closed, or lost its scheduler, during the call", remedy) from error


@contextlib.contextmanager
def _sent(job: Job, engine_type: type[_Engine], client: Any) -> Iterator[str]:
    name = f"backsweep-{client.id}-{uuid.uuid4().hex}"
    client.register_plugin(_ClientCleanup())
    # Each of these raises if a worker dies as it is told, though the others have heard.
    try:
        with contextlib.suppress(OSError):
            client.register_plugin(_WorkerJob(job, engine_type), name=name)
        yield name
    finally:
        # After a closed client, _ClientCleanup does this.
        if _is_open(client):
            with contextlib.suppress(OSError, ValueError):
                client.unregister_worker_plugin(name)


def _gather(client: Any, plugin: str, count: int, combinations: int, progress: bool | None) -> list[_core.Shard]:
    futures = client.map(_run_shard, range(1, count + 1), count=count, plugin=plugin, key="backsweep", pure=False)
    shards: list[_core.Shard] = []
    try:
        with ProgressBar(progress) as bar:
            arrivals: Any = distributed.as_completed
            for batch in arrivals(futures, loop=client.loop).batches():
                shards += client.gather(batch)
                # Otherwise Dask would work them out again if their worker died.
                for future in batch:
                    future.release()
                bar.show("sweeping", combinations * len(shards) / count, combinations)
    finally:
        if len(shards) < count and _is_open(client):
            client.cancel(futures)
    return shards


class _Tasks:
    """What the engine asks of a cluster: see src/research/cluster/cluster.h. It calls from its own thread."""

    def __init__(self, client: Any, plugin: str) -> None:
        self._client = client
        self._plugin = plugin
        self._left: collections.deque[Any] = collections.deque()
        self.count = 0

    def threads(self) -> int:
        return _threads_of(self._client)

    def tasks_for(self, rows: int, bars: float) -> int:
        return count_tasks(rows, bars, self.threads())

    def submit(self, task: bytes) -> None:
        self.count += 1
        # Answers are taken in order, so the task of a worker that died must run again before any later one.
        key = f"backsweep-{uuid.uuid4().hex}"
        self._left.append(self._client.submit(_run_task, task, self._plugin, key=key, priority=-self.count))

    def take(self) -> bytes | None:
        oldest = self._left[0]
        try:
            # Unlike `result`, this leaves the answer's journey out of the time allowed.
            oldest.exception(timeout=_POLL_SECONDS)
        except asyncio.TimeoutError:
            return None
        answer: bytes = oldest.result()
        # Otherwise Dask would work it out again if its worker died.
        self._left.popleft().release()
        return answer

    def drop_rest(self) -> None:
        left, self._left = self._left, collections.deque()
        if _is_open(self._client):
            self._client.cancel(list(left))


def _threads_of(client: Any) -> int:
    """A cluster that has no worker yet is expected to get one."""
    return max(int(sum(client.nthreads().values())), 1)


def _own_subject(job: Job) -> _core.Subject:
    """This machine only checks the call, weighs the workers' rows and traces a few, for which it needs no GPU."""
    backend = "reference" if job.settings.get("backend") == "reference" else "cpu"
    return job.subject(backend=backend, device="", precision=_precision_on_cpu(job))


def research_on_cluster(work: Research, job: Job, client: object, settings: Settings) -> Answer:
    subject = _own_subject(job)
    with _while_open(client), _sent(job, _core.TaskRunner, client) as plugin:
        tasks = _Tasks(client, plugin)
        try:
            answer = perform(
                lambda watch: work(subject, settings | {"cluster": tasks}, watch), settings.get("progress")
            )
        finally:
            tasks.drop_rest()
    answer["facts"]["tasks"] = tasks.count
    return answer


def sweep_on_cluster(job: Job, client: distributed.Client) -> Answer:
    subject, progress = _own_subject(job), job.settings.get("progress")
    combinations = perform(lambda watch: _core.Prepared(subject).combinations(watch), progress)
    with _while_open(client):
        count = count_tasks(combinations, job.bar_count, _threads_of(client))
        with _sent(job, _core.Prepared, client) as plugin:
            shards = _gather(client, plugin, count, combinations, progress)
    answer = perform(lambda _: subject.merge(shards, job.settings))
    answer["facts"]["tasks"] = count
    return deliver(answer, job.settings)
