"""What calls return and raise."""

import json
from dataclasses import dataclass
from typing import Any, TypeAlias, TypedDict

Result: TypeAlias = dict[str, Any]
"""The result of an action, with the fields that `tabwire run` prints."""


class TabwireError(Exception):
    """A failed action. `result` has the rest of what it reported, such as the rows that were collected so far."""

    def __init__(self, code: str, message: str, hint: str, result: Result | None = None) -> None:
        super().__init__(code, message, hint, result)
        self.code = code
        self.message = message
        self.hint = hint
        self.result: Result = result or {}

    def __str__(self) -> str:
        return f"{self.code}: {self.message}\nhint: {self.hint}"

    @property
    def input_sent(self) -> bool | None:
        """Whether the page got input before the failure, if that is known."""
        sent: bool | None = self.result.get("error", {}).get("inputSent")
        return sent


class Tool(TypedDict):
    """The definition of a tool, for a model."""

    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(frozen=True)
class Image:
    """A picture, in base64."""

    mime_type: str
    data: str


@dataclass(frozen=True)
class ToolResult:
    """What to show a model after its call of a tool. What a page wrote is marked as untrusted in `text`."""

    text: str
    is_error: bool
    images: tuple[Image, ...] = ()


def error_of(result: Result) -> TabwireError:
    error = result["error"]
    return TabwireError(error["code"], error["message"], error["hint"], result)


def action_result(reply: dict[str, Any]) -> Result:
    result: Result = json.loads(reply["json"])
    if not result["ok"]:
        raise error_of(result)
    return result


def tool_list(reply: dict[str, Any]) -> list[Tool]:
    return [
        Tool(name=it["name"], description=it["description"], input_schema=it["inputSchema"]) for it in reply["tools"]
    ]


def tool_result(reply: dict[str, Any]) -> ToolResult:
    parts = reply["content"]
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    images = tuple(Image(part["mimeType"], part["data"]) for part in parts if part["type"] == "image")
    return ToolResult(text, reply["isError"], images)


def refused_call(error: TabwireError) -> ToolResult:
    """Puts a fault in a model's call into words that it can learn from. Any other fault is the program's to handle."""
    if error.code not in ("invalid_arguments", "limit_exceeded"):
        raise error
    return ToolResult(f"error {error}", is_error=True)
