"""Opens the pages that the test has written in the working folder, in headless Chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-quic", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def check_text_stayed_text(page):
    assert page.title() != "taken"
    assert page.locator("iframe, svg, u, img:not(figure img), code *, pre *, h1 *, script:not(#index + *)").count() == 0


def check_run(page):
    run = page.locator(".run:visible")
    expect(page.locator("h1:visible")).to_have_text("<u>a&amp;.py")
    expect(run).to_have_count(1)
    expect(run.locator(".output")).to_contain_text("</pre><script>document.title = 'taken'</script><img src=x>")
    expect(run).to_contain_text("raised ValueError on line 5: <svg onload=alert(1)>")
    expect(run.locator(".covered", has_text="total =")).to_contain_text("total = 12497500")
    expect(run.locator(".covered", has_text="total =").locator("td").last).to_have_attribute("style", "--share:100.0%")
    expect(run.locator(".uncovered")).to_contain_text("unreachable")
    expect(page.locator(".warning:visible")).to_contain_text("</td><iframe src=x>")
    check_text_stayed_text(page)


def check_batch(page):
    def names():
        return page.locator("#index tbody td:first-child").all_inner_texts()

    expect(page.locator(".result:visible")).to_have_count(0)
    assert names() == ["<u>a&amp;.py", "branches", "<u>broken"]
    page.get_by_role("button", name="Cumulative").click()
    assert names() == ["<u>broken", "<u>a&amp;.py", "branches"]
    page.get_by_role("button", name="Cumulative").click()
    assert names() == ["branches", "<u>a&amp;.py", "<u>broken"]

    page.get_by_role("link", name="branches").click()
    expect(page.locator("#index")).to_be_hidden()
    assert page.locator("figure img:visible").evaluate("image => image.naturalWidth") == 1
    first = page.locator(".run:visible .output").inner_text()
    page.locator("label:visible", has_text="Prefix 2").click()
    assert {first.strip(), page.locator(".run:visible .output").inner_text().strip()} == {"yes", "no"}
    expect(page.locator(".run:visible .elsewhere")).to_contain_text("covered by prefix 1")

    page.get_by_role("link", name="All results").click()
    page.get_by_role("link", name="<u>a&amp;.py").click()
    check_run(page)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which(os.getenv("CHROMIUM", "chromium")), args=QUIET)
    for name, check in (("run.html", check_run), ("batch.html", check_batch)):
        page, url, requests, complaints = browser.new_page(), Path(name).resolve().as_uri(), [], []
        page.on("request", requests.append)
        page.on("console", complaints.append)
        page.on("pageerror", complaints.append)
        page.goto(url)
        check(page)
        assert [request.url for request in requests if not request.url.startswith("data:")] == [url]
        assert not complaints, complaints
