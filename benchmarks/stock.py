"""The stock stack: what tutorials build, as a baseline."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import faiss
import torch
import transformers
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import SentenceTransformer

from qa import Answer, Sampling, Token
from qa.settings import EMBEDDER, GENERATOR

_PROMPT = (
    "Answer the question from the context, in one short sentence. If the context does not hold the answer, say "
    '"I don\'t know".\n\nContext:\n{context}\n\nQuestion: {question}'
)


class Stock:
    def __init__(self, dtype: str = "bfloat16") -> None:
        self._embedder = SentenceTransformer(EMBEDDER, device="cpu")
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(GENERATOR)
        self._model: Any = transformers.AutoModelForCausalLM.from_pretrained(GENERATOR, dtype=dtype)
        self._chunks: list[tuple[str, str]] = []
        self._index = faiss.IndexFlatIP(self._embedder.encode(["size"]).shape[1])

    def ingest(self, files: Sequence[Path]) -> None:
        """Replaces the collection."""
        splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
        self._chunks = [(file.name, chunk) for file in files for chunk in splitter.split_text(file.read_text("utf-8"))]
        self._index.reset()
        self._index.add(self._embedder.encode([chunk for _, chunk in self._chunks]))

    def ask(self, question: str, only: Sequence[str] | None = None) -> Answer:
        started = time.perf_counter()
        _, ranked = self._index.search(self._embedder.encode([question]), len(self._chunks) if only else 4)
        chunks = [chunk for name, chunk in (self._chunks[each] for each in ranked[0]) if not only or name in only][:4]
        message = {"role": "user", "content": _PROMPT.format(context="\n\n".join(chunks), question=question)}
        inputs = self._tokenizer.apply_chat_template([message], add_generation_prompt=True, return_tensors="pt")
        with torch.inference_mode():
            output = self._model.generate(
                **inputs, max_new_tokens=48, do_sample=False, output_logits=True, return_dict_in_generate=True
            )
        tokens = []
        for chosen, logits in zip(
            output.sequences[0, inputs["input_ids"].shape[1] :].tolist(), output.logits, strict=True
        ):
            chance = logits[0].float().softmax(-1)[chosen].item()
            if chosen != self._tokenizer.eos_token_id:
                tokens.append(
                    Token(self._tokenizer.decode(chosen), chance, (), chosen, flag="check" if chance < 0.5 else "ok")
                )
        text = "".join(token.text for token in tokens)
        confidence = math.exp(sum(math.log(token.probability) for token in tokens) / max(1, len(tokens)))
        abstained, seconds = "i don't know" in text.lower(), time.perf_counter() - started
        return Answer(
            question, text, abstained, confidence, "stop", tuple(tokens), (), (), GENERATOR, Sampling(), seconds
        )
