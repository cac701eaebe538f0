"""The tab that adds, lists and removes documents."""

from unicodedata import normalize

import gradio as gr

from ingest import language_advice
from qa import CandorError
from ui.page.controls import QUIETLY, failure, panel, script
from ui.page.rendering import render
from ui.server.guard import UPLOAD_BYTES
from ui.server.service import Service

_MOST_LISTED = 200
_MOST_SHOWN = 200_000


class DocumentsTab:
    def __init__(self, service: Service) -> None:
        self._service = service
        drop = gr.HTML(
            render("upload.html", megabytes=UPLOAD_BYTES // 1_000_000),
            js_on_load=script("upload.js"),
            apply_default_css=False,
            visible=not service.read_only,
        )
        self.name = gr.Textbox(label="Find a document", placeholder="Find by name", container=False)
        self.output, text = panel("documents"), panel("document-text")
        gr.on(
            [drop.upload, self.name.input], self.listing, self.name, self.output, trigger_mode="always_last", **QUIETLY
        )
        self.output.submit(self._act, self.name, [self.output, text], **QUIETLY)

    def listing(self, name: str | None = None) -> str:
        """Documents that need attention come first."""
        index, wanted = self._service.index, _folded(name or "")
        try:
            documents = [each for each in self._service.documents() if wanted in _folded(each.document)]
        except CandorError as error:
            return failure(error)
        return render(
            "documents.html",
            documents=sorted(documents, key=lambda each: each.state == "ready"),
            most=_MOST_LISTED,
            advice=language_advice(index, [each.document for each in documents[:_MOST_LISTED]]),
            filtered=bool(name),
            uploads=str(index.uploads),
            read_only=self._service.read_only,
        )

    def _act(self, pressed: gr.EventData, name: str) -> tuple[str, str]:
        index, below = self._service.index, ""
        try:
            if pressed.action == "remove":
                self._service.remove(pressed.document)
            else:
                below = render(
                    "text.html", document=pressed.document, text=index.text(pressed.document), most=_MOST_SHOWN
                )
        except CandorError as error:
            below = failure(error)
        return self.listing(name), below


def _folded(name: str) -> str:
    return normalize("NFC", name.casefold())
