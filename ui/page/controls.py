"""The pieces that several tabs of the page are built from."""

import time
import uuid
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import gradio as gr

from qa import CandorError, Sampling, Token
from ui.page.rendering import FOLDER, render
from ui.server.service import Service

MOST_TOP_K = 100
STREAMED: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
QUIETLY: dict[str, Any] = STREAMED | {"queue": False}
"""For an event with one result. Gradio's queue can lose an event that follows hard on another, so it is passed by."""
_REDRAW = 0.1
"""Seconds."""
_GREEDY = "At temperature 0 the likeliest token is always taken, so top-k, top-p and the seed do nothing."


def script(name: str) -> str:
    return (FOLDER / "static" / name).read_text(encoding="utf-8")


def panel(name: str, value: str = "") -> gr.HTML:
    """Shows rendered results. Its buttons fire `submit`, and a picked alternative fires `select`."""
    return gr.HTML(value, elem_id=name, apply_default_css=False, js_on_load=script("actions.js"))


def failure(error: CandorError) -> str:
    return render("message.html", kind="error", text=str(error))


@dataclass(frozen=True)
class SamplingControls:
    temperature: gr.Slider
    top_k: gr.Slider
    top_p: gr.Slider
    seed: gr.Textbox

    @classmethod
    def build(cls, temperature: float = 0, *, with_seed: bool = True) -> SamplingControls:
        on = temperature > 0
        heat = gr.Slider(
            0, 2, temperature, step=0.05, label="Temperature", info="Higher makes unlikely words likelier."
        )
        remark = gr.HTML(f'<div class="candor"><p class="note">{_GREEDY}</p></div>', visible=not on)
        controls = cls(
            heat,
            gr.Slider(
                1,
                MOST_TOP_K,
                Sampling.top_k,
                step=1,
                label="Top-k",
                interactive=on,
                info="Choose among this many tokens.",
            ),
            gr.Slider(
                0,
                1,
                Sampling.top_p,
                step=0.01,
                label="Top-p",
                interactive=on,
                info="Of those, keep the fewest that add up to this.",
            ),
            gr.Textbox(
                label="Seed",
                interactive=on,
                visible=with_seed,
                info="The same number gives the same text.",
                placeholder="random",
            ),
        )
        heat.change(
            lambda value: [gr.update(visible=not value), *(gr.update(interactive=bool(value)) for _ in range(3))],
            heat,
            [remark, controls.top_k, controls.top_p, controls.seed],
            **QUIETLY,
            trigger_mode="always_last",
        )
        return controls

    @property
    def inputs(self) -> list[Any]:
        return [self.temperature, self.top_k, self.top_p, self.seed]


def sampling_from(temperature: float, top_k: int, top_p: float, seed: Any) -> Sampling:
    """A seed that is no number is passed on as typed, for `Sampling` to refuse."""
    seed = (seed or "").strip() or None
    return Sampling(temperature, top_k, top_p, int(seed) if seed and seed.isdecimal() and len(seed) < 40 else seed)


async def live[Result](
    service: Service, status: str, work: Callable[[], Iterable[Token | Result]], finish: Callable[[Result], str]
) -> AsyncGenerator[tuple[str, Result | None]]:
    """The HTML to show as tokens arrive, and at the end the result with its own. A failure shows as a message."""
    tokens: list[Token] = []
    drawn, run = 0.0, uuid.uuid4().hex
    yield render("tokens.html", tokens=tokens, status=status, run=run), None
    try:
        async with aclosing(service.stream(work)) as items:
            async for item in items:
                if isinstance(item, Token):
                    tokens.append(item)
                    # Tokens come in bursts, and drawing each would take time from the model.
                    if time.monotonic() - drawn > _REDRAW:
                        drawn = time.monotonic()
                        yield render("tokens.html", tokens=tokens, status="Writing…", run=run), None
                else:
                    yield finish(item), item
    except CandorError as error:
        yield failure(error), None


async def shown(service: Service, work: Callable[[], str]) -> str:
    """The HTML that `work` renders on the models' thread, or its failure."""
    try:
        return await service.call(work)
    except CandorError as error:
        return failure(error)


def stop_button(button: gr.Button, output: gr.HTML, events: list[Any]) -> None:
    """Stops the events, and keeps the tokens that have arrived."""
    # A last update may still be on its way, so the run is marked by a style rule, which outlasts it.
    mark = f"""() => {{
        const run = document.querySelector("#{output.elem_id} [data-run]")?.dataset.run;
        document.head.appendChild(document.createElement("style")).textContent =
            `[data-run="${{run}}"] {{ --working: none; --halted: inline }}`;
    }}"""
    button.click(None, js=mark)
    button.click(None, cancels=events)
