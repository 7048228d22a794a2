"""The console's page: the 3D view, and beside it each robot's state and plots."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from html import escape
from io import StringIO
from typing import Any
from unittest.mock import patch

import numpy as np
import viser
import websockets.asyncio.server

from tank_trials.console import LOOPBACK_ADDRESS
from tank_trials.console.drawing import Plot
from tank_trials.console.scene import UNHEARD, WINDOW, Scene, Status
from tank_trials.console.shapes import PALETTE
from tank_trials.console.stage import Stage
from tank_trials.graph.stamps import SECOND

OWN_PAGES = re.compile(r"http://(127\.0\.0\.1|localhost)(:\d+)?")
PANEL_PERIOD = 0.5  # s
OLD = 1.0  # s, beyond which an input's age is shown as a fault
INKS = {"armed": "#00794f", "stopped": "#c92a2a", "fault": "#c92a2a", UNHEARD: "#c92a2a"}
LOST = "The console has stopped. What the robots are doing is not known."
# What is `fresh` hides, and what is `lost` shows, unless the console replaces it within 3 s.
STYLE = """<style>
.text { padding: .2em .9em .5em; font-size: .85em }
.lines div { white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.message { height: 3.8em; overflow-y: auto }
.banner { position: fixed; bottom: 1em; left: 1em; z-index: 99; max-width: min(28em, 90vw);
  padding: .5em .9em; border-radius: 4px; background: #c92a2a; color: white; font-weight: bold }
.fresh { animation: hide 0s 3s forwards }
.lost { visibility: hidden; animation: show 0s 3s forwards }
@keyframes hide { to { visibility: hidden } }
@keyframes show { to { visibility: visible } }
.mantine-ScrollArea-content div:has(.pins-next) { overflow: clip !important; contain: inline-size }
div:has(> .pins-next) + div { position: sticky; top: 0; z-index: 9; padding-top: .5em;
  background: var(--mantine-color-body) }
</style>"""


@contextmanager
def serving(port: int, title: str) -> Iterator[viser.ViserServer]:
    # A browser lets any site open a socket to loopback, and viser does not ask which site it is.
    # So without this, any page that the operator had open could arm a robot.
    choosy = partial(websockets.asyncio.server.serve, origins=[OWN_PAGES])
    with patch("websockets.asyncio.server.serve", choosy), redirect_stdout(StringIO()):
        server = viser.ViserServer(LOOPBACK_ADDRESS, port, title, verbose=False)
    server.gui.configure_theme(
        control_layout="fixed", control_width="large", show_logo=False, show_share_button=False
    )
    # viser has no setting for the tab's title.
    titled = f'<img hidden src="data:," alt="{escape(title)}" onerror="document.title=this.alt">'
    server.gui.add_html(STYLE + titled, order=-9)
    try:
        yield server
    finally:
        with redirect_stdout(StringIO()):
            server.stop()


def address_of(server: viser.ViserServer) -> str:
    return f"http://{LOOPBACK_ADDRESS}:{server.get_port()}"


def paragraph(*lines: str, kind: str = "") -> str:
    """Of HTML lines."""
    return f'<div class="text {kind}">{"".join(f"<div>{line}</div>" for line in lines)}</div>'


def inked(text: str, kind: str) -> str:
    return f'<b style="color:{INKS.get(kind, "inherit")}">{escape(text)}</b>'


class Page:
    """Whatever changes in height is below the buttons, so that they never move."""

    def __init__(self, server: viser.ViserServer, scene: Scene) -> None:
        self._server, self._scene = server, scene
        self._stage = Stage(server)
        self._stage.frame(scene.shapes(0))
        self._summary = server.gui.add_html(self._summary_of("", dict.fromkeys(scene.drawings, "")))
        self._banner = server.gui.add_html("")
        tabs = server.gui.add_tab_group()
        self.tabs = {name: tabs.add_tab(name) for name in scene.drawings}
        self._details: dict[str, Any] = {}
        self._plots: list[tuple[str, Plot, Any]] = []
        self._panel_at = 0.0
        for name, tab in self.tabs.items():
            with tab:
                self._details[name] = server.gui.add_html("", order=10**6)
                for order, plot in enumerate(scene.drawings[name].plots, 10**6 + 1):
                    self._plots.append((name, plot, self._add_plot(plot, order)))

    def show(
        self, now: int, *, at_once: bool = False, clock: str = "", alerts: Sequence[str] = ()
    ) -> None:
        """The panel changes only twice a second, unless `at_once`. A live page has a `clock`."""
        with self._server.atomic():
            self._stage.show(self._scene.shapes(now))
            if at_once or time.monotonic() - self._panel_at > PANEL_PERIOD:
                self._panel_at = time.monotonic()
                self._show_panel(now, clock, [*alerts, *self._scene.faults("", now)])

    def end(self, text: str, state: str) -> None:
        """The last that the page shows."""
        self._banner.content = _banner([text])
        self._summary.content = self._summary_of("", dict.fromkeys(self.tabs, escape(state)))
        for details in self._details.values():
            details.content = ""
        self._server.flush()

    def _show_panel(self, now: int, clock: str, alerts: Sequence[str]) -> None:
        # A new element starts its animation again.
        fresh = f'<div class="fresh" id="{self._panel_at}">{{}}</div>' if clock else "{}"
        states = {}
        for name, details in self._details.items():
            status = self._scene.status(name, now)
            late = [f"{t} is silent" for t, age in status.ages.items() if age is None or age > OLD]
            faults = [inked(fault, "fault") for fault in (status.faults + late)[:1]]
            states[name] = " ".join(
                [inked(status.state, status.state), escape(status.activity), *faults]
            )
            details.content = fresh.format(_details(status))
        self._summary.content = fresh.format(self._summary_of(clock, states))
        self._banner.content = fresh.format(_banner(alerts)) + _banner([LOST] * bool(clock), "lost")
        for name, plot, handle in self._plots:
            handle.data = tuple(self._scene.series(name, plot, now))

    def _summary_of(self, clock: str, states: dict[str, str]) -> str:
        robots = self._scene.scenario.robots
        lines = (f"{name} ({robots[name].backend}) {state}" for name, state in states.items())
        return paragraph(escape(clock) or "&nbsp;", *lines, kind="lines")

    def _add_plot(self, plot: Plot, order: int) -> Any:
        colours = (f"rgb{PALETTE[index % len(PALETTE)]}" for index in range(len(plot.lines)))
        lines = [{"label": n, "stroke": c} for n, c in zip(plot.lines, colours, strict=True)]
        series: Any = ({"label": "s"}, *lines)
        return self._server.gui.add_uplot(
            tuple(np.zeros((len(series), 0))),
            series,
            title=plot.title,
            scales={"x": {"time": False, "range": (-WINDOW / SECOND, 0)}},
            legend={"show": 1 < len(lines) <= len(PALETTE), "live": False},
            height=190,
            padding=(10, 10, 0, 0),
            order=order,
        )


def _banner(lines: Sequence[str], kind: str = "") -> str:
    return f'<div class="banner {kind}">{"<br>".join(map(escape, lines))}</div>' if lines else ""


def _details(status: Status) -> str:
    ages = (
        inked(f"{topic} never", "fault")
        if age is None
        else inked(f"{topic} {age:.1f} s", "fault")
        if age > OLD
        else f"{topic} {age * 1000:.0f} ms"
        for topic, age in status.ages.items()
    )
    lines = [f"Guard: {escape(status.reason)}"] if status.state else []
    if status.ages:
        lines.append(f"Age of inputs: {', '.join(ages)}")
    return paragraph(*lines, *(inked(fault, "fault") for fault in status.faults))
