"""Runs `portico call` against a collector that reads OTLP with the official protobuf classes."""

import base64
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

bodies: list[bytes] = []


class Collector(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        assert (self.path, self.headers["content-type"]) == ("/v1/traces", "application/json")
        bodies.append(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def with_protobuf_ids(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP's JSON has ids in hex, where protobuf's own JSON mapping has base 64."""
    for name in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[name] = base64.b64encode(bytes.fromhex(fields[name])).decode()
    return fields


def span_of(arguments: dict[str, Any]) -> Span:
    command = [os.environ["PORTICO"], "call", "hotel_searchHotels", json.dumps(arguments)]
    subprocess.run(command, check=False, stdout=subprocess.DEVNULL)
    body = bodies.pop()
    assert b"Berlin" not in body
    # This refuses any field that the definitions do not have, and any value of the wrong type.
    message = ParseDict(
        json.loads(body, object_hook=with_protobuf_ids), ExportTraceServiceRequest()
    )
    [resource] = message.resource_spans
    assert resource.resource.attributes[0].key == "service.name"
    span: Span
    [span] = resource.scope_spans[0].spans
    assert (len(span.trace_id), len(span.span_id)) == (16, 8)
    assert (span.name, span.kind) == ("tools/call hotel_searchHotels", Span.SPAN_KIND_SERVER)
    assert 0 < span.start_time_unix_nano < span.end_time_unix_nano
    return span


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Collector)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path("portico.toml").write_text(
        f'[telemetry.otlp]\nurl = "http://127.0.0.1:{server.server_port}"\n'
        '[verticals.hotel]\nbuiltin = "hotel"\n'
    )
    stay = {"destination": "Berlin", "checkIn": "2026-06-01", "adults": 2}
    assert span_of(stay | {"checkOut": "2026-06-04"}).status.code == Status.STATUS_CODE_UNSET
    assert span_of(stay | {"checkOut": "2026-05-04"}).status.code == Status.STATUS_CODE_ERROR
    print("Both spans are valid OTLP.")


if __name__ == "__main__":
    main()
