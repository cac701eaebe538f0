"""The confidence of an answer, and what else its reader should be told."""

from dataclasses import dataclass
from pathlib import PurePath

from qa.confidence.calibration import Calibration, Signals
from qa.confidence.flags import CHECK
from qa.confidence.signals import OF_THE_GENERATOR, sources_of
from qa.confidence.words import Word, words_of
from qa.evidence.excerpts import Evidence
from qa.language import ENGLISH_ONLY
from qa.question import Question

_CLOSEST = "This is just the sentence that shares most words with the question."
_UNCALIBRATED = "Uncalibrated: no calibration was fitted for these models, so the confidence is a rough guide."
_FLAGGED = 1 - CHECK - 0.05
"""A confidence at which the claim is sure to be flagged."""


@dataclass(frozen=True)
class Rating:
    confidence: float
    worth_showing: float
    """The confidence before the limits that call for a flag but not for silence."""
    calibrated: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Rater:
    calibration: Calibration
    fitted: bool
    """Whether the calibration was fitted for the models in use."""

    def prospect(self, question: Question, evidence: Evidence) -> float:
        """How far an answer will be worth showing, before the generator has run."""
        return max(self._chance(evidence, evidence.signals, "evidence"), _worth_anyway(question, evidence))

    def rate(self, question: Question, evidence: Evidence, signals: Signals, words: list[Word], quoted: bool) -> Rating:
        has_probabilities = self.fitted and not OF_THE_GENERATOR.isdisjoint(signals)
        chance = self._chance(evidence, signals, None if has_probabilities else "independent")
        limits = [chance]
        notes: list[str] = []
        if evidence.rivals:
            names = ", ".join(PurePath(rival.passage.document).name for rival in evidence.rivals)
            notes.append(f"Your documents disagree: see also {names}.")
            limits.append(0.5)
        if evidence.computed:
            limits.append(_FLAGGED)
            looked_up = evidence.focus is not None
            notes.append(
                "The question seems to need arithmetic, and this is only a figure from the table."
                if looked_up
                else "Worked out by comparing figures in the table."
            )
        if evidence.route == "foreign" and not evidence.is_span:
            limits.append(0.5)
            notes += [ENGLISH_ONLY, _CLOSEST]
        if not quoted and not (evidence.is_span or evidence.route == "table"):
            # A user's own branch of a quoted answer: the route's calibration knows nothing of reworded text.
            limits.append(chance * (1 - signals["unsupported"]) * (0.5 if evidence.route == "verdict" else 1))
        if not quoted and (
            any(word.is_invented and not word.asked for word in words)
            or (signals["agreement"] < 0.5 and not question.offers_choice and evidence.proposal)
        ):
            limits.append(0.35)
        if absent := absent_premises(question, evidence):
            notes += absent
            limits.append(_FLAGGED)
        if not self.fitted:
            notes.append(_UNCALIBRATED)
        # A rival lowers the fitted chance, yet a disagreement is just what a reader needs to see.
        unrivalled = (
            self._chance(evidence, {**signals, **_unrivalled(signals)}, "independent") if evidence.rivals else 0
        )
        calibrated = self.fitted and evidence.route in self.calibration.parts
        return Rating(min(limits), max(chance, unrivalled, _worth_anyway(question, evidence)), calibrated, tuple(notes))

    def _chance(self, evidence: Evidence, signals: Signals, variant: str | None) -> float:
        parts = self.calibration.parts
        if part := parts.get(f"{evidence.route}.{variant}") or parts.get(evidence.route):
            return part(signals)
        # No labelled summaries exist to fit on. Their words are the document's; what is open is how typical they are.
        return min(0.95, 0.6 + 0.5 * max(0.0, signals["typicality"]))


def _worth_anyway(question: Question, evidence: Evidence) -> float:
    """To a broad question, a quote from a relevant passage is of use even if it is not the whole answer."""
    broad = evidence.route in ("steps", "explanation") and question.kind not in ("fact", "definition", "reason")
    return 0.5 if broad and evidence.signals["relevance"] > -2 else 0


def _unrivalled(signals: Signals) -> dict[str, float]:
    return {name: 5.0 for name in ("rival_lead", "relevance_lead", "cell_lead") if name in signals}


def absent_premises(question: Question, evidence: Evidence) -> tuple[str, ...]:
    """A note on the names and numbers of the question that the evidence lacks, if there are any."""
    if evidence.route in ("summary", "foreign"):
        return ()
    words = words_of(question.text, sources_of(evidence), "")
    names_count = not question.text.istitle() and not question.text.isupper()
    absent = [word for word in words if word.is_invented and (word.is_number or (names_count and word.start))]
    if evidence.computed or evidence.route == "verdict":
        absent = [word for word in absent if not word.is_number]
    listed = ", ".join(dict.fromkeys(question.text[word.start : word.end] for word in absent))
    return (f"The text that was found does not mention {listed}, which the question takes as given.",) if absent else ()
