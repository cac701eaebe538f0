"""Pictures of how far confidence can be trusted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qa.evaluation.figures import Outcome, by_confidence, reliability


def draw_plots(outcomes: Sequence[Outcome], folder: Path) -> list[Path]:
    """Writes the reliability and the risk-coverage plot, and returns their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, draw in (("reliability.png", _reliability), ("risk-coverage.png", _risk_coverage)):
        figure = Figure(figsize=(5, 4), layout="constrained")
        draw(figure.subplots(), outcomes)
        figure.savefig(folder / name, dpi=150)
        paths.append(folder / name)
    return paths


def _reliability(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    groups = reliability(outcomes)
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfectly calibrated")
    axes.plot([group[0] for group in groups], [group[1] for group in groups], "o-", label="Fifths of the answers")
    axes.set(title="Reliability", xlabel="Confidence", ylabel="Share that is right")
    axes.legend()


def _risk_coverage(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    wrong = np.cumsum([not each.right for each in reversed(by_confidence(outcomes))])
    counts = np.arange(1, len(wrong) + 1)
    axes.plot(counts / len(outcomes), wrong / counts)
    axes.set(title="Risk and coverage", xlim=(0, 1), ylim=(0, None))
    axes.set(xlabel="Share of questions answered, most confident first", ylabel="Share of those that is wrong")
