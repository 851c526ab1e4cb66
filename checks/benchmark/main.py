"""The benchmark's experiments. Each prints Markdown; docs/performance.md says what they mean."""

import argparse
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median

import load
from counting import DELAY, CountingStore
from function import Function
from load import Run
from servers import LIST, Lab, Server

ROUNDS = 3
STARTS = 7
INVOCATIONS = 3000
# About 4 MB, in as many values as fit.
NESTED = 222_000
ADAPTER = """
[verticals.a.aliases.old_search]
tool = "tool_1"
adapter = { rename_arguments = { q = "query" }, rename_results = { hits = "items" } }
"""
SIGN_IN = """
tools.tool_1.scopes = ["read"]

[access.oauth]
issuer = "https://issuer.example"
audience = "benchmark"
jwks_url = "http://127.0.0.1:{port}/jwks"
"""


def row(*cells: object) -> None:
    shown = (f"{cell:.3g}" if isinstance(cell, float) and cell < 100 else cell for cell in cells)
    shown = (f"{cell:,.0f}" if isinstance(cell, float) else cell for cell in shown)
    print("|", " | ".join(map(str, shown)), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def cpu(runs: Iterable[Run]) -> float:
    return median(run.cpu_ms for run in runs)


def in_turns(
    servers: Mapping[str, Server], work: Callable[[Server, int], Run], seconds: int
) -> dict[str, list[Run]]:
    """A warm-up and then the rounds, interleaved so that a noisy minute hits all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in servers}
    for _ in range(1 + ROUNDS):
        for name, server in servers.items():
            runs[name].append(work(server, seconds))
    return runs


def ready(server: Server) -> Server:
    server.await_reply(b"tool_1")
    return server


def start_ms(start: Callable[[], Server]) -> float:
    def once() -> float:
        server = start()
        elapsed = server.await_reply(b"tool_1")
        server.stop()
        return elapsed

    return median(once() for _ in range(STARTS))


def function_env(lab: Lab, stub: Server) -> dict[str, str]:
    """The environment of a function whose store holds the stub's catalog."""
    env = {"PORTICO_CONFIG": str(lab.config(a=stub)), "PORTICO_STORE": lab.store()}
    target = ["--config", env["PORTICO_CONFIG"], "--store", env["PORTICO_STORE"]]
    subprocess.run([lab.binaries / "portico", "refresh", *target], check=True, capture_output=True)
    return env


def function_start_ms(lab: Lab, env: dict[str, str]) -> float:
    function = Function(lab, env)
    function.invoke(LIST, "a_tool_499")
    elapsed = (time.perf_counter() - function.server.started) * 1000
    function.server.stop()
    return elapsed


def against_peers(lab: Lab, seconds: int) -> None:
    stub = lab.stub()
    config = lab.config(a=stub)
    starters: dict[str, Callable[[], Server]] = {
        "Portico": lambda: lab.portico(config, store=None),
        "TypeScript baseline": lambda: lab.baseline(stub),
        "FastMCP": lambda: lab.fastmcp(stub),
        "nginx": lambda: lab.nginx(stub),
    }
    starts = {name: start_ms(start) for name, start in starters.items()}

    starters["Portico"] = lambda: lab.portico(config, lab.store())
    servers = {name: ready(start()) for name, start in starters.items()}
    calls, lists = in_turns(servers, load.calls, seconds), in_turns(servers, load.lists, seconds)
    figures = {
        name: (cpu(calls[name][1:]), cpu(lists[name][1:]), server.peak_mb(), starts[name])
        for name, server in servers.items()
    }

    table(
        "", "CPU ms a call", "CPU ms a list", "Peak MB", "Start ms", "Calls/s", "p50 ms", "p99 ms"
    )
    for name, (_, *runs) in calls.items():
        speeds = zip(*((run.per_second, run.p50_ms, run.p99_ms) for run in runs), strict=True)
        row(name, *figures[name], *map(median, speeds))

    # wrk does not count the calls that are under way when it stops, but they are recorded.
    answered, stored = (
        sum(run.replies for run in calls["Portico"]),
        servers["Portico"].count_records(),
    )
    print(f"\nPortico answered {answered:,} calls that wrk counted, and stored {stored:,} records.")
    if stored < answered:
        raise SystemExit("records were lost, so these figures do not count")


def against_itself(lab: Lab, seconds: int) -> None:
    def portico(stub: Server, more: str = "") -> Server:
        return ready(lab.portico(lab.config(more, a=stub), lab.store()))

    stub = lab.stub()
    servers = {
        "20 tools, 2 KB result": portico(stub),
        "5,000 tools": portico(lab.stub(tools=5000)),
        "20 KB result": portico(lab.stub(items=240)),
        "An adapter for arguments and result": replace(
            portico(stub, ADAPTER), call={"name": "old_search", "arguments": {"q": "travel mug"}}
        ),
        "Signed in, with RS256": replace(
            portico(stub, SIGN_IN.format(port=stub.port)), token=stub.ask("/token").decode()
        ),
        "A server with sessions": replace(
            portico(lab.stub(sessions=True)), call={"_meta": {"openai/subject": "someone"}}
        ),
    }
    costs = {name: cpu(runs[1:]) for name, runs in in_turns(servers, load.calls, seconds).items()}
    table("Portico against itself", "CPU ms a call", "Relative")
    for name, cost in costs.items():
        row(name, cost, cost / next(iter(costs.values())))


def beside_a_hung_vertical(lab: Lab, seconds: int) -> None:
    portico = ready(lab.portico(lab.config(a=lab.stub(), b=lab.stub(hangCalls=True)), lab.store()))
    load.calls(portico, seconds)
    p99s: dict[str, list[float]] = {
        "alone": [],
        f"while {load.CONNECTIONS} calls to another hang": [],
    }
    alone, beside = p99s.values()
    for _ in range(ROUNDS):
        alone.append(load.calls(portico, seconds).p99_ms)
        hanging = load.start_wrk(portico, load.call_body("b_tool_1"), "", seconds + 2)
        beside.append(load.calls(portico, seconds).p99_ms)
        hanging.communicate()
    table("A healthy vertical", "p99 ms")
    for name, values in p99s.items():
        row(name, median(values))


def store_use(lab: Lab, env: dict[str, str]) -> tuple[float, float]:
    """The store requests of a warm call, and how many round trips they take."""
    store = lab.enter_context(CountingStore(env["PORTICO_STORE"]))
    lab.callback(store.shutdown)
    function, counts = Function(lab, {**env, "PORTICO_STORE": store.url}), []
    for _ in range(21):
        function.invoke(load.call_body("a_tool_1"), "size 23")
        time.sleep(5 * DELAY)
        counts.append(store.take_counts())
    requests, round_trips = map(median, zip(*counts, strict=True))
    return requests, round_trips


def as_a_function(lab: Lab, _seconds: int) -> None:
    large = function_env(lab, lab.stub(tools=500))
    start = median(function_start_ms(lab, large) for _ in range(STARTS))

    env = function_env(lab, lab.stub())
    function, body = Function(lab, env), load.call_body("a_tool_1")
    function.invoke(body, "size 23")
    before = load.settle(function.server)
    for _ in range(INVOCATIONS):
        function.invoke(body, "size 23")
    cost = (load.settle(function.server) - before) / INVOCATIONS
    reader = ready(lab.portico(Path(env["PORTICO_CONFIG"]), env["PORTICO_STORE"]))
    if (stored := reader.count_records()) != INVOCATIONS + 1:
        raise SystemExit(f"{INVOCATIONS + 1} calls left {stored} records")
    requests, round_trips = store_use(lab, env)

    dense = Function(lab, function_env(lab, lab.stub(nested=NESTED)))
    dense.invoke(body, "]]]]]]]]]}")

    table("The `mcp` function", "")
    row("Binary, MB", (lab.binaries / "mcp").stat().st_size / 1e6)
    row("Start with 500 tools, ms", start)
    row("CPU an invocation, ms", cost)
    row("Store requests a call", requests)
    row("Round trips that they take", round_trips)
    row("Peak MB", function.server.peak_mb())
    row("Peak MB with a 4 MB result of nested arrays", dense.server.peak_mb())


EXPERIMENTS = {
    "peers": against_peers,
    "scaling": against_itself,
    "hang": beside_a_hung_vertical,
    "function": as_a_function,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--binaries", "--fastmcp-python", "--scratch"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument(
        "--peers", type=Path, default=Path(__file__).parent, help="other gateways' folder"
    )
    parser.add_argument("--seconds", type=int, default=5, help="of each round")
    parser.add_argument("--only", choices=EXPERIMENTS, action="append")
    args = parser.parse_args()
    for name in args.only or EXPERIMENTS:
        with Lab(args.binaries, args.peers, args.fastmcp_python, args.scratch) as lab:
            EXPERIMENTS[name](lab, args.seconds)


if __name__ == "__main__":
    main()
