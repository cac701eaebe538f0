"""The page in a real Chromium, found on PATH or named by CANDOR_TEST_BROWSER."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import data
from ingest import add_documents
from qa import Answerer, Index
from qa.evaluation.marks import read_marks
from tests.scripted import ScriptedDecoder, saying, scripted_model
from ui.page.rendering import render
from ui.server.service import Service

BROWSER = shutil.which(os.environ.get("CANDOR_TEST_BROWSER", "chromium")) or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="needs Chromium")
expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=window.hacked=1> {{7*7}} ${7*7}"
WIND = "At what wind speed are sailings cancelled?"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def service(tmp_path, small_model):
    return Service(Answerer(Index(tmp_path / "index"), small_model, caution=0))


@pytest.fixture
def page(browser, serve, service):
    address, requests, errors = serve(service), [], []
    page = browser.new_page()
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    yield page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
    assert errors == []


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def upload(page, file):
    open_tab(page, "Documents")
    page.get_by_label("Add files").set_input_files(file)
    expect(page.locator(".uploads li").last).to_contain_text("Added")


def ask(page, question):
    open_tab(page, "Ask")
    page.get_by_label("Question").fill(question)
    page.get_by_label("Question").press("Enter")
    expect(page.locator("#answer .answer")).to_be_visible()


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_role("link", name=name).click()
    return Path(saved.value.path()).read_text(encoding="utf-8")


def test_upload_ask_hover_open_the_citation_mark_branch_and_remove(page, service):
    expect(page.get_by_text("Add documents first")).to_be_visible()
    upload(page, data.HANDBOOK / "safety-manual.pdf")
    ask(page, WIND)
    tokens = page.locator("#answer .tokens")
    expect(tokens).to_contain_text("45 knots")

    tokens.locator(".token").first.hover()
    expect(page.locator(".popup .choice .bar").nth(4)).to_be_visible()
    expect(page.locator(".popup .chosen")).to_have_count(1)
    tokens.locator(".token").first.click()
    expect(page.locator("mark.current")).to_contain_text("45 knots")
    page.wait_for_function("document.querySelector('.picture img').naturalWidth > 0")

    page.get_by_label("Flag threshold").fill("0.01")
    expect(page.locator("#answer .verdict")).to_contain_text("Check")
    page.get_by_label("Flag threshold").fill("1")
    expect(page.locator("#answer .verdict")).to_have_text("Supported")
    page.get_by_role("button", name="✓ Right").click()
    expect(page.get_by_text("Marked.")).to_be_visible()
    assert [each.right for each in read_marks(service.index.path, service.answerer.model.name)] == [True]

    tokens.locator(".token").first.focus()
    other = page.locator(".popup button.choice:not(.chosen)").first
    text = other.locator("code").inner_text().replace("␣", "")
    page.keyboard.press("ArrowDown")
    while not other.evaluate("node => node === document.activeElement"):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#answer .answer .token").first).to_have_text(text)

    open_tab(page, "Documents")
    page.get_by_role("button", name="Show the text of").click()
    expect(page.locator("#document-text")).to_contain_text("lifebuoy")
    page.get_by_role("button", name="Remove safety-manual.pdf").click()
    expect(page.get_by_text("No documents yet")).to_be_visible()
    assert list(service.index.uploads.iterdir()) == []


@pytest.mark.parametrize("small_model", [saying(f"Type {MARKUP} and press Enter.")])
def test_markup_stays_text_on_the_page_and_in_exports(page, service, tmp_path):
    (file := tmp_path / f"{MARKUP}.txt").write_text(f"To sound the horn, type {MARKUP} and press Enter.")
    add_documents(service.index, file)
    ask(page, f"How do I sound the horn? {MARKUP}")
    for part in (".tokens", ".source summary", "mark"):
        expect(page.locator(f"#answer {part}").first).to_contain_text(MARKUP)
    page.locator("#answer .token", has_text="<").first.hover()
    expect(page.locator(".popup .chosen")).to_contain_text("<")
    assert MARKUP in json.loads(download(page, "Export JSON"))["text"]
    report = download(page, "Export report")
    assert "&lt;img" in report
    assert "<img" not in report
    open_tab(page, "Documents")
    expect(page.locator("#documents")).to_contain_text(MARKUP)


def test_the_page_says_that_its_index_has_gone(page, service, tmp_path):
    expect(page.get_by_text("Add documents first")).to_be_visible()
    service.index.path.rename(tmp_path / "away")
    for tab, output in (("Documents", "#documents"), ("Ask", "#notice")):
        open_tab(page, tab)
        expect(page.locator(output)).to_contain_text("moved or deleted")


def test_the_filters_are_off_at_temperature_0_and_bad_input_is_explained(page):
    top_k = page.get_by_label("number input for Top-k").first
    expect(top_k).to_be_disabled()
    page.get_by_label("number input for Temperature").first.fill("1")
    expect(top_k).to_be_enabled()
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("empty")


def test_the_lab_and_the_checker_work_without_documents(page):
    open_tab(page, "Lab")
    page.get_by_role("button", name="Finish at temperature 0").click()
    expect(page.get_by_label("Prompt", exact=True)).not_to_be_empty()
    page.get_by_role("button", name="Generate", exact=True).last.click()
    expect(page.locator("#generated .token").first).to_be_visible()

    open_tab(page, "Next token")
    page.get_by_role("button", name="Show next tokens").click()
    expect(page.locator("#next")).to_contain_text("␣blue")
    page.get_by_label("number input for Top-k").last.fill("2")
    expect(page.locator("#next").get_by_text("cut by top-k")).to_have_count(8)

    for tab, button, output, text in (
        ("Compare", "Compare words", "#compared", "␣Dogs"),
        ("Score", "Score text", "#scored", "Oslo"),
    ):
        open_tab(page, tab)
        page.get_by_role("button", name=button).click()
        expect(page.locator(output)).to_contain_text(text)

    open_tab(page, "Check")
    page.get_by_label("Text to check").fill("It opened in 1950.")
    page.get_by_label("Context").fill("It opened in 1932.")
    page.get_by_role("button", name="Check text").click()
    expect(page.locator("#checked .stretch")).to_contain_text("1950")


def test_stop_ends_the_generation(browser, serve, handbook):
    decoder = ScriptedDecoder(lambda ids: time.sleep(0.05) or {40: 0.9})
    page = browser.new_page()
    page.goto(serve(service := Service(Answerer(handbook, scripted_model(decoder)))))
    page.get_by_label("number input for Length").first.fill("600")
    page.get_by_label("Question").fill(WIND)
    page.get_by_label("Question").press("Enter")
    expect(page.locator("#answer .token").first).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    assert service._worker.submit(lambda: decoder.passes).result() < 400
    page.close()


def test_a_generated_table_is_rendered_without_images_or_markup():
    text = "| Name | Job |\n|---|---|\n| ![x](http://example.org/x.png) | <b>nurse</b> |"
    html = render("tokens.html", tokens=[], status="", rendered=text)
    assert "<th>Name</th>" in html
    assert "<img" not in html
    assert "<b>" not in html
