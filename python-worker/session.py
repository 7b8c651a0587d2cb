"""One environment: takes runs from the host, one after another, and reports how each ended."""

import asyncio
import atexit
import builtins
import contextvars
import json
import os
import threading
import types
from typing import Any

from . import attachments, codec, exit_steps, frames
from .bindings import CALL_PREFIX, Bindings
from .channel import Channel
from .faults import NotJsonError, TooLargeError
from .image import Image
from .jsonable import jsonable
from .link import Link
from .loops import nesting, waiting
from .loops.top_level import Loop
from .output import Output
from .program import compiler, leftovers, recursion, report, returns, survey
from .program.script import Script
from .recording.fingerprint import fingerprint
from .run import Run, current

_UNWIND_PASSES = 100
# Taken before a program can replace it.
_to_json = json.JSONEncoder().encode


class Session:
    def __init__(self, link: Link) -> None:
        self._channel = Channel(link, self._on_command)
        self._loop = Loop()
        asyncio.set_event_loop(self._loop)
        attachments.connect(self._channel.send)
        self._bindings = Bindings(self._channel)
        self._output = Output(link)
        self._run: Run | None = None
        self._has_passed = False
        self._context = contextvars.copy_context()
        self._script = Script()
        self._output.install()
        atexit._clear()  # Those of preloaded modules are their parent's to run.
        builtins.__dict__.update(attach=attachments.attach, jsonable=jsonable)
        # Programs so often use these two without an import that their meaning is plain.
        builtins.__dict__.update(
            asyncio=asyncio, json=json, inspect=self._output.inspect, Image=Image
        )

    def serve(self) -> dict[str, int]:
        """Returns only after a run that lets the process be reused, with the terms for that."""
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
            if "reuse" in run.request:
                return run.request["reuse"]
            if not run.request["keep"]:
                os._exit(0)

    def _on_command(self, kind: int, number: int, payload: bytearray) -> None:
        if kind == frames.RUN and not payload:
            self._has_passed = self._run is not None and self._run.number == number
        elif kind == frames.RUN:
            self._run = Run(number, codec.decode(payload))
        elif kind == frames.CANCEL and self._run is not None and self._run.number == number:
            self._stop_calls(self._run)
            waiting.cancel_main_thread_tasks()

    def _stop_calls(self, run: Run) -> None:
        run.live = False
        self._channel.abandon_calls()

    def _free_loop(self) -> Loop:
        """A program may have closed the loop, or given it to a thread."""
        if self._loop.is_closed() or self._loop.is_running():
            self._loop = Loop()
        return self._loop

    def _execute(self, run: Run) -> bytes:
        """Runs the program, and returns the frames that end its run."""
        current.set(run)
        if run.request.get("recording"):
            self._channel.send(self._channel.recorder.start(run.request))
        scope, keep = self._script.scope, run.request["keep"]
        self._bindings.install(run, scope)
        self._output.reclaim_streams()
        try:
            try:
                ending = self._run_program(run)
            finally:
                exit_steps.save_everything(scope, run.request["program"], exiting=not keep)
        except BaseException as error:
            ending = _failure(run, report.exception_facts(error, run))
        notes = run.notes + leftovers.unawaited_calls(run, self._loop)
        is_recorded = run.live and run.request.get("recording")
        if keep:
            self._unwind(run)
        if keep and is_recorded and run.request["name"] != "initializer":
            checksum = fingerprint(scope, run.request["program"])
            ending = frames.pack(frames.RECORDING, 0, 1, checksum) + ending
        return b"".join(frames.pack(frames.NOTE, 0, 0, codec.encode(n)) for n in notes) + ending

    def _run_program(self, run: Run) -> bytes:
        source = run.request["program"]
        is_free = run.request["mode"] == "danger-full-access"
        # `multiprocessing` has each process that it starts read the program.
        path = self._script.load(
            run.request["name"], source, is_free and "process" in source.lower()
        )
        body = compiler.parse(source, path)
        unguarded = survey.explore(body, run) if run.request.get("check") else None
        program = compiler.compile_program(body, source, path, has_sdk=bool(run.targets))
        facts = unguarded and survey.report(unguarded, program.code, self._script.scope, run)
        if facts and not self._passes_check(run, facts):
            return frames.pack(frames.RETURN, run.number)
        self._script.keep_source(program.code)
        earlier_threads = leftovers.running_threads()
        end = returns.new_ending()
        try:
            with exit_steps.as_main_program():
                self._evaluate(program)
            ending = self._conclude(run, end.value, end.returned)
        except SystemExit as exit_:
            if exit_.code not in (0, None):
                raise
            ending = self._conclude(run, None, returned=False)
            end.returned = True
        run.notes += leftovers.uncalled_functions(program, run, end.returned)
        with (loop := self._free_loop()).driven():
            loop.close_generators([] if run.request["keep"] else None)
            run.notes += leftovers.unfinished_work(run, loop, earlier_threads)
        return ending

    def _passes_check(self, run: Run, facts: dict[str, Any]) -> bool:
        """The host answers with an empty `run` frame, or cancels the run."""
        self._has_passed = False
        self._channel.send(frames.pack(survey.FRAME, run.number, 0, _to_json(facts).encode()))
        while run.live and not self._has_passed:
            self._channel.pump(True)
        return run.live

    def _evaluate(self, program: compiler.Program) -> None:
        recursion.leave_room()
        if program.needs_loop:
            self._await(self._evaluate_in_loop(program))
            return
        nesting.allow_nesting(False)
        try:
            eval(program.code, self._script.scope)
        finally:
            # Context variables, such as `decimal`'s precision, are retained state too.
            self._context = contextvars.copy_context()

    async def _evaluate_in_loop(self, program: compiler.Program) -> None:
        try:
            if coroutine := eval(program.code, self._script.scope):
                await coroutine
        finally:
            self._context = contextvars.copy_context()

    def _await(self, coroutine: Any) -> Any:
        nesting.allow_nesting(True)
        with (loop := self._free_loop()).driven():
            return loop.run_until_complete(coroutine)

    def _conclude(self, run: Run, value: Any, returned: bool) -> bytes:
        if isinstance(value, types.CoroutineType):
            # A bare `main()` means to run it. A bare tool call is reported as never awaited.
            if not value.__qualname__.startswith(CALL_PREFIX):
                value = self._await(value)
            elif not returned:
                value = None
        if not returned:
            if threading.active_count() > 1 and not run.request["keep"]:
                self._await(leftovers.finish_threads())
            exit_steps.flush_streams()
            if value is not None and run.live and not run.showed:
                self._output.mark(run.request["marker"], "l", run.number)
                self._output.inspect(value)
            return frames.pack(frames.RETURN, run.number)
        try:
            payload = codec.encode(value, run.request["maxOutputBytes"])
        except NotJsonError as error:
            if run.request["lenient"]:
                self._output.inspect(value)
                return frames.pack(frames.RETURN, run.number)
            if isinstance(error, TooLargeError):
                return _failure(run, {"kind": "output-limit"})
            return _failure(run, {"kind": "invalid-output", "fault": str(error)})
        return frames.pack(frames.RETURN, run.number, 0, payload)

    def _unwind(self, run: Run) -> None:
        self._stop_calls(run)
        with (loop := self._free_loop()).driven():
            waiting.cancel_tasks(loop)
            for _ in range(_UNWIND_PASSES):
                if not asyncio.tasks.all_tasks(loop):
                    break
                passed = loop.create_future()
                loop.call_soon(passed.set_result, None)
                loop.run_until(passed.done)
        loop.take_lost_errors()
        loop.offer()


def _failure(run: Run, facts: report.Facts) -> bytes:
    return frames.pack(frames.FAIL, run.number, 0, codec.encode(facts))
