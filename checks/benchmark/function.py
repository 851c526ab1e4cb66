"""Runs the mcp function's binary against a minimal Lambda Runtime API."""

import http.client
import json
import select
import socket
import time
from io import BufferedReader

from servers import HEADERS, Lab, Server


class Function:
    """One instance, which gets its events one at a time, as on Lambda."""

    def __init__(self, lab: Lab, env: dict[str, str]) -> None:
        self.listener = lab.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.listener.settimeout(30)
        port = self.listener.getsockname()[1]
        runtime = {
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{port}",
            "AWS_LAMBDA_FUNCTION_NAME": "mcp",
            "AWS_LAMBDA_FUNCTION_VERSION": "1",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "512",
        }
        self.server: Server = lab.start([lab.binaries / "mcp"], port, {**runtime, **env})
        self.readers: dict[socket.socket, BufferedReader] = {}

    def invoke(self, body: str, expected: str) -> None:
        event = {
            "version": "2.0",
            "rawPath": "/mcp",
            "headers": {"host": "hub.example", **HEADERS},
            "requestContext": {"stage": "$default", "timeEpoch": 0, "http": {"method": "POST"}},
            "body": body,
        }
        deadline = int(time.time() * 1000) + 29_000
        headers = f"lambda-runtime-aws-request-id: 1\r\nlambda-runtime-deadline-ms: {deadline}\r\n"
        self.answer(self.receive()[0], headers, json.dumps(event))
        connection, reply = self.receive()
        self.answer(connection, "", "")
        if expected.encode() not in reply:
            raise SystemExit(f"the function answered {reply[:500]!r}")

    def receive(self) -> tuple[socket.socket, bytes]:
        """The runtime's next request, on whichever of its connections it comes."""
        while True:
            ready, _, _ = select.select([self.listener, *self.readers], [], [], 30)
            if not ready:
                raise SystemExit("the function has gone silent")
            if ready[0] is self.listener:
                connection, _ = self.listener.accept()
                self.readers[connection] = connection.makefile("rb")
            elif (reader := self.readers[ready[0]]).readline():
                length = http.client.parse_headers(reader).get("content-length", "0")
                return ready[0], reader.read(int(length))
            else:
                del self.readers[ready[0]]

    @staticmethod
    def answer(connection: socket.socket, headers: str, body: str) -> None:
        head = f"HTTP/1.1 200 OK\r\n{headers}content-length: {len(body)}\r\n\r\n"
        connection.sendall((head + body).encode())
