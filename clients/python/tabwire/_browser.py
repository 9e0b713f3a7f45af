"""The blocking client and its async twin."""

import asyncio
import json
import weakref
from collections.abc import Coroutine, Mapping
from typing import Any, Self, Unpack

from . import _program
from ._actions import Actions
from ._connection import Connection, Reply
from ._results import Result, TabwireError, Tool, ToolResult, action_result, refused_call, tool_list, tool_result
from ._settings import Settings, StrPath


class _Client:
    def __init__(
        self, *, binary: StrPath | None = None, env: Mapping[str, str] | None = None, **settings: Unpack[Settings]
    ) -> None:
        """Starts the program. The browser itself starts with the first action that needs it.

        Args:
            binary: The tabwire program, in place of the package's own.
            env: More environment variables for it, such as keys and the values of secrets.
            settings: They win over the environment and the settings files.
        """
        self._connection = Connection(_program.start(binary, env or {}, settings))
        self._close = weakref.finalize(self, self._connection.close)

    def _call_tool(self, name: str, arguments: Mapping[str, object] | str) -> Reply:
        try:
            parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
            if not isinstance(parsed, Mapping):
                raise TabwireError("invalid_arguments", "the arguments are not a JSON object", "call again")
            return self._connection.request("tools/call", {"name": name, "arguments": parsed})
        except (ValueError, RecursionError) as error:
            raise TabwireError("invalid_arguments", f"the arguments are not JSON: {error}", "call again") from error


class Browser(_Client, Actions[Result]):
    """A browser with a method for each action. A `KeyboardInterrupt` stops the action, and the browser stays usable."""

    def __enter__(self) -> Self:
        try:
            _wait(self._connection.greeting)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, action: Mapping[str, object]) -> Result:
        """Runs an action that is given as `tabwire run` takes it."""
        return action_result(_wait(self._connection.request("tabwire/act", action)))

    def tools(self) -> list[Tool]:
        """The tools to offer a model."""
        return tool_list(_wait(self._connection.request("tools/list", {})))

    def dispatch(self, name: str, arguments: Mapping[str, object] | str) -> ToolResult:
        """Runs a model's call of a tool. A failed action is a result for the model, and raises nothing."""
        try:
            return tool_result(_wait(self._call_tool(name, arguments)))
        except TabwireError as error:
            return refused_call(error)

    def close(self) -> None:
        """Ends the program and its browser."""
        self._close()


class AsyncBrowser(_Client, Actions[Coroutine[Any, Any, Result]]):
    """As `Browser`, for asyncio. Cancelling a task stops its action."""

    async def __aenter__(self) -> Self:
        try:
            await asyncio.wrap_future(self._connection.greeting)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def call(self, action: Mapping[str, object]) -> Result:
        """Runs an action that is given as `tabwire run` takes it."""
        return action_result(await asyncio.wrap_future(self._connection.request("tabwire/act", action)))

    async def tools(self) -> list[Tool]:
        """The tools to offer a model."""
        return tool_list(await asyncio.wrap_future(self._connection.request("tools/list", {})))

    async def dispatch(self, name: str, arguments: Mapping[str, object] | str) -> ToolResult:
        """Runs a model's call of a tool. A failed action is a result for the model, and raises nothing."""
        try:
            return tool_result(await asyncio.wrap_future(self._call_tool(name, arguments)))
        except TabwireError as error:
            return refused_call(error)

    async def close(self) -> None:
        """Ends the program and its browser."""
        await asyncio.to_thread(self._close)


def _wait(reply: Reply) -> dict[str, Any]:
    try:
        return reply.result()
    finally:
        reply.cancel()
