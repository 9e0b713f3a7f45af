"""Checks our requests with TypeSafe's own SDK, then lets it ask the stand-in."""

import json
import sys

from typesafe_sdk import Choice, Noul, TypeSafeClient
from typesafe_sdk._schemas.models import SystemOneRequest

url, key, ours = sys.argv[1:]
requests = [SystemOneRequest.model_validate(body, extra="forbid") for body in json.loads(ours)]

questions = {
    "pick": Choice(instructions="Which?", criteria={"cart": "link: Cart", "help": "link: Help", "none": "Neither"}),
    "shop": Noul(instructions="Is this a shop?"),
}
with TypeSafeClient(api_key=key, base_url=url) as client:
    answers = client.system_one({"title": "Cart"}, questions).answers

pick = answers["pick"]
seen = {"choice": pick.choice, "probability": pick.probabilities[pick.choice], "noul": answers["shop"].noul}
print(json.dumps({"requests": len(requests), **seen}))
