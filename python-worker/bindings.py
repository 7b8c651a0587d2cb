"""The host's namespaces, as objects that a program calls."""

import asyncio
import builtins
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from . import codec, frames
from .channel import Channel
from .faults import NotJsonError
from .function_names import missing_function, spell
from .run import Run, current
from .values import pack_argument, read_reply

# Starts the name of a call's coroutine, which tells Python's warning about it from others.
CALL_PREFIX = "call of "


class Bindings:
    """Keeps one object per name, so that a function saved earlier calls the current run's host."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._error_classes: dict[str, type[Exception]] = {}
        self._errors: dict[str, dict[str, str] | None] = {}
        self._namespaces: dict[str, Any] = {}
        self._installed: list[tuple[dict[str, Any], str]] = []

    def install(self, run: Run, program_scope: dict[str, Any]) -> None:
        while self._installed:
            scope, key = self._installed.pop()
            scope.pop(key, None)
        first = 0
        for spec in run.request["namespaces"]:
            name, functions, error = spec["global"], spec["functions"], spec.get("errorClass")
            run.targets[name] = dict(
                zip(functions, range(first, first + len(functions)), strict=True)
            )
            first += len(functions)
            self._errors[name] = error
            if name not in self._namespaces:
                self._namespaces[name] = self._namespace(name)
            offered = {name: self._namespaces[name]}
            if name not in sys.stdlib_module_names:
                sys.modules.setdefault(name, offered[name])
            if error:
                offered[error["name"]] = self._error_class(error["name"])
            for key, value in offered.items():
                # Built-in names sit beneath the program's own, so it may shadow them. But one
                # that is taken, such as `list`, is what every module uses.
                scope: Any = program_scope if key in vars(builtins) else vars(builtins)
                scope[key] = value
                self._installed.append((scope, key))

    def _error_class(self, name: str) -> type[Exception]:
        if name not in self._error_classes:
            members = {"__module__": "builtins", "code": None, "data": None}
            self._error_classes[name] = type(name, (Exception,), members)
        return self._error_classes[name]

    def _namespace(self, space: str) -> Any:
        made: dict[str, Callable[..., Any]] = {}

        def names() -> dict[str, int]:
            run = current.get()
            return run.targets.get(space, {}) if run else {}

        def function(name: str) -> Callable[..., Any]:
            if name not in made:
                made[name] = self._function(space, name, 0)
                vars(made[name])["raw"] = self._function(space, name, frames.RAW_TARGET)
            return made[name]

        class Namespace:
            def __getattribute__(self, name: str) -> Any:
                if name in names():
                    return function(name)
                if name.startswith("__"):
                    return object.__getattribute__(self, name)
                raise _unknown_function(AttributeError, space, name, names())

            def __getitem__(self, name: str) -> Any:
                if name in names():
                    return function(name)
                raise _unknown_function(_UnknownNameError, space, str(name), names())

            def __iter__(self) -> Any:
                return iter(names())

            def __dir__(self) -> list[str]:
                return list(names())

            def __repr__(self) -> str:
                return f"<{space}: {len(names())} functions>"

        return Namespace()

    def _function(self, space: str, name: str, offset: int) -> Callable[..., Any]:
        label = spell(space, name)
        qualified = CALL_PREFIX + label

        def call(*args: Any, **kwargs: Any) -> Coroutine[Any, Any, Any]:
            run = current.get()
            if run is None:
                raise RuntimeError(f"{label} was called outside a run.")
            # Arguments are read now: the program may change them before it awaits.
            request = _request(label, args, kwargs, run.request)
            ticket = object(), _calling_line()
            coroutine: Any = self._call(run, ticket, space, name, request, offset)
            coroutine.__qualname__ = qualified
            run.unstarted[ticket] = coroutine
            return coroutine

        call.__name__ = call.__qualname__ = name
        return call

    async def _call(
        self,
        run: Run,
        ticket: tuple[object, int],
        space: str,
        name: str,
        request: tuple[int, bytes],
        offset: int,
    ) -> Any:
        if not run.live:
            if current.get() is run:
                raise asyncio.CancelledError
            raise RuntimeError(f"This call of {spell(space, name)} is from an earlier run.")
        del run.unstarted[ticket]
        target = run.targets.get(space, {}).get(name)
        if target is None:
            message = missing_function(space, name, run.targets.get(space, {}))
            raise self._failure(space, name, message, "UNKNOWN_TOOL")
        call = self._channel.request(request[0], target + offset, request[1])
        del request  # Many calls may be open, each with a large argument.
        kind, payload = await call
        reply = read_reply(payload)
        if kind == frames.RESULT:
            return reply
        raise self._failure(space, **reply)

    def _failure(
        self, space: str, name: str, message: str, code: str | None = None, data: Any = None
    ) -> Exception:
        spec = self._errors[space]
        error = self._error_class(spec["name"])(message) if spec else RuntimeError(message)
        vars(error).update(message=message, code=code, data=data)
        # The function's name is set last, since its property may itself be `code` or `data`.
        if spec:
            vars(error)[spec["memberNameProperty"]] = name
        return error


class _UnknownNameError(KeyError):
    __str__ = Exception.__str__


_UnknownNameError.__name__ = "KeyError"


def _unknown_function(
    kind: type[Exception], space: str, name: str, known: dict[str, int]
) -> Exception:
    error = kind(missing_function(space, name, known))
    vars(error)["code"] = "UNKNOWN_TOOL"
    return error


def _calling_line() -> int:
    caller = sys._getframe(1).f_back
    return caller.f_lineno if caller else 0


def _request(
    label: str, args: tuple[Any, ...], kwargs: dict[str, Any], request: dict[str, Any]
) -> tuple[int, bytes]:
    """The frame to send. A call that cannot be made goes to the host too, which counts it."""
    if not args:
        value = kwargs
    elif len(args) == 1 and not kwargs:
        value = args[0]
    elif len(args) == 1 and isinstance(args[0], dict) and kwargs.keys().isdisjoint(args[0]):
        value = args[0] | kwargs
    else:
        complaint = f"{label} takes keyword arguments or one dict, not positional arguments."
        return frames.MISCALL, codec.encode(complaint)
    try:
        return frames.CALL, pack_argument(value, request)
    except NotJsonError as error:
        return frames.MISCALL, codec.encode(f"The argument of {label} was not sent: {error}"[:4000])
