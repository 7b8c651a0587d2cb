"""A call's future, which tells the channel when the program gives it up."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

Reply = tuple[int, bytearray]


class Call(asyncio.Future[Reply]):
    # Given when the call is sent, since the host expects no gaps between numbers.
    number = 0
    on_cancel: Callable[["Call"], None] | None = None

    def cancel(self, msg: Any = None) -> bool:
        """`Task.cancel` comes here at once, even if the reply is in and has yet to be read."""
        on_cancel, self.on_cancel = self.on_cancel, None
        if on_cancel:
            on_cancel(self)
        return super().cancel(msg)

    def resolve(self, reply: Reply | None) -> None:
        if reply is None:
            self.cancel()
        elif not self.done():
            self.set_result(reply)


def group_cancels(together: Callable[[], AbstractContextManager[None]]) -> None:
    """Has `gather` and `TaskGroup` cancel their tasks inside `together`."""

    def wrap(owner: Any, name: str) -> None:
        plain = getattr(owner, name)

        def grouped(*args: Any, **kwargs: Any) -> Any:
            with together():
                return plain(*args, **kwargs)

        setattr(owner, name, grouped)

    wrap(vars(asyncio.tasks)["_GatheringFuture"], "cancel")
    if group := getattr(asyncio, "TaskGroup", None):
        wrap(group, "_abort")
