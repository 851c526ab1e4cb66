"""Stands before a store, to count the requests that it gets and the round trips that they take."""

import http.client
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# Long enough for requests that are sent together to overlap.
DELAY = 0.02


class CountingStore(ThreadingHTTPServer):
    def __init__(self, store: str) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.store, self.url = urlsplit(store).netloc, f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.requests = self.round_trips = self.under_way = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_counts(self) -> tuple[int, int]:
        with self.lock:
            counts = self.requests, self.round_trips
            self.requests = self.round_trips = 0
            return counts


class Relay(BaseHTTPRequestHandler):
    server: CountingStore

    def do_POST(self) -> None:
        counter, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        with counter.lock:
            counter.requests += 1
            counter.round_trips += counter.under_way == 0
            counter.under_way += 1
        time.sleep(DELAY)
        store = http.client.HTTPConnection(counter.store)
        store.request("POST", "/", body, dict(self.headers))
        response = store.getresponse()
        reply = response.read()
        store.close()
        with counter.lock:
            counter.under_way -= 1
        self.send_response_only(response.status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)
