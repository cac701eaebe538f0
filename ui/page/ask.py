"""The tab that answers one question at a time."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import PurePath
from typing import Any

import gradio as gr

from qa import Answer, CandorError, Token
from qa.answer import to_json
from qa.evaluation import add_mark
from qa.question import LONGEST
from ui.page.controls import QUIETLY, STREAMED, SamplingControls, failure, live, panel, sampling_from, stop_button
from ui.page.rendering import render
from ui.server.service import Service

_LONGEST_ANSWER = 600

Shown = tuple[Answer, list[str] | None] | None
"""The answer on the page, and the documents that it was limited to. It is kept only to branch from and to mark."""


class AskTab:
    def __init__(self, service: Service) -> None:
        self._service = service
        with gr.Row():
            with gr.Column(scale=5, min_width=320):
                question = gr.Textbox(
                    label="Question", placeholder="Ask about your documents", max_length=LONGEST, autofocus=True
                )
                with gr.Row():
                    ask = gr.Button("Ask", variant="primary", scale=3, min_width=120)
                    stop = gr.Button("Stop", scale=1, min_width=80)
                with gr.Row(elem_classes="examples", visible=bool(service.examples)):
                    examples = [gr.Button(text, size="sm") for text in service.examples]
                self.notice, self.output = panel("notice"), panel("answer")
            with gr.Column(scale=2, min_width=260):
                self.only = gr.Dropdown(
                    [], multiselect=True, label="Only these documents", info="Leave empty to search all."
                )
                controls = SamplingControls.build()
                length = gr.Slider(
                    0, _LONGEST_ANSWER, 0, step=1, label="Length", info="The most tokens to write. 0 is automatic."
                )
        shown = gr.State(None)
        settings, outputs = [length, *controls.inputs], [self.output, shown]
        running = [
            gr.on([question.submit, ask.click], self._ask, [question, self.only, *settings], outputs, **STREAMED)
        ]
        for example in examples:
            example.click(None, example, question, js="(text) => text")
            running.append(example.click(self._ask, [example, self.only, *settings], outputs, **STREAMED))
        running.append(self.output.select(self._branch, [shown, *settings], outputs, **STREAMED))
        self.output.submit(self._mark, shown, self.output, **QUIETLY)
        stop_button(stop, self.output, running)

    def choices(self, chosen: Sequence[str] | None = None) -> Any:
        """The filter, brought up to date. A name that several documents share is shown with its folders."""
        try:
            paths = [each.document for each in self._service.documents() if each.passages]
        except CandorError:
            return gr.skip()  # `welcome` says what happened.
        names = Counter(PurePath(path).name for path in paths)
        listed = [(path if names[PurePath(path).name] > 1 else PurePath(path).name, path) for path in paths]
        return gr.update(choices=listed, value=[path for path in chosen or () if path in paths])

    def welcome(self) -> str:
        try:
            if not self._service.index.store.is_empty():
                return ""
        except CandorError as error:
            return failure(error)
        how = "Run" if self._service.read_only else "Open the Documents tab and drop in some files, or run"
        return render("message.html", kind="", title="Add documents first", text=f"{how} `candor ingest FOLDER`.")

    async def _ask(self, question: str, only: list[str] | None, length: int, *sampling: Any) -> AsyncIterator[Any]:
        async for update in self._answer(question, only or None, length, sampling, ()):
            yield update

    async def _branch(self, picked: gr.EventData, shown: Shown, length: int, *sampling: Any) -> AsyncIterator[Any]:
        if shown is None:
            yield gr.skip()
            return
        answer, only = shown
        opening: list[Any] = [*(token.id for token in answer.tokens[: picked.index]), picked.id]
        async for update in self._answer(answer.question, only, length, sampling, opening):
            yield update

    async def _answer(
        self, question: str, only: list[str] | None, length: int, sampling: Sequence[Any], opening: Sequence[int]
    ) -> AsyncIterator[tuple[str, Shown]]:
        def work() -> Iterator[Token | Answer]:
            return self._service.answerer.stream(
                question, sampling=sampling_from(*sampling), only=only, max_tokens=length or None, opening=opening
            )

        async for html, answer in live(self._service, "Searching…", work, self._finished):
            yield html, (answer, only) if answer else None

    def _finished(self, answer: Answer) -> str:
        report = render("report.html", answer=answer)
        return render(
            "answer.html", answer=answer, json=to_json(answer), report=report, read_only=self._service.read_only
        )

    def _mark(self, pressed: gr.EventData, shown: Shown) -> Any:
        try:
            self._service.require_writable()
            if shown:
                add_mark(self._service.index.path, shown[0], pressed.right == "true")
                gr.Info("Marked. `candor calibrate` learns from your marks.", duration=3)
        except CandorError as error:
            return failure(error)
        return gr.skip()
