"""JSON-RPC with the program, over its standard input and output."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from typing import Any, TypeAlias

from ._results import TabwireError, error_of

Reply: TypeAlias = Future[dict[str, Any]]

# How long the program may take to close its browser and finish its recordings.
_CLOSE_SECONDS = 60
_INTERNAL_ERROR = -32603
_TOO_LARGE = "limit_exceeded: "
_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()


class Connection:
    """Any number of requests may be open at once, from any thread. Cancelling a reply stops its action."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        if process.stdin is None or process.stdout is None:
            raise ValueError("the process needs pipes")
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._ids = itertools.count(1)
        self._open: dict[int, Reply] = {}
        self._ending: TabwireError | None = None
        self._writing = threading.RLock()
        self._is_inherited = False
        _connections.add(self)
        threading.Thread(target=self._read, name="tabwire", daemon=True).start()
        client = {"name": "tabwire-python", "version": "1"}
        self.greeting = self.request(
            "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        )
        self._write({"method": "notifications/initialized"})

    def request(self, method: str, params: Mapping[str, object]) -> Reply:
        if self._is_inherited:
            raise TabwireError("session_lost", "this Browser is the parent process's", "make a new one after a fork")
        number, reply = next(self._ids), Reply()
        self._open[number] = reply
        reply.add_done_callback(lambda _: self._forget(number, reply))
        try:
            self._write({"id": number, "method": method, "params": params})
        except BaseException:
            reply.cancel()
            raise
        # The reader may have failed the open requests before this one was among them.
        if self._ending:
            _settle(reply, self._ending)
        return reply

    def close(self) -> None:
        """Stops what is running, and returns once the program and its browser have ended."""
        if self._is_inherited:
            return
        ending = self._ending = self._ending or TabwireError("session_lost", "this Browser is closed", "make a new one")
        for reply in list(self._open.values()):
            _settle(reply, ending)
        with self._writing, contextlib.suppress(OSError):
            self._input.close()
        try:
            self._process.wait(_CLOSE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def disown(self) -> None:
        """Lets go of the program's input in a forked child. The program ends only when nobody holds that any more."""
        self._is_inherited = True
        # A thread that the child lacks may hold the file's lock, so the descriptor is replaced under it.
        with contextlib.suppress(ValueError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._input.fileno(), inheritable=False)

    def _forget(self, number: int, reply: Reply) -> None:
        if self._open.pop(number, None) and (reply.cancelled() or self._ending):
            self._write({"method": "notifications/cancelled", "params": {"requestId": number}})

    def _write(self, message: Mapping[str, object]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, allow_nan=False, default=_plain).encode() + b"\n"
        # A program that has ended is noticed by the reader, which also knows why.
        with self._writing, contextlib.suppress(OSError):
            if not self._input.closed:
                self._input.write(line)
                self._input.flush()

    def _read(self) -> None:
        refusal = None
        try:
            with self._output:
                for line in self._output:
                    message = json.loads(line)
                    if "ok" in message:
                        refusal = error_of(message)
                    elif reply := self._open.get(message.get("id")):
                        _settle(reply, message["result"] if "result" in message else _rpc_error(message["error"]))
        finally:
            lost = TabwireError("session_lost", "the tabwire program has ended", "make a new Browser")
            ending = self._ending = refusal or self._ending or lost
            # A cancellation would wait for the writer's lock, and nobody is left to take one.
            while self._open:
                with contextlib.suppress(KeyError):
                    _settle(self._open.popitem()[1], ending)


def _disown_all() -> None:
    for connection in _connections:
        connection.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)


def _settle(reply: Reply, outcome: dict[str, Any] | TabwireError) -> None:
    with contextlib.suppress(InvalidStateError):
        if isinstance(outcome, TabwireError):
            reply.set_exception(outcome)
        else:
            reply.set_result(outcome)


def _rpc_error(error: dict[str, Any]) -> TabwireError:
    if error["code"] == _INTERNAL_ERROR:
        return TabwireError("internal", error["message"], "try again, and report it if it stays")
    if error["message"].startswith(_TOO_LARGE):
        return TabwireError("limit_exceeded", error["message"].removeprefix(_TOO_LARGE), "send less in one call")
    return TabwireError("invalid_arguments", error["message"], "correct the call")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
