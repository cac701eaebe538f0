"""The stock stack: what tutorials build, as a baseline. It imports nothing of Candor's.

As a script: `python -m benchmarks.stock ingest FOLDER INDEX`, or `python -m benchmarks.stock ask INDEX QUESTION DTYPE`.
"""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import faiss
import transformers
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import SentenceTransformer

_PROMPT = (
    "Answer the question from the context, in one short sentence. If the context does not hold the answer, say "
    '"I don\'t know".\n\nContext:\n{context}\n\nQuestion: {question}'
)


@dataclass(frozen=True)
class Reply:
    text: str
    times: list[float]
    """At which each token was ready, by `time.perf_counter`."""


class Search:
    def __init__(self) -> None:
        self._embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
        self._chunks: list[tuple[str, str]] = []
        self._index: Any = None

    def ingest(self, files: Sequence[Path]) -> None:
        splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
        self._chunks = [(file.name, chunk) for file in files for chunk in splitter.split_text(_text_of(file))]
        vectors: Any = self._embedder.encode([chunk for _, chunk in self._chunks])
        self._index = faiss.IndexFlatIP(vectors.shape[1])
        self._index.add(vectors)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        faiss.write_index(self._index, str(folder / "index.faiss"))
        (folder / "chunks.json").write_text(json.dumps(self._chunks), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._index = faiss.read_index(str(folder / "index.faiss"))
        self._chunks = json.loads((folder / "chunks.json").read_bytes())

    def prompt(self, question: str, only: Sequence[str] | None = None) -> str:
        _, ranked = self._index.search(self._embedder.encode([question]), len(self._chunks) if only else 4)
        chunks = [chunk for name, chunk in (self._chunks[each] for each in ranked[0]) if not only or name in only][:4]
        return _PROMPT.format(context="\n\n".join(chunks), question=question)


def _text_of(file: Path) -> str:
    if file.suffix != ".pdf":
        return file.read_text(encoding="utf-8")
    import pypdf

    return "\n\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)


class Generator:
    def __init__(self, dtype: str, name: str = "HuggingFaceTB/SmolLM3-3B") -> None:
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
        kind: Any = (
            transformers.AutoModelForCausalLM if self._tokenizer.chat_template else transformers.AutoModelForSeq2SeqLM
        )
        self._model = kind.from_pretrained(name, dtype=dtype)

    def reply(self, prompt: str, max_tokens: int = 48) -> Reply:
        if self._tokenizer.chat_template:
            message = {"role": "user", "content": prompt}
            inputs = self._tokenizer.apply_chat_template(
                [message], add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
            )
        else:
            inputs = self._tokenizer(prompt, return_tensors="pt")
        times: list[float] = []

        def clock(_: Any, scores: Any) -> Any:
            times.append(time.perf_counter())
            return scores

        ids = self._model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False, logits_processor=[clock])
        return Reply(self._tokenizer.decode(ids[0, -len(times) :], skip_special_tokens=True), times)


if __name__ == "__main__":
    search = Search()
    if sys.argv[1] == "ingest":
        search.ingest(sorted(each for each in Path(sys.argv[2]).rglob("*") if each.is_file()))
        search.save(Path(sys.argv[3]))
    else:
        search.load(Path(sys.argv[2]))
        print(Generator(sys.argv[4]).reply(search.prompt(sys.argv[3])).text)
