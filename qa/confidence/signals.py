"""The signals that exist only once an answer is written."""

import math
from collections.abc import Callable, Sequence
from pathlib import PurePath

from qa.confidence.words import Word
from qa.evidence.excerpts import Evidence
from qa.generation.tokens import Token
from qa.models.encoders import Entailer, Verdict
from qa.text import share, stems, terms

OF_THE_GENERATOR = frozenset({"mean_log_probability", "least_probability"})
"""These mean something else for every generator."""
AFTER_WRITING = OF_THE_GENERATOR | {
    "agreement",
    "generator_agrees",
    "unsupported",
    "invented",
    "answer_length",
    "decided",
}


def sources_of(evidence: Evidence) -> str:
    """The whole passages behind the evidence, with their titles and file names."""
    passages = dict.fromkeys(excerpt.passage for excerpt in evidence.excerpts)
    return "\n".join(f"{PurePath(passage.document).stem}\n{passage.searchable}" for passage in passages)


def agreement(text: str, evidence: Evidence) -> float:
    """How much of the proposed answer the text states. A table's cell must be there character for character."""
    if evidence.route == "table":
        return float(
            "".join(evidence.proposal.split()) in "".join(text.split()) and stems(evidence.proposal) <= stems(text)
        )
    return share(terms(evidence.proposal) or stems(evidence.proposal), stems(text))


def written_signals(
    tokens: Sequence[Token], words: Sequence[Word], evidence: Evidence, entailer: Callable[[], Entailer]
) -> dict[str, float]:
    """What the generator's own sentence says about the answer."""
    text = "".join(token.text for token in tokens)
    premise = " ".join(each.passage.lead + each.widened(before=1).text for each in evidence.excerpts)
    content = [word for word in words if word.is_content]
    # Entailment adds nothing to the confidence. It only tells harmless new words from others, so it runs only for them.
    in_own_words = evidence.route != "foreign" and not all(word.supported for word in content)
    verdict = entailer().judge([(premise, text)])[0] if in_own_words else Verdict(evidence.route != "foreign", 0)
    logs = [math.log(max(t.probability, 1e-6)) for t in tokens if t.probability is not None] if tokens else [-10.0]
    own = {"mean_log_probability": sum(logs) / len(logs), "least_probability": math.exp(min(logs))} if logs else {}
    return own | {
        "agreement": agreement(text, evidence),
        "unsupported": sum(not word.supported for word in content) / max(1, len(content)),
        "invented": any(word.is_invented for word in words),
        "entailed": verdict.entailed,
        "contradicted": verdict.contradicted,
        "answer_length": math.log(1 + len(words)),
    }
