"""Fits the layer that makes a reader of the multilingual reranker: `python -m benchmarks.span_head EVAL_FOLDER`.

It sees the English fitting questions of the core sets, and no other language.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers

from benchmarks.sets import CORE, Sets, parser_for
from qa.config import POLYGLOT
from qa.models import hub
from qa.models.card import SPAN_HEAD

_LAYERS = 11
"""Of 12. The last has mostly given up the answer's place for the score."""
_STIFFNESS = 0.03


def examples(sets: Sets) -> Iterator[tuple[str, str, tuple[int, int] | None]]:
    """A question, a passage that a keyword search finds for it, and the answer's place there if it has one."""
    for name in CORE:
        store = sets.index(name).store
        for number, row in enumerate(row for row in sets.rows(name)[1] if row["answers"]):
            found = [store.passage_holding(each, None) for each in store.search_keywords(row["question"], 8)]
            passages, answer = [each for each in found if each], row["answers"][0]
            for passage in [p for p in passages if answer in p.text and Path(p.document).name == row["doc"]][:1]:
                start = len(passage.lead) + passage.text.index(answer)
                if passage.text.count(answer) == 1 and len(answer.split()) <= 15:
                    yield row["question"], passage.searchable, (start, start + len(answer))
            for passage in [p for p in passages if answer not in p.text][: number % 4 == 0]:
                yield row["question"], passage.searchable, None


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    source = hub.fetch(POLYGLOT)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
    model: Any = transformers.AutoModel.from_pretrained(source, num_hidden_layers=_LAYERS)
    states, targets = [], []
    for question, text, place in examples(Sets(arguments.folder, arguments.work)):
        inputs = tokenizer(question, text, truncation=True, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")[0].tolist()
        # The first token stands for "no answer".
        kept = [0, *(at for at, part in enumerate(inputs.sequence_ids()) if part == 1)]
        inside = [
            n for n, at in enumerate(kept) if place and n and offsets[at][0] < place[1] and place[0] < offsets[at][1]
        ]
        with torch.no_grad():
            states.append(model(**inputs).last_hidden_state[0, kept])
        targets.append([inside[0], inside[-1]] if inside else [0, 0])

    spread = torch.cat(states).std(dim=0)
    padded = torch.nn.utils.rnn.pad_sequence(states, batch_first=True) / spread
    absent = torch.arange(padded.shape[1]) >= torch.tensor([len(each) for each in states])[:, None]
    weights = torch.zeros(padded.shape[2], 2, requires_grad=True)
    optimiser: Any = torch.optim.LBFGS([weights], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimiser.zero_grad()
        logits = (padded @ weights).masked_fill(absent[..., None], -1e9)
        total: Any = (
            torch.nn.functional.cross_entropy(logits, torch.tensor(targets)) + _STIFFNESS * weights.square().sum()
        )
        total.backward()
        return total

    optimiser.step(loss)
    rows = [[round(each, 4) for each in row] for row in (weights.detach() / spread[:, None]).T.tolist()]
    SPAN_HEAD.write_text(json.dumps({"model": POLYGLOT, "layers": _LAYERS, "weights": rows}) + "\n", encoding="utf-8")
    print(f"Wrote {SPAN_HEAD}, from {len(states)} passages")


if __name__ == "__main__":
    main()
