"""A web server on loopback that gives scripted replies and records the requests."""

import json
import ssl
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pandas as pd


@dataclass
class Reply:
    body: object  # bytes go as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP, SILENCE = object(), object()


def queries(*texts):
    ids = [f"q{number}" for number in range(1, len(texts) + 1)]
    return pd.DataFrame({"topic_id": "t", "query_id": ids, "query_text": texts})


def hit(id_, score=1.0, **source):
    return {"_id": str(id_), "_score": score, "_source": source or {"id": id_, "title": "T", "abstract": "A"}}


def found(*hits, **more):
    shards = {"total": 2, "successful": 2, "failed": 0}
    return Reply({"timed_out": False, "_shards": shards, "hits": {"hits": list(hits)}} | more)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        address, replies = urlsplit(self.path), self.server.replies
        request = SimpleNamespace(
            method=self.command,
            path=address.path,
            params=dict(parse_qsl(address.query)),
            login=self.headers["Authorization"],
            body=self.rfile.read(int(self.headers["Content-Length"] or 0)),
        )
        self.server.seen.append(request)
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply is SILENCE:
            self.server.closing.wait()
        elif reply is not HANG_UP:
            self.send(reply(request) if callable(reply) else reply)

    do_GET = do_POST = do_PUT = answer

    def send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(*replies, certificate=None):
    """A server with `url` and `seen`. Its replies come in order, and the last one repeats."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.seen, server.closing = list(replies), [], threading.Event()
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
