"""The reports in a real browser, wide and narrow."""

import pytest

import outskirts
from outskirts.findings import compare

MARKUP = "<script>document.title='ran'</script><b>"


@pytest.fixture(scope="module")
def pages(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    rows = [
        row | {"policy": "<i>" + row["policy"], MARKUP + "W" * 60: row["amount"]}
        for row in table[0]
    ]
    outskirts.scan(rows, "fraud").report(folder / "scan.html")
    compare(rows[:900], "fraud", methods=["SVDD", "SoftSVDD"]).report(folder / "compare.html")
    return folder


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize(
    ("name", "sections", "words"),
    [
        ("scan.html", ["scores", "map", "top", "missed", "wrong", "relevance"], [MARKUP, "<i>P-"]),
        ("compare.html", ["roc", "precision", "figures", "times"], ["understate the truth"]),
    ],
)
def test_a_page_is_whole_offline_and_fits_the_screen(browser, pages, width, name, sections, words):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto((pages / name).as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    assert all(page.locator(f"#{section}").is_visible() for section in sections)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("script, i").count() == 0
    assert all(text in page.inner_text("body") for text in words)
    page.close()
