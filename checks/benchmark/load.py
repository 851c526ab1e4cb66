"""Puts a server under load with wrk, checks each reply, and divides the CPU time among them."""

import json
import os
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from servers import LIST, Server

CONNECTIONS = 16


@dataclass
class Run:
    replies: int
    cpu_ms: float
    per_second: float
    p50_ms: float
    p99_ms: float


def call_body(tool: str, changes: Mapping[str, object] | None = None) -> str:
    params = {"name": tool, "arguments": {"query": "travel mug", "limit": 24}, **(changes or {})}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def start_wrk(server: Server, body: str, expected: str, seconds: int) -> subprocess.Popen[str]:
    script = Path(__file__).with_name("replies.lua")
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "-s", str(script)]
    env = {**os.environ, "BODY": body, "EXPECTED": expected}
    if server.token:
        env["AUTHORIZATION"] = f"Bearer {server.token}"
    return subprocess.Popen(
        ["wrk", *options, server.url], env=env, stdout=subprocess.PIPE, text=True
    )


def settle(server: Server) -> float:
    """Its CPU time once it has gone quiet, so that work put off until after a reply counts too."""
    before, after = -1.0, server.cpu_ms()
    while after != before:
        time.sleep(0.5)
        before, after = after, server.cpu_ms()
    return after


def measure(server: Server, body: str, expected: str, seconds: int) -> Run:
    before = settle(server)
    report, _ = start_wrk(server, body, expected, seconds).communicate()
    right, wrong, micros, p50, p99 = map(float, report.splitlines()[-1].split())
    if wrong or not right:
        raise SystemExit(f"{server.process.args!r}: {wrong:.0f} wrong replies, {right:.0f} right")
    cpu_ms = (settle(server) - before) / right
    return Run(int(right), cpu_ms, right / micros * 1e6, p50 / 1000, p99 / 1000)


def calls(server: Server, seconds: int) -> Run:
    return measure(server, call_body(f"{server.prefix}tool_1", server.call), "size 23", seconds)


def lists(server: Server, seconds: int) -> Run:
    return measure(server, LIST, f"{server.prefix}tool_19", seconds)
