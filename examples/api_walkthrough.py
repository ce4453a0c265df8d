"""Create a study, let software agents answer it, and read its results, through the API alone.

With `crowdlab serve` running:

    python examples/api_walkthrough.py http://127.0.0.1:8000 "$(crowdlab key)"
"""

import json
import secrets
import sys
import time
from typing import Any
from urllib.request import Request, urlopen

SITE, KEY = sys.argv[1].rstrip("/"), sys.argv[2]
QUESTION = {"id": "capital", "text": "Is Sydney the capital of Australia?", "kind": "choice"}
# Each agent's answer, and the percentage of the others that it expects to say yes.
AGENTS = [("yes", 90)] * 6 + [("no", 75)] * 4


def call(method: str, path: str, body: Any = None) -> Any:
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    content = None if body is None else json.dumps(body).encode()
    with urlopen(Request(f"{SITE}/api/v1/{path}", content, headers, method=method)) as response:
        return json.load(response)


slug = f"capitals-{secrets.token_hex(3)}"
questions = [QUESTION | {"options": ["yes", "no"], "protocol": "surprisingly_popular"}]
call("POST", "studies/", {"slug": slug, "title": "Capitals, by script", "questions": questions})
call("POST", f"studies/{slug}/open/")

for answer, predicted in AGENTS:
    at = call("POST", f"studies/{slug}/participants/", {"consent": True, "source": "agent"})
    while at["state"] == "step":
        known = {"answer": answer, "predicted": predicted}
        values = {field["name"]: known[field["name"]] for field in at["inputs"]}
        at = call("POST", f"participants/{at['token']}/", {"step": at["step"], "values": values})

call("POST", f"studies/{slug}/truths/", {"truths": {"capital": "no"}})
call("POST", f"studies/{slug}/close/")
while not (page := call("GET", f"studies/{slug}/results/"))["current"]:
    if page["error"]:
        sys.exit(page["error"])
    time.sleep(1)
for row in page["results"]:
    print(f"{row['method']}: {row['estimate']}")
