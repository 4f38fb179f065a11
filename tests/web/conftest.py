import re
import subprocess
from contextlib import ExitStack
from typing import NamedTuple

import httpx
import pytest
from helpers import ZHDB


class Server(NamedTuple):
    address: str  # with no slash at its end
    token: str | None
    client: httpx.Client  # which has no token


@pytest.fixture
def serve():
    """`zhdb serve` with these options, in a process of its own."""
    with ExitStack() as stack:

        def serve(*options):
            command = [*ZHDB, "serve", "--port", "0", *map(str, options)]
            process = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            )
            stack.callback(process.terminate)
            line = process.stderr.readline()
            port, token = re.search(r"http://\S+:(\d+)/(?:\?token=(\S+))?", line).groups()
            address = f"http://127.0.0.1:{port}"
            client = httpx.Client(base_url=address, timeout=120, trust_env=False)
            return Server(address, token, stack.enter_context(client))

        yield serve


@pytest.fixture
def library(examples):
    """The example stories, and some reviews."""
    texts = ["味道很好，送餐很快", "太慢了，太难吃了", "=1+1 很好吃", "送餐太慢"]
    reviews = [{"label": n % 2, "price": n, "text": texts[n % 4] + "了" * n} for n in range(16)]
    examples.ingest(reviews, name="reviews", text="text")
    examples.meta("雪信", {"year": 1957})
    return examples
