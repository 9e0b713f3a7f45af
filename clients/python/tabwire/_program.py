"""Finds the tabwire program, and starts it with the caller's settings."""

import importlib.metadata
import json
import os
import subprocess
import sys
from collections.abc import Mapping

from ._results import TabwireError
from ._settings import FLAGS, VARIABLES, StrPath

if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _OWN_GROUP = 0


def start(binary: StrPath | None, env: Mapping[str, str], settings: Mapping[str, object]) -> subprocess.Popen[bytes]:
    words = [os.fspath(binary or _installed()), "mcp", "--json"]
    variables = {**os.environ, **env}
    for name, value in settings.items():
        if name not in VARIABLES and name not in FLAGS:
            raise TypeError(f"there is no setting {name!r}")
        if value is None:
            continue
        # The program takes an empty variable for no setting at all, and a guard must not vanish that way.
        if value == "":
            raise ValueError(f"the setting {name} is empty")
        if name in VARIABLES:
            # Such a value may hold a key, which every user of the machine could read on a command line.
            variables[VARIABLES[name]] = _spelt(value)
        else:
            flag, is_repeated = FLAGS[name]
            items = list(value) if isinstance(value, list | tuple) else [value]
            words += [f"{flag}={_spelt(item)}" for item in (items if is_repeated else [items])]
    try:
        # In a group of its own, the program outlives a Ctrl-C, which then cancels only the action.
        return subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            start_new_session=True,
            creationflags=_OWN_GROUP,
        )
    except OSError as error:
        hint = "install tabwire's wheel for this system, or give the program's path as binary"
        raise TabwireError("launch_failed", f"cannot run {words[0]}: {error.strerror}", hint) from error


def _spelt(value: object) -> str:
    return str(value) if isinstance(value, str | os.PathLike) else json.dumps(value, default=os.fspath)


def _installed() -> str:
    """The program that came in this package's wheel, or else a name to look up on PATH."""
    for package in importlib.metadata.distributions(name="tabwire"):
        for file in package.files or []:
            if file.name in ("tabwire", "tabwire.exe") and os.path.isfile(path := str(file.locate())):
                return path
    return "tabwire"
