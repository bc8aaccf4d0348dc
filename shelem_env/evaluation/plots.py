"""The tournament report's plots, as SVG images to embed."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .figures import printable
from .standings import Json

BLUE = "#1f6fb2"
BLUNDER_TITLES = {
    "ignored_score": "Ignored the match score",
    "trumped_partner": "Trumped partner’s winner",
    "drew_partners_trumps": "Drew partner’s trumps",
    "withheld_points": "Withheld points",
    "impossible_bid": "Impossible bid",
    "declined_the_hand": "Declined the seventh trick",
    "conceded_the_hand": "Conceded the seventh trick",
    "wasted_honour": "Wasted an honour",
    "gave_points": "Gave points away",
    "raised_partner": "Raised partner",
}
LABEL_LENGTH = 30
STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}


def _image(standings: Json, draw: Callable[[Axes], None]) -> str:
    """A plot with a row for each bot, as a data URL."""
    names = [printable(name) for name in standings["bots"]]
    labels = [name if len(name) <= LABEL_LENGTH else "…" + name[-LABEL_LENGTH:] for name in names]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser sets the text
        figure = Figure(figsize=(9, 1.2 + 0.28 * len(names)), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        axes.set_yticks(range(len(names)), labels)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.grid(axis="x", color="#e4e4e4")
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def ratings_plot(standings: Json) -> str:
    def draw(axes: Axes) -> None:
        ratings = standings["ratings"]
        rows = range(len(ratings))
        axes.hlines(rows, *np.transpose([rating["ci95"] for rating in ratings]), color=BLUE)
        axes.plot([rating["mean"] for rating in ratings], rows, "o", color=BLUE)
        if "matches" in standings:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        unit = "Matches won" if "matches" in standings else "Points a hand"
        axes.set_xlabel(f"{unit} against the field, with the 95% interval")

    return _image(standings, draw)


def blunders_plot(standings: Json, kinds: list[str]) -> str:
    def draw(axes: Axes) -> None:
        left = np.zeros(len(standings["bots"]))
        for place, (kind, title) in enumerate(BLUNDER_TITLES.items()):
            if kind in kinds:
                rates = [bot["blunders_per_1000_hands"][kind] for bot in standings["statistics"]]
                axes.barh(range(len(rates)), rates, left=left, color=f"C{place}", label=title)
                left = left + rates
        axes.set_xlim(0, max(1, 1.05 * left.max()))
        axes.set_xlabel("Blunders per 1,000 hands")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)

    return _image(standings, draw)
