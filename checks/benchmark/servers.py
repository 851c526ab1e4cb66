"""Starts the servers under test, on loopback, and reads what they cost."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
HEADERS = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
http {{
  access_log off; keepalive_requests 1000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  upstream stub {{ server 127.0.0.1:{stub}; keepalive 32; }}
  server {{
    listen 127.0.0.1:{port};
    proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffers 16 16k;
    location / {{ proxy_pass http://stub; }}
  }}
}}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    started: float
    prefix: str = "a_"
    # What is different in the `params` of the calls that it gets, and their token.
    call: Mapping[str, object] | None = None
    token: str | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/mcp"

    def cpu_ms(self) -> float:
        """User and system time of all its threads so far."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def ask(self, path: str, body: str | None = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = HEADERS if body else {"Accept": "application/json"}
        try:
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse().read()
        finally:
            connection.close()

    def await_reply(self, expected: bytes) -> float:
        """Milliseconds from its start until it answered a `tools/list` with `expected` in it."""
        while self.process.poll() is None and time.perf_counter() < self.started + 120:
            try:
                if expected in self.ask("/mcp", LIST):
                    return (time.perf_counter() - self.started) * 1000
            except (OSError, http.client.HTTPException):
                pass
            time.sleep(0.002)
        raise SystemExit(f"{self.process.args!r} did not come up")

    def count_records(self) -> int:
        count, cursor = 0, ""
        while True:
            page: dict[str, Any] = json.loads(self.ask(f"/logs?limit=1000{cursor}"))
            count += len(page["calls"])
            if not page["next"]:
                return count
            cursor = f"&cursor={page['next']}"

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


@dataclass
class Lab(ExitStack):
    """Where the programs are. Leaving a `with` block stops whatever was started in it."""

    binaries: Path
    peers: Path
    fastmcp_python: Path
    scratch: Path

    def __post_init__(self) -> None:
        ExitStack.__init__(self)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def start(self, command: Sequence[object], port: int, env: Mapping[str, str]) -> Server:
        folder = self.folder()
        with (folder / "output").open("wb") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env={**os.environ, "PORT": str(port), **env},
                stdout=output,
                stderr=output,
            )
        server = Server(process, port, started)
        self.callback(server.stop)
        return server

    def stub(self, **options: int) -> Server:
        script = Path(__file__).with_name("stub.mjs")
        stub = self.start(["node", script], free_port(), {"OPTIONS": json.dumps(options)})
        stub.await_reply(b"")
        return stub

    def store(self) -> str:
        port = free_port()
        self.start([self.binaries / "portico", "store", "--port", port], port, {}).await_reply(b"")
        return f"http://127.0.0.1:{port}"

    def config(self, more: str = "", **verticals: Server) -> Path:
        path = self.folder() / "portico.toml"
        tables = (f'[verticals.{name}]\nurl = "{stub.url}"\n' for name, stub in verticals.items())
        path.write_text("".join(tables) + more)
        return path

    def portico(self, config: Path, store: str | None) -> Server:
        port = free_port()
        command = [self.binaries / "portico", "dev", "--port", port, "--config", config]
        return self.start(command + (["--store", store] if store else []), port, {})

    def peer(self, command: Sequence[object], stub: Server) -> Server:
        env = {
            "UPSTREAMS": json.dumps({"a": stub.url}),
            "TUNED": "1",
            "NODE_ENV": "production",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        return self.start(command, free_port(), env)

    def baseline(self, stub: Server) -> Server:
        return self.peer(["node", self.peers / "baseline.mjs"], stub)

    def fastmcp(self, stub: Server) -> Server:
        return self.peer([self.fastmcp_python, self.peers / "fastmcp_gateway.py"], stub)

    def nginx(self, stub: Server) -> Server:
        folder, port = self.folder(), free_port()
        (folder / "nginx.conf").write_text(NGINX.format(folder=folder, stub=stub.port, port=port))
        server = self.start(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"], port, {})
        server.prefix = ""
        return server
