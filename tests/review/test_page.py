"""The review page, served by the command and used in a real browser."""

import http.client
import json
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest

import children
import outskirts
from outskirts.review.page import Page
from records import payments, readings

MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


@contextmanager
def served(folder, *arguments):
    command = [*children.COMMAND, "review", "table.csv", *arguments]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with children.running(command, cwd=folder, text=True, **pipes) as process:
        yield process, process.stdout.readline().strip()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The server's process, its address and its folder."""
    folder, table = tmp_path_factory.mktemp("page"), payments()[0]
    table = table.assign(payment="<b>" + table.payment, card="<i>" + table.card)
    table.assign(**{MARKUP: MARKUP + "W" * 200}).rename(columns={"amount": "<i>amount"}).to_csv(
        folder / "table.csv", index=False
    )
    with served(folder, "--label", "fraud") as (process, address):
        yield process, address, folder


@pytest.fixture
def page(browser, site):
    page, problems, origin = browser.new_page(), [], site[1].partition("?")[0]
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url.startswith((origin, "data:")) or problems.append(r.url))
    page.goto(site[1])
    settled(page)
    yield page
    page.close()
    assert problems == []


def settled(page):
    page.wait_for_selector("#view[aria-busy=false]")
    return page.get_attribute("#row", "data-row")


def pressed(page, key):
    page.keyboard.press(key)
    return settled(page)


def asked(address, method="GET", path="/", body=None, token=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request(method, f"{path}?{parts.query if token is None else token}", body, headers)
    response = connection.getresponse()
    found = response.status, response.read().decode(), response.headers
    connection.close()
    return found


def test_keys_give_verdicts_and_undo_them(page, site):
    looks, first = int(page.inner_text("#looks")), settled(page)
    page.keyboard.type("/no, sounds unusual\n")  # none of these letters is a verdict
    rows = [first, *(pressed(page, key) for key in "ons")]
    assert len(set(rows)) == 4
    assert int(page.inner_text("#looks")) == looks + 3
    assert page.locator("#similar tbody tr").count() >= 2
    assert [pressed(page, "u"), pressed(page, "Control+s")] == [rows[2]] * 2

    log = pd.read_csv(site[2] / "table.verdicts.csv").fillna("")[-4:]
    assert list(log.verdict) == ["outlier", "normal", "skip", "undo"]
    assert list(log.note) == ["no, sounds unusual", "", "", ""]
    assert list(log.key) == [f"<b>T{100_000 + int(rows[at])}" for at in (0, 1, 2, 2)]


def test_a_second_key_cannot_judge_a_row_unseen(page):
    looks = int(page.inner_text("#looks"))
    page.evaluate(
        "for (const key of 'nn') document.dispatchEvent(new KeyboardEvent('keydown', {key}))"
    )
    settled(page), page.reload(), settled(page)
    assert int(page.inner_text("#looks")) == looks + 1


def test_the_other_queues_show_their_evidence_and_their_bound(page):
    page.check("[value=doubts]"), settled(page)
    assert "label" in page.inner_text(".facts")
    page.check("[value=sample]"), settled(page), pressed(page, "n")
    assert "by a random sample of 1." in page.inner_text("#bound")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (1280, "dark"), (360, "light")])
def test_it_is_whole_fits_the_screen_and_keeps_cells_as_text(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    pressed(page, "n")
    parts = ["#reasons li", "#pictures circle.own", "#expected", "#undo"]
    assert all(page.locator(part).first.is_visible() for part in parts)
    assert page.locator("#progress polyline").count() == 1
    assert page.locator("#cells dd").count() == 8
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    red = int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
    assert (red < 50) == (scheme == "dark")
    assert page.inner_text("#cells").count(MARKUP[:60]) == 2
    assert page.locator("main img, main script, main i, h2 b").count() == 0
    assert page.title() == "Review of table.csv"


def test_one_button_saves_the_model_and_the_report(page, site):
    pressed(page, "o")
    page.click("#save")
    page.wait_for_selector("#message:has-text('Wrote')", timeout=120_000)
    assert outskirts.load(site[2] / "table.review.osk").schema_.entities == ["card", "shop"]
    assert "table.verdicts.csv" in (site[2] / "table.review.html").read_text("utf-8")


def test_it_listens_on_loopback_alone(site):
    listeners = [c for c in psutil.Process(site[0].pid).net_connections() if c.status == "LISTEN"]
    assert [listener.laddr.ip for listener in listeners] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "change",
    [
        {"token": ""},
        {"token": "token=%C3%A9"},
        {"Host": "example.test"},
        {"Host": "localhost.example.test:80"},
        {"Host": "localhost:80@example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_request_needs_the_token_the_host_and_the_origin(site, change):
    _, address, folder = site
    before = {path: path.stat().st_size for path in folder.iterdir()}
    sent = json.dumps({"row": 1, "verdict": "outlier"})
    for method, path in [("GET", "/"), ("GET", "/view"), ("POST", "/verdict"), ("POST", "/save")]:
        status, text, _ = asked(address, method, path, sent, **change)
        assert (status, "card" in text) == (403, False)
    assert {path: path.stat().st_size for path in folder.iterdir()} == before


@pytest.mark.parametrize("body", ["", "[1]", '{"row": 0, "verdict": "normal"}', '{"row": 1}'])
def test_a_bad_request_gets_a_message(site, body):
    status, text, headers = asked(site[1], "POST", "/verdict", body)
    assert (status, bool(text), headers.get_content_type()) == (400, True, "text/plain")
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_it_says_when_no_row_is_left_and_when_it_has_stopped(browser, tmp_path):
    Path(tmp_path, "table.csv").write_text("x\n1.5\n9.5\n")
    with served(tmp_path) as (process, address), browser.new_page() as page:
        page.goto(address), settled(page), pressed(page, "o"), page.keyboard.press("n")
        page.wait_for_selector("#done")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        assert "1 find in 2 looks" in process.stderr.read()
        page.keyboard.press("u")
        assert "has stopped" in page.inner_text("#message.error")


@pytest.mark.parametrize(
    ("table", "title"),
    [
        (lambda: readings(machines=1).drop(columns="pump", errors="ignore"), " in the rows<"),
        (lambda: {"kind": ["a", "b", None] * 40}, "kind in all rows"),
        (lambda: {"x": [None, 1.5, float("inf"), 2.5] * 30}, "x in all rows"),
        (lambda: payments()[0][["card", "paid"]], "score in the rows of card-"),
        (lambda: payments()[0].drop(columns=["paid", "fraud"]), "amount in"),
    ],
)
def test_each_kind_of_table_has_a_picture(table, title, recwarn):
    page = Page(outskirts.Review(table()), "", "")
    for number in (None, 1, 2, 3):
        view = page.view("unchecked", number)
        assert title in view
        assert "nan" not in view
