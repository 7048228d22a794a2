"""A report as one HTML page, with its pictures inside it."""

import base64
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from neuromast_core.figures import DPI
from tank_trials.graph.loading import scenario_text
from tank_trials.graph.scenario import Scenario

if TYPE_CHECKING:
    from tank_trials.analysis.report import Report

PIECE = 10_000  # points; Agg's memory grows with a line that is drawn whole, until it gives up


def report_page(
    report: "Report",
    scenario: Scenario,
    record: dict[str, Any],
    overview: Callable[[], Figure] | None = None,
) -> str:
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("report.html.jinja").render(
        scenario=scenario,
        scenario_text=scenario_text(scenario),
        record=record,
        overview=overview,
        report=report,
        picture=_embedded,
    )


@rc_context({"agg.path.chunksize": PIECE})
def _embedded(draw: Callable[[], Figure]) -> str:
    figure, picture = draw(), BytesIO()
    figure.set_dpi(DPI)
    # `savefig` would draw it twice, and PNG's usual level takes twice as long to save a twentieth.
    canvas: Any = FigureCanvasAgg(figure)
    canvas.print_png(picture, pil_kwargs={"compress_level": 3})
    figure.clear()  # or its traces wait for the garbage collector
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
