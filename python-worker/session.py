"""One environment: takes runs from the host, one after another, and reports how each ended."""

import asyncio
import atexit
import builtins
import contextvars
import json
import os
import sys
import threading
import types
from typing import Any

from . import codec, exit_steps, frames
from .bindings import CALL_PREFIX, Bindings
from .channel import Channel
from .faults import NotJsonError, TooLargeError
from .link import Link
from .loop import Loop, adopt
from .output import Image, Output
from .program import abandoned, compiler, leftovers, report
from .run import Run, current

_UNWIND_PASSES = 100


class Session:
    def __init__(self, link: Link) -> None:
        self._loop = Loop(link)
        self._channel = Channel(link, self._loop, self._on_command)
        self._bindings = Bindings(self._channel)
        self._output = Output(link)
        self._run: Run | None = None
        self._context = contextvars.copy_context()
        self._main = types.ModuleType("__main__")
        vars(self._main).update(__builtins__=builtins, __file__=os.path.abspath("program.py"))
        sys.modules["__main__"] = self._main
        sys.argv = ["program.py"]
        sys.path.append(os.getcwd())
        self._output.install()
        adopt(self._loop)
        abandoned.follow_races()
        atexit._clear()  # Those of preloaded modules are their parent's to run.
        # Programs so often use these two without an import that their meaning is plain.
        builtins.__dict__.update(
            asyncio=asyncio, json=json, inspect=self._output.inspect, Image=Image
        )

    def serve(self) -> None:
        self._channel.send(frames.pack(frames.READY, frames.PROTOCOL_VERSION))
        while True:
            while self._run is None:
                self._channel.pump(True)
            run = self._run
            ending = self._context.copy().run(self._execute, run)
            run.live = False
            self._run = None
            self._output.mark(run.request["marker"], "e", run.number)
            self._channel.end_run(ending)
            if not run.request["keep"]:
                os._exit(0)

    def _on_command(self, kind: int, number: int, payload: bytearray) -> None:
        if kind == frames.RUN:
            self._run = Run(number, codec.decode(payload))
        elif kind == frames.CANCEL and self._run is not None and self._run.number == number:
            self._cancel_work(self._run)

    def _cancel_work(self, run: Run) -> None:
        run.live = False
        self._channel.abandon_calls()
        for task in asyncio.all_tasks(self._loop):
            task.cancel()

    def _execute(self, run: Run) -> bytes:
        """Runs the program, and returns the frames that end its run."""
        current.set(run)
        scope, keep = vars(self._main), run.request["keep"]
        self._bindings.install(run, scope)
        self._output.reclaim_streams()
        notes: list[report.Facts] = []
        try:
            try:
                ending = self._run_program(run, notes)
            finally:
                exit_steps.save_everything(scope, exiting=not keep)
        except BaseException as error:
            ending = _failure(run, report.exception_facts(error, run))
        notes += leftovers.unawaited_calls(run)
        if keep:
            self._unwind(run)
        return b"".join(frames.pack(frames.NOTE, 0, 0, codec.encode(n)) for n in notes) + ending

    def _run_program(self, run: Run, notes: list[report.Facts]) -> bytes:
        program = compiler.compile_program(run.request, vars(self._main))
        earlier_threads = leftovers.running_threads()
        result = None
        try:
            result = self._loop.run_until_complete(self._start(program))
            ending = self._conclude(run, result)
        except SystemExit as exit_:
            if exit_.code not in (0, None):
                raise
            ending = frames.pack(frames.RETURN, run.number)
        notes += leftovers.uncalled_functions(program, run, not isinstance(result, compiler.End))
        notes += leftovers.unfinished_work(run, self._loop, earlier_threads)
        return ending

    async def _start(self, program: compiler.Program) -> Any:
        try:
            return await program.start()
        finally:
            # Context variables, such as `decimal`'s precision, are retained state too.
            self._context = contextvars.copy_context()

    def _conclude(self, run: Run, result: Any) -> bytes:
        returned = not isinstance(result, compiler.End)
        value = result if returned else result.last_expression
        if isinstance(value, types.CoroutineType):
            # A bare `main()` means to run it. A bare tool call is reported as never awaited.
            if not value.__qualname__.startswith(CALL_PREFIX):
                value = self._loop.run_until_complete(value)
            elif not returned:
                value = None
        if not returned:
            if threading.active_count() > 1 and not run.request["keep"]:
                self._loop.run_until_complete(leftovers.finish_threads())
            exit_steps.flush_streams()
            if value is not None and run.live and not run.showed:
                self._output.mark(run.request["marker"], "l", run.number)
                self._output.inspect(value)
            return frames.pack(frames.RETURN, run.number)
        try:
            payload = codec.encode(value, run.request["maxOutputBytes"])
        except TooLargeError:
            return _failure(run, {"kind": "output-limit"})
        except NotJsonError as error:
            return _failure(run, {"kind": "invalid-output", "fault": str(error)})
        return frames.pack(frames.RETURN, run.number, 0, payload)

    def _unwind(self, run: Run) -> None:
        self._cancel_work(run)
        for _ in range(_UNWIND_PASSES):
            if not asyncio.all_tasks(self._loop):
                break
            passed = self._loop.create_future()
            self._loop.call_soon(passed.set_result, None)
            self._loop.run_until(passed.done)
        self._loop.take_lost_errors()


def _failure(run: Run, facts: report.Facts) -> bytes:
    return frames.pack(frames.FAIL, run.number, 0, codec.encode(facts))
