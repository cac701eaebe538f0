"""What each interface adds to an answer: `python -m benchmarks.interfaces`. It needs Chromium on PATH."""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import sync_playwright

import data
from benchmarks.load import demo_server
from benchmarks.processes import CANDOR, seconds_of
from benchmarks.sets import read_rows, show
from qa.config import GENERATOR

# From the click until the finished answer is on the page, less the seconds that the answer itself reports.
_TIME_ON_PAGE = """async (question) => {
  const link = () => document.querySelector("#answer a[download]")?.href, before = link(), started = performance.now();
  [...document.querySelectorAll("button")].find((button) => button.innerText === question).click();
  await new Promise((done) => new MutationObserver(() => link() && link() !== before && done())
    .observe(document.querySelector("#answer"), { subtree: true, childList: true, attributes: true }));
  return (performance.now() - started) / 1000 - JSON.parse(atob(link().split(",")[1])).seconds;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=GENERATOR)
    model = parser.parse_args().model
    questions = [row["question"] for row in read_rows(data.QUESTIONS)]
    with tempfile.TemporaryDirectory() as scratch:
        with demo_server(Path(scratch), model) as (address, _), sync_playwright() as playwright:
            own, added = [], []
            for question in questions:
                reply = httpx.post(f"{address}/api/ask", json={"question": question}, timeout=300, trust_env=False)
                own.append(reply.json()["seconds"])
                added.append(reply.elapsed.total_seconds() - own[-1])
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.get_by_role("button", name=questions[0]).wait_for()
            on_page = [page.evaluate(_TIME_ON_PAGE, question) for question in questions]
        show("warm", {"answer": median(own), "http_adds": median(added), "page_adds": median(on_page)})
        cold = {
            command[0]: seconds_of(*CANDOR, *command, "--model", model)
            for command in (["next", "Roses are"], ["compare", "I like", "cats", "dogs"], ["score", "Roses are red."])
        }
        cold["check"] = seconds_of(*CANDOR, "check", "The ferry was built in 1999.", "--index", scratch)
        show("cold", cold)


if __name__ == "__main__":
    main()
