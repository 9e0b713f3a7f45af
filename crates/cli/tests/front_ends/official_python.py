"""Searches a page through the official MCP client, on each transport with and without a handshake."""

import asyncio
import json
import os
import re
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

program, endpoint, page = sys.argv[1:]


async def search(server, **options):
    async with Client(server, **options) as client:
        [tool] = (await client.list_tools()).tools
        session = {}

        async def browse(**action):
            return (await client.call_tool(tool.name, action | session)).content[0].text

        started = await browse(action="start", url=page)
        if handle := re.match(r"handle: (\w+)", started):
            session["handle"] = handle[1]
        field = re.search(r'"Search books" (@e\d+)', started)[1]
        await browse(action="fill", selector=field, value="moby dick")
        result = await browse(action="click", selector='button "Go"')
        await browse(action="close")
        return result


async def main():
    told = {}
    headers = {"Authorization": f"Bearer {os.environ['TOKEN']}"}
    for suffix, options in [("", {}), (" legacy", {"mode": "legacy"})]:
        command = StdioServerParameters(command=program, args=["mcp"], env=dict(os.environ))
        told["stdio" + suffix] = await search(command, **options)
        async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
            told["http" + suffix] = await search(streamable_http_client(endpoint, http_client=http), **options)
    print(json.dumps(told))


asyncio.run(main())
