import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright
from support import YANWAI, write_csv

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_explains_a_sentence_and_labels_a_file_without_the_network(tmp_path):
    source = write_csv(tmp_path / "评论.csv", [["编号", "评论内容"], [1, "太好吃了"], [2, "太难吃了"]], "gb18030")
    with (
        subprocess.Popen([*YANWAI, "demo"], stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            outside = []
            page.route(
                lambda address: not address.startswith(url),
                lambda route: (outside.append(route.request.url), route.abort()),
            )
            page.goto(url)
            page.get_by_label("Sentence").fill("<script>alert(1)</script>太好吃了😋", timeout=60_000)
            expect(page.locator("#evidence")).to_contain_text("<script>alert(1)</script>太好吃了😋", timeout=60_000)
            expect(page.locator("#evidence")).to_contain_text("▶ positive")
            page.locator("#upload input[type=file]").set_input_files(source)
            with page.expect_download(timeout=60_000) as download:
                page.locator("#labelled a").click(timeout=60_000)
            rows = download.value.path().read_text(encoding="utf-8-sig").splitlines()
            page.screenshot(path=tmp_path / "demo.png")
        finally:
            server.terminate()
    assert [row.split(",")[2] for row in rows] == ["prediction", "positive", "negative"]
    assert outside == []
