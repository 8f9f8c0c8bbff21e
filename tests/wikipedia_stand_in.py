"""A local server that answers action=query as MediaWiki's documentation says. Its pages are invented."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

NAMESPACES = {"Talk": 1, "Category": 14}
OTHER_WIKIS = {"fr", "wikt"}


class Wiki:
    """`pages` gives each title its introduction, or a list of links if it is a disambiguation page."""

    def __init__(self, pages, redirects):
        self.pages, self.redirects = pages, redirects
        self.part = 20  # extracts or links in one answer
        self.requests = []  # (parameters, headers)
        self.script = []  # (status, headers, body) to send before any true answer; None hangs up

    def answer(self, asked):
        titles = asked["titles"].split("|")
        if len(titles) > 50:
            return {"error": {"code": "toomanyvalues"}}
        assert (asked["action"], asked["format"], asked["formatversion"]) == ("query", "json", "2")
        query = {}
        reached = {self._follow(title, query, "redirects" in asked) for title in titles} - {None}
        pages = [self._page(title, asked) for title in sorted(reached)]
        if pages:
            query["pages"] = pages
        contents = [(page, self.pages[page["title"]]) for page in pages if "pageid" in page]
        if "extracts" in asked["prop"]:
            assert "exintro" in asked and "explaintext" in asked
            name, items = "excontinue", contents
        else:
            name, items = "plcontinue", [(page, link) for page, links in contents for link in sorted(links)]
        start = int(asked.get(name, 0))
        for page, item in items[start : start + self.part]:
            if name == "plcontinue":
                page.setdefault("links", []).append({"ns": 0, "title": item})
            else:
                page["extract"] = item if isinstance(item, str) else f"{page['title']} may refer to:"
        if start + self.part < len(items):
            return {"continue": {name: start + self.part, "continue": "||"}, "query": query}
        return {"batchcomplete": True, "query": query}

    def _follow(self, given, query, redirects):
        title = given.partition("#")[0].replace("_", " ").lstrip(":")
        if title.partition(":")[0] in OTHER_WIKIS:
            query.setdefault("interwiki", []).append({"title": title, "iw": title.partition(":")[0]})
            return None
        title = title[:1].upper() + title[1:]
        if title != given:
            query.setdefault("normalized", []).append({"fromencoded": False, "from": given, "to": title})
        passed = set()
        while redirects and title in self.redirects:
            if title in passed:
                return None
            passed.add(title)
            target, _, section = self.redirects[title].partition("#")
            step = {"from": title, "to": target} | ({"tofragment": section} if section else {})
            query.setdefault("redirects", []).append(step)
            title = target
        return title

    def _page(self, title, asked):
        if not title or title.startswith("../"):
            return {"title": title, "invalidreason": "The requested page title is invalid.", "invalid": True}
        page = {"ns": NAMESPACES.get(title.partition(":")[0], 0), "title": title}
        if title not in self.pages:
            return page | {"missing": True}
        page["pageid"] = list(self.pages).index(title) + 1
        if "excontinue" not in asked:  # a continued answer leaves out the properties that are complete
            if asked.get("inprop") == "url":
                page["fullurl"] = f"https://wiki.example/wiki/{quote(title.replace(' ', '_'), safe='()')}"
            if asked.get("ppprop") == "disambiguation" and isinstance(self.pages[title], list):
                page["pageprops"] = {"disambiguation": ""}
        return page


@contextmanager
def serve(pages, redirects=None):
    """A running Wiki, with its address as `url`."""
    wiki = Wiki(pages, redirects or {})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
            wiki.requests.append((asked, self.headers))
            reply = wiki.script.pop(0) if wiki.script else (200, {}, wiki.answer(asked))
            if reply is None:
                return
            status, headers, body = reply() if callable(reply) else reply
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        wiki.url = f"http://127.0.0.1:{server.server_port}/w/api.php"
        try:
            yield wiki
        finally:
            server.shutdown()
