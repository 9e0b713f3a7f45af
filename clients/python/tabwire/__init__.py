"""A browser for AI agents. Each `Browser` starts the tabwire program, and sends it actions."""

from ._browser import AsyncBrowser, Browser
from ._results import Image, Result, TabwireError, Tool, ToolResult
from ._settings import Settings

__all__ = ["AsyncBrowser", "Browser", "Image", "Result", "Settings", "TabwireError", "Tool", "ToolResult"]
