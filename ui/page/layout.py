"""The page: its tabs, its look, and its place on the server."""

import gradio as gr
from fastapi import FastAPI

from ui.page.ask import AskTab
from ui.page.controls import QUIETLY, script
from ui.page.documents import DocumentsTab
from ui.page.lab import check_tab, lab_tabs
from ui.server.service import QUEUE, Service

_MASTHEAD = (
    '<div class="candor"><h1>Candor</h1>'
    '<p class="quiet">Answers from your documents, with the words to check marked.</p></div>'
)


def mount_page(app: FastAPI, service: Service) -> None:
    with gr.Blocks(title="Candor", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(_MASTHEAD, elem_id="masthead", apply_default_css=False)
        with gr.Tabs():
            with gr.Tab("Ask") as asking:
                ask = AskTab(service)
            with gr.Tab("Documents") as listing:
                documents = DocumentsTab(service)
            with gr.Tab("Check"):
                check_tab(service)
            with gr.Tab("Lab"):
                lab_tabs(service)
        gr.on([page.load, asking.select], ask.choices, ask.only, ask.only, **QUIETLY)
        gr.on([page.load, asking.select], ask.welcome, None, ask.notice, **QUIETLY)
        listing.select(documents.listing, documents.name, documents.output, **QUIETLY)
    # The service's queue is the one that limits work on the models; Gradio's only has to let every caller reach it.
    page.queue(max_size=4 * QUEUE, default_concurrency_limit=2 * QUEUE)
    theme = gr.themes.Base(
        primary_hue="teal", neutral_hue="slate", font=["system-ui", "sans-serif"], font_mono=["monospace"]
    )
    theme.set(
        body_background_fill="*neutral_50",
        block_info_text_color="*neutral_600",
        block_title_text_color="*neutral_800",
        block_title_text_weight="600",
        color_accent="*primary_600",
        block_info_text_color_dark="*neutral_300",
        block_radius="12px",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover="*primary_800",
    )
    gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme,
        css=script("page.css"),
        head=f"<script>{script('tokens.js')}</script>",
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
        show_error=False,
    )
