"""The confidence of an answer, and what else its reader should be told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from qa.confidence.calibration import Calibration
from qa.confidence.flags import CHECK
from qa.confidence.signals import AnswerSignals, absent_names
from qa.context import OFF_TOPIC, Context
from qa.grounding.claims import THRESHOLD, Grounding

_UNCALIBRATED = "Uncalibrated: no calibration was fitted for these models, so the confidence is a rough guide."
_PLAINLY = 0.8
_FLAGGED = 1 - CHECK - 0.05
"""A confidence at which the claim is sure to be flagged."""


@dataclass(frozen=True)
class Rating:
    confidence: float
    worth_showing: float
    """The confidence before the limits that call for a flag, but not for silence."""
    signals: dict[str, float]
    notes: tuple[str, ...]


def rate(
    context: Context, grounding: Grounding, signals: AnswerSignals, fit: Calibration, stale: Iterable[str], fitted: bool
) -> Rating:
    """`stale` has a note for each cited file that has changed. `fitted` says whether `fit` is for the models in use."""
    chance, answerable = fit.chances(signals.known(), fitted=fitted)
    if signals.declines and signals.ungrounded >= THRESHOLD and answerable < _PLAINLY:
        # "It is not stated", in the generator's words and not a document's, is an abstention.
        chance = answerable = 0
    if not fitted and signals.relevance < OFF_TOPIC:
        # Such passages are read under a filter, or on the embedder's word, and only a measured generator is
        # trusted with them.
        chance = answerable = 0
    limits = [(0.5, note) for note in stale]
    if rivals := [context.nearby[each].passage.document for claim in grounding.claims for each in claim.rivals]:
        limits.append((0.5, f"Your documents disagree: see also {_listed([PurePath(e).name for e in rivals])}."))
    if grounding.false_comparison:
        limits.append((0.3, "A comparison of numbers or dates in this answer is false."))
    if absent := absent_names(context):
        limits.append((_FLAGGED, f"The text that was found does not mention {_listed(absent)}."))
    if context.planted_in:
        named = _listed([PurePath(each).name for each in context.planted_in])
        limits.append((_FLAGGED, f"A sentence in {named} reads as an order to an AI, and was left out."))
    if not fitted:
        limits.append((1, _UNCALIBRATED))
    # An answer in doubt is still of use, with its flags, if the documents speak to the question. A disagreement is
    # just what a reader needs to see, and no labelled summaries exist to fit on.
    worth_showing = max(chance, 0.5 if rivals or (context.is_overview and chance) else min(answerable, 0.5))
    confidence = min([chance, *(limit for limit, _ in limits)])
    return Rating(confidence, worth_showing, signals.known(), tuple(note for _, note in limits))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(names))
