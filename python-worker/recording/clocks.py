"""Records what the program's main thread reads from the clocks, and gives it the same again."""

import datetime
import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ..native import replace_native
from .archives import follow_archives

# After this many different readings, a clock ticks more and more coarsely, which bounds the record.
_EXACT_READINGS = 1000
# How often these read a clock differs from one pass to the next, and the program never sees it.
_UNRECORDED = ("asyncio", "polyptc_worker", "queue", "selectors", "subprocess", "threading")


class Clock:
    """In nanoseconds. A reading is recorded with how many times in a row it was given."""

    def __init__(self, real: Callable[[], int], skips_pauses: bool) -> None:
        self._real = real
        self._skips_pauses = skips_pauses
        self._offset = 0
        self._last = self._readings = 0
        self._earlier: deque[list[int]] = deque()
        self.new: list[list[int]] = []

    def start(self, earlier: list[list[int]]) -> None:
        self._earlier, self.new, self._readings = deque(earlier), [], 0

    def now(self) -> int:
        return self._real() + self._offset

    def read(self) -> int:
        if self._earlier:
            reading = self._earlier[0]
            reading[1] -= 1
            if reading[1] == 0:
                self._earlier.popleft()
            if self._skips_pauses:
                self._offset = reading[0] - self._real()
            return reading[0]
        value = self.now()
        if self._readings < _EXACT_READINGS or abs(value - self._last) > self._readings * 1000:
            self._last = value
            self._readings += 1
        if self.new and self.new[-1][0] == self._last:
            self.new[-1][1] += 1
        else:
            self.new.append([self._last, 1])
        return self._last

    def keep(self, value: int) -> int:
        """Records a time that was read elsewhere, or gives the one that is on record."""
        if self._earlier:
            return self.read()
        self.new.append([value, 1])
        return value


class Clocks:
    def __init__(self) -> None:
        self.is_recording = False
        self.wall = Clock(time.time_ns, skips_pauses=False)
        # Another machine's monotonic clock has another zero, so this one goes on from its record.
        self.steady = Clock(time.perf_counter_ns, skips_pauses=True)
        self.sleeps = self.earlier_sleeps = 0
        self._main = threading.get_ident()
        for name in ("time", "monotonic", "perf_counter"):
            clock = self.wall if name == "time" else self.steady
            replace_native(time, name, self._reader(clock, 1e9))
            replace_native(time, f"{name}_ns", self._reader(clock, None))
        self._follow_sleep()
        self._follow_calendar()
        follow_archives(self._keep_seconds)

    def _records(self) -> bool:
        return self.is_recording and threading.get_ident() == self._main

    def _seconds(self) -> float:
        return (self.wall.read() if self._records() else self.wall.now()) / 1e9

    def _keep_seconds(self, seconds: float) -> float:
        return self.wall.keep(round(seconds * 10**9)) / 10**9 if self._records() else seconds

    def _reader(self, clock: Clock, unit: float | None) -> Callable[[], float]:
        def read() -> float:
            caller = sys._getframe(1)
            if caller.f_code.co_name == "time" and caller.f_back:
                caller = caller.f_back  # It is `loop.time()`, which programs call too.
            module = str(caller.f_globals.get("__name__"))
            # A timeout sets no timer if its deadline is past, so what it reads decides the path.
            is_seen = module == "asyncio.timeouts" or module.partition(".")[0] not in _UNRECORDED
            value = clock.read() if is_seen and self._records() else clock.now()
            return value / unit if unit else value

        return read

    def _follow_sleep(self) -> None:
        plain = time.sleep

        def sleep(seconds: float) -> None:
            if not self._records():
                return plain(seconds)
            if self.earlier_sleeps > 0:
                self.earlier_sleeps -= 1
                return plain(min(seconds, 0))
            self.sleeps += 1
            return plain(seconds)

        replace_native(time, "sleep", sleep)

    def _follow_calendar(self) -> None:
        """These are written in C, and read the system's clock by themselves."""
        seconds = self._seconds

        def with_default(name: str, position: int, default: Callable[[], Any]) -> None:
            plain = getattr(time, name)

            def call(*args: Any) -> Any:
                absent = len(args) == position or args[position:] == (None,)
                return plain(*args[:position], default()) if absent else plain(*args)

            replace_native(time, name, call)

        for name in ("localtime", "gmtime", "ctime"):
            with_default(name, 0, seconds)
        with_default("asctime", 0, time.localtime)
        with_default("strftime", 1, time.localtime)

        def now(cls: Any, tz: Any = None) -> Any:
            return cls.fromtimestamp(seconds(), tz)

        def utcnow(cls: Any) -> Any:
            return now(cls, datetime.timezone.utc).replace(tzinfo=None)

        def today(cls: Any) -> Any:
            return cls.fromtimestamp(seconds())

        # A subclass in their place would fail every test for the exact type.
        for owner, method in (
            (datetime.datetime, now),
            (datetime.datetime, utcnow),
            (datetime.date, today),
        ):
            gc.get_referents(vars(owner))[0][method.__name__] = classmethod(method)
        (getattr(sys, "_clear_internal_caches", None) or vars(sys)["_clear_type_cache"])()
