"""report.html in headless Chromium, opened from disk and driven through the DevTools pipe."""

import itertools
import json
import os
import shutil
import subprocess
import threading

import pytest

from theory import judge, load
from theory.report.findings import Report
from theory.report.page import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe"""

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs chromium")


class Tab:
    """Keeps the events that arrive between answers."""

    def __init__(self, browser):
        self.browser, self.ids, self.events, self.session = browser, itertools.count(1), [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        message = bytearray()
        while (byte := self.browser.stdout.read(1)) != b"\0":
            assert byte, "Chromium has gone"
            message += byte
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params, **self.session}
        self.browser.stdin.write(json.dumps(request).encode() + b"\0")
        self.browser.stdin.flush()
        while (answer := self.receive()).get("id") != request["id"]:
            assert answer.get("method") != "Page.javascriptDialogOpening"
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, file, width=1280):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        self.wait("document.readyState == 'complete' && location.protocol == 'file:'")

    def wait(self, condition):
        while not self(condition):
            pass

    def __call__(self, code):
        answer = self.call("Runtime.evaluate", expression=code, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def every(self, selector, part="each.id"):
        return self(f"[...document.querySelectorAll({selector!r})].map(each => {part})")

    def shown(self):
        return list(filter(None, self.every(".claim", "each.checkVisibility() && each.id")))

    def click(self, selector):
        self(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        box = self.every(selector, "each.getBoundingClientRect().toJSON()")[0]
        spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **spot)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)  # root cannot start it otherwise
    call = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
        guard = threading.Timer(180, browser.kill)  # against a hang
        guard.start()
        try:
            yield Tab(browser)
        finally:
            guard.cancel()
            browser.terminate()


def assert_self_contained(tab, file):
    assert [event["request"]["url"] for event in tab.seen("Network.requestWillBeSent")] == [file.as_uri()]
    assert not tab.seen("Runtime.exceptionThrown") + tab.seen("Log.entryAdded")
    links = tab.every("a", "each.getAttribute('href')")
    assert set(links) <= {f"#{id}" for id in tab.every("[id]")}


def test_the_page_loads_nothing_and_runs_none_of_a_claims_text(tab, draft):
    tab.open(draft.page)
    assert_self_contained(tab, draft.page)
    assert tab.every("script, img", "each.tagName") == ["SCRIPT"]
    assert tab.every("h2", "each.textContent")[0] == f"A draft {draft.hostile}"
    assert draft.hostile in tab.every("svg.plot title", "each.textContent")[0]


def test_failures_come_first_with_their_formulas_and_plots(tab, draft):
    tab.open(draft.page)
    assert tab.shown()[:4] == ["mine.cube", "mine.rate", "mine.guess", "mine.raises"]
    assert tab.every(".claim[open]") == ["mine.cube", "mine.raises"]
    assert all(tab.every(".claim[open] math", "each instanceof MathMLElement && each.clientWidth > 0") or [0])
    assert set(tab.every(".claim:not(:has(svg.plot))")) == {"mine.far", "mine.empty", "mine.raises"}


def test_search_and_filters(tab, draft):
    tab.open(draft.page)
    tab.click("input[type=search]")
    tab.call("Input.insertText", text="ENTRIES two")
    assert tab.shown() == ["mine.user"]
    tab("form.reset(); form.verdict.value = 'refuted'; form.dispatchEvent(new Event('input'))")
    assert tab.shown() == ["mine.cube", "mine.rate", "mine.guess"]
    tab("form.kind.value = 'rate'; form.dispatchEvent(new Event('input'))")
    assert (tab.shown(), tab("form.shown.value")) == (["mine.rate"], "1 of 9 shown")

    tab.click(".node[data-name='mine.user'] rect")  # a link overrides the filters
    assert "mine.user" in set(tab.shown()) & set(tab.every(".claim[open]"))


def test_the_proof_graph_follows_uses_and_verdicts(tab, draft):
    tab.open(draft.page)
    assert tab.every(".arrow", "each.dataset.ends") == ["mine.cube mine.user", "mine.user mine.far"]
    fills = dict(tab.every(".node rect", "[each.closest('.node').dataset.name, getComputedStyle(each).fill]"))
    assert len({fills[f"mine.{name}"] for name in ("cube", "rate", "guess", "user", "far", "raises")}) == 6
    assert fills["mine.far"] == fills["mine.one_run"]


def test_the_papers_page_has_its_tables_and_fits_a_phone(tab, tmp_path):
    claims = [found for found in load() if found.facts.grade == "false statement"]
    file = tmp_path / "report.html"
    results = [judge(found, effort="quick") for found in claims]
    file.write_text(page(Report(claims, results, tmp_path)), encoding="utf-8")
    tab.open(file, width=360)
    assert_self_contained(tab, file)
    captions = " ".join(tab.every("caption", "each.textContent"))
    assert all(name in captions for name in ("MNIST", "Table 1", "Table 2"))
    assert tab("document.documentElement.scrollWidth") <= 360
