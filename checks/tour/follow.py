"""Follows the tour as a reader would: follow.py PAGE PORTICO_PORT MOCK_PORT."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

PATIENCE_SECONDS = 30
STEP = re.compile(
    r"<(?P<link>http://127[^>]+)>|^\$ (?P<command>.*)\n(?P<shown>(?:[^$`].*\n)*)", re.MULTILINE
)

jobs: list[subprocess.Popen[bytes]] = []


def fits(shown: str, printed: str) -> bool:
    """Whether the lines shown were printed, in order. An ellipsis stands for anything."""
    pieces = [re.escape(piece) for piece in re.split("…|\n", shown) if piece]
    return re.search(".*".join(pieces), printed, re.DOTALL) is not None


def run(command: str) -> str:
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def follow(command: str, shown: str) -> None:
    print("$", command, flush=True)
    if command.startswith("kill %"):
        job = jobs[int(command.removeprefix("kill %")) - 1]
        job.terminate()
        job.wait()
        return
    if command.endswith(" &"):
        log = Path(f"job-{len(jobs)}.txt")
        jobs.append(subprocess.Popen(f"exec {command[:-2]} >{log}", shell=True))
        command = f"cat {log}"
    # A reader is slower than this script, so what only reads may take a moment to come true.
    only_reads = command.startswith(("cat ", "curl ", "portico logs"))
    deadline = time.monotonic() + (PATIENCE_SECONDS if only_reads else 0)
    while not fits(shown, printed := run(command)):
        if time.monotonic() > deadline:
            sys.exit(f"The tour shows:\n{shown}\nbut this was printed:\n{printed}")
        time.sleep(0.2)


def main(page: str, portico_port: str, mock_port: str) -> None:
    ports = {"3000": portico_port, "9100": mock_port}
    tour = re.sub("3000|9100", lambda port: ports[port[0]], Path(page).read_text("utf-8"))
    os.environ["PORT"] = portico_port
    steps = list(STEP.finditer(tour))
    if not steps:
        sys.exit(f"{page} has no commands")
    try:
        for step in steps:
            if step["link"]:
                follow(f"curl -s -o /dev/null -w '%{{http_code}}' {step['link']}", "200")
            else:
                follow(step["command"], step["shown"])
    finally:
        for job in jobs:
            job.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
