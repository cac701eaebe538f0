"""The tabs that show how the model chooses its words, and the one that checks text written elsewhere."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

import gradio as gr
import numpy as np

from qa import CandorError, Generation, check
from qa.generation.language_model import MAX_TOKENS
from qa.generation.sampling import distribution
from qa.generation.tokens import NextToken
from qa.streams import then_result
from ui.page.controls import (
    MOST_TOP_K,
    QUIETLY,
    STREAMED,
    SamplingControls,
    failure,
    live,
    panel,
    sampling_from,
    shown,
    stop_button,
)
from ui.page.rendering import render
from ui.server.service import Service

_CHAT, _RAW = "Chat", "Raw continuation"
_EXAMPLES = {
    "Brainstorm": ("Suggest five names for a bakery on a ferry pier.", _CHAT, 1),
    "Choose among options": ("Which is best for carrying soup: a sieve, a flask or an envelope? Name one.", _CHAT, 0),
    "Extract a table": (
        "List the people and their jobs as a Markdown table with the columns Name and Job.\n\n"
        "Anneke Voss, a ferry captain, had lunch with the baker Tom Aldous. Later they were joined by Mei Okafor, "
        "who works as a nurse.",
        _CHAT,
        0,
    ),
    "Finish at temperature 0": ("The lighthouse keeper opened the door and saw", _RAW, 0),
    "Finish at temperature 1": ("The lighthouse keeper opened the door and saw", _RAW, 1),
    "Quiz answers": ("What is the capital of Australia? Suggest four wrong answers and one correct.", _CHAT, 0.7),
}


def lab_tabs(service: Service) -> None:
    tabs = {"Generate": _generate, "Next token": _next, "Compare": _compare, "Score": _score}
    with gr.Tabs():
        for title, build in tabs.items():
            with gr.Tab(title):
                build(service)


def _written(generation: Generation) -> str:
    cut_short = generation.finish == "length"
    return render("tokens.html", tokens=generation.tokens, status="", rendered=generation.text, cut_short=cut_short)


def _generate(service: Service) -> None:
    async def generate(prompt: str, mode: str, length: int, *sampling: Any) -> AsyncIterator[str]:
        def work() -> Any:
            model, settings = service.answerer.model, sampling_from(*sampling)
            return then_result(model.generating(prompt, sampling=settings, max_tokens=length, raw=mode == _RAW))

        async for html, _ in live(service, "Reading the prompt…", work, _written):
            yield html

    with gr.Row():
        with gr.Column(scale=5, min_width=320):
            prompt = gr.Textbox(label="Prompt", lines=3)
            with gr.Row(elem_classes="examples"):
                examples = {title: gr.Button(title, size="sm") for title in _EXAMPLES}
            with gr.Row():
                start, stop = (
                    gr.Button("Generate", variant="primary", scale=3),
                    gr.Button("Stop", scale=1, min_width=80),
                )
            output = panel("generated")
        with gr.Column(scale=2, min_width=260):
            mode = gr.Radio([_CHAT, _RAW], value=_CHAT, label="Mode", info="Answer the prompt, or carry its text on.")
            controls = SamplingControls.build()
            length = gr.Slider(1, 1000, MAX_TOKENS, step=1, label="Length", info="The most tokens to write.")
    for title, button in examples.items():
        button.click(lambda title=title: _EXAMPLES[title], None, [prompt, mode, controls.temperature], **QUIETLY)
    stop_button(stop, output, [start.click(generate, [prompt, mode, length, *controls.inputs], output, **STREAMED)])


def _chart(tokens: Sequence[NextToken] | None, count: int, *settings: Any) -> Any:
    """Redraws from the tokens in hand, so moving a slider does not run the model."""
    if not tokens:
        return gr.skip()
    try:
        sampling = sampling_from(*settings)
    except CandorError as error:
        return failure(error)
    _, chances = distribution(np.log([max(each.probability, 1e-300) for each in tokens]), sampling)
    listed = tokens[:count]
    total = sum(each.probability for each in listed)
    return render("next.html", tokens=listed, chances=chances.tolist(), total=total, sampling=sampling)


def _next(service: Service) -> None:
    async def predict(prompt: str, *settings: Any) -> tuple[Any, list[NextToken] | None]:
        try:
            model = service.answerer.model
            tokens = await service.call(lambda: model.next_tokens(prompt, min(MOST_TOP_K, model.most_listed)))
        except CandorError as error:
            return failure(error), None
        return _chart(tokens, *settings), tokens

    with gr.Row():
        with gr.Column(scale=5, min_width=320):
            prompt = gr.Textbox("Roses are red, violets are", label="Text so far")
            start, output = gr.Button("Show next tokens", variant="primary"), panel("next")
        with gr.Column(scale=2, min_width=260):
            controls = SamplingControls.build(temperature=1, with_seed=False)
            count = gr.Slider(1, MOST_TOP_K, 10, step=1, label="Tokens listed")
    tokens, settings = gr.State(None), [count, *controls.inputs]
    gr.on([start.click, prompt.submit], predict, [prompt, *settings], [output, tokens], **QUIETLY)
    gr.on(
        [each.change for each in settings], _chart, [tokens, *settings], output, trigger_mode="always_last", **QUIETLY
    )


def _compare(service: Service) -> None:
    async def compare(prompt: str, words: str) -> str:
        listed = [word.strip() for word in words.split(",") if word.strip()]
        return await shown(
            service, lambda: render("compare.html", words=service.answerer.model.compare(prompt, listed))
        )

    prompt = gr.Textbox("Which make better pets, cats or dogs? Answer:", label="Text before the word")
    words = gr.Textbox("Cats, Dogs", label="Words to compare", info="Separated by commas.")
    start = gr.Button("Compare words", variant="primary")
    gr.on([start.click, prompt.submit, words.submit], compare, [prompt, words], panel("compared"), **QUIETLY)


def _score(service: Service) -> None:
    async def score(text: str) -> AsyncIterator[str]:
        async for html, _ in live(
            service, "Reading…", lambda: then_result(service.answerer.model.scoring(text)), _written
        ):
            yield html

    text = gr.Textbox(
        "The capital of France is Paris, and the capital of Spain is Oslo.", label="Text to score", lines=3
    )
    gr.Button("Score text", variant="primary").click(score, text, panel("scored"), **STREAMED)


def check_tab(service: Service) -> None:
    async def run(text: str, context: str) -> str:
        def work() -> str:
            result = check(text, context if (context or "").strip() else None, index=service.index)
            return render("check.html", text=text, result=result)

        return await shown(service, work)

    with gr.Row():
        text = gr.Textbox(label="Text to check", info="Written by a person or by another model.", lines=6)
        context = gr.Textbox(label="Context", info="Leave empty to check against your documents.", lines=6)
    gr.Button("Check text", variant="primary").click(run, [text, context], panel("checked"), **QUIETLY)
