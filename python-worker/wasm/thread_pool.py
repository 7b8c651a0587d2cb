"""`multiprocessing`'s ThreadPool without threads: its jobs run one by one, as they are sent."""

import multiprocessing.pool
from collections.abc import Callable, Iterable
from typing import Any

_pool: Any = multiprocessing.pool


class _Jobs:
    """Takes the place of a pool's queue. `results` holds the object that waits for each job."""

    def __init__(self, results: dict[int, Any]) -> None:
        self._results = results

    def put(self, batch: tuple[Iterable[Any], Callable[[int], None] | None]) -> None:
        tasks, set_length = batch
        count = 0
        for job, index, function, args, kwargs in tasks:
            try:
                outcome = True, function(*args, **kwargs)
            except Exception as error:
                outcome = False, error
            if job in self._results:
                self._results[job]._set(index, outcome)
            count += 1
        if set_length:
            set_length(count)


def _initialize(
    pool: Any, processes: int | None = None, initializer: Any = None, initargs: Any = ()
) -> None:
    pool._state, pool._pool, pool._cache = _pool.RUN, [None] * (processes or 1), {}
    pool._taskqueue, pool._change_notifier = _Jobs(pool._cache), None
    if initializer:
        initializer(*initargs)


def _close(pool: Any) -> None:
    pool._state = _pool.CLOSE


def run_pools_in_place() -> None:
    _pool.ThreadPool.__init__ = _initialize
    _pool.ThreadPool.close = _pool.ThreadPool.terminate = _close
    _pool.ThreadPool.join = lambda _: None
