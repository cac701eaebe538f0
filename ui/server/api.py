"""The HTTP API."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable
from contextlib import aclosing
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict

import qa
from ingest import Problem, Report, add_upload
from qa import Answer, CandorError, Check, Document, InputError, Passage, Sampling, Token
from qa.answer import to_json
from ui.server.service import Service

MOST_PASSAGES = 100


class _Body(BaseModel):
    model_config = ConfigDict(strict=True)

    only: list[str] | str | None = None


class AskBody(_Body):
    question: str
    temperature: float = Sampling.temperature
    top_k: int = Sampling.top_k
    top_p: float = Sampling.top_p
    seed: int | None = None
    max_tokens: int | None = None
    stream: bool = False


class SearchBody(_Body):
    query: str
    k: int = 5


class CheckBody(_Body):
    answer: str
    context: str | None = None
    question: str = ""


def json_response(result: object, status: int = 200) -> Response:
    return Response(to_json(result), status, media_type="application/json")


def api_routes(service: Service) -> APIRouter:
    routes, index = APIRouter(prefix="/api"), service.index

    @routes.get("/health")
    def health() -> dict[str, Any]:
        """Answers at once, even while the models are busy."""
        model = service.answerer.models.generator
        return {
            "status": "ok",
            "documents": len(index.store.paths()),
            "model": model,
            "read_only": service.read_only,
        }

    @routes.post("/ask", response_model=Answer)
    async def ask(body: AskBody, request: Request) -> Response:
        """With `stream`, the reply is JSON Lines: `{"token": ...}` for each token, then `{"answer": ...}`."""
        sampling = Sampling(body.temperature, body.top_k, body.top_p, body.seed)
        items = service.stream(
            lambda: service.answerer.stream(
                body.question, sampling=sampling, only=body.only, max_tokens=body.max_tokens
            )
        )
        if not body.stream:
            return json_response(await _while_connected(request, _last(items)))
        # Waiting for the first item lets a refusal have its own status code.
        first = await _while_connected(request, anext(items))
        return StreamingResponse(_lines(first, items), media_type="application/x-ndjson")

    @routes.post("/search", response_model=list[Passage])
    async def search(body: SearchBody) -> Response:
        if body.k > MOST_PASSAGES:
            raise InputError(f"At most {MOST_PASSAGES} passages can be asked for, not {body.k}.")
        return json_response(
            await service.call(lambda: service.answerer.retriever.search(body.query, body.k, body.only))
        )

    @routes.post("/check", response_model=Check)
    async def check(body: CheckBody) -> Response:
        """Marks the words of `answer` that `context` or, without one, the index does not bear out."""
        return json_response(
            await service.call(
                lambda: qa.check(body.answer, body.context, question=body.question, index=index, only=body.only)
            )
        )

    @routes.get("/documents", response_model=list[Document])
    def documents() -> Response:
        return json_response(service.documents())

    @routes.post("/documents", response_model=Report)
    def upload(file: list[UploadFile]) -> Response:
        """Keeps the files with the index. The status is 422 if none of them could be read."""
        service.require_writable()
        whole = Report()
        for each in file:
            try:
                report = add_upload(index, each.filename or "", each.file)
            except InputError as error:
                report = Report(failed=[Problem(each.filename or "", str(error))])
            for outcome, listed in vars(report).items():
                getattr(whole, outcome).extend(listed)
        return json_response(whole, 200 if whole.added or whole.updated or whole.unchanged else 422)

    @routes.delete("/documents")
    def remove(document: str) -> dict[str, list[str]]:
        """`document` is its whole name, as it is listed."""
        return {"removed": service.remove(document)}

    @routes.get("/documents/text")
    def text(document: str) -> dict[str, str]:
        return {"text": index.text(document)}

    @routes.get("/documents/page", response_class=Response, responses={200: {"content": {"image/png": {}}}})
    def page(document: str, page: int, quote: str = "") -> Response:
        """A picture of one page of an indexed PDF, with the quote marked. `document` is its whole path."""
        from ingest.formats.page_image import render

        known = index.store.document(document)
        if not (known and known.stamp is not None and known.passages and document.lower().endswith(".pdf")):
            raise InputError("That is not the path of a PDF in the index.")
        return Response(render(index.files.upload(document) or Path(document), page, quote), media_type="image/png")

    return routes


async def _last(items: AsyncGenerator[Token | Answer]) -> Token | Answer:
    async with aclosing(items):
        return [item async for item in items][-1]


async def _while_connected(request: Request, work: Awaitable[Token | Answer]) -> Token | Answer:
    """Cancels the work if the caller leaves first."""
    task, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise InputError("The caller left before the answer was ready.")
        return task.result()
    finally:
        task.cancel()
        leaving.cancel()


async def _lines(first: Token | Answer, rest: AsyncGenerator[Token | Answer]) -> AsyncIterator[str]:
    def line(item: Token | Answer) -> str:
        return to_json({"token" if isinstance(item, Token) else "answer": item}) + "\n"

    async with aclosing(rest):
        yield line(first)
        try:
            async for item in rest:
                yield line(item)
        except CandorError as error:
            yield to_json({"error": str(error)}) + "\n"
