"""Reads the pages that a running job serves on loopback."""

import json
import urllib.request


def text(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
        return page.read().decode()


def get(url):
    return json.loads(text(url))


def checkpoint_size(web_url):
    """The bytes of all state in the newest checkpoint."""
    (job,) = json.loads(text(f"{web_url}/jobs"))["jobs"]
    checkpoints = json.loads(text(f"{web_url}/jobs/{job['id']}/checkpoints"))
    return checkpoints["latest"]["completed"]["state_size"]
