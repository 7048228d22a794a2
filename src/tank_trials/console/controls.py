"""The live console's buttons."""

import time
from collections.abc import Callable
from functools import partial
from html import escape
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import Any

import viser
from geometry_msgs.msg import TwistStamped
from std_srvs.srv import Trigger

from neuromast.msg import Tare
from tank_trials.console.drawing import Action, Menu, Moves
from tank_trials.console.page import Page, inked, paragraph
from tank_trials.console.remote import Remote
from tank_trials.console.scene import Scene
from tank_trials.graph.plan import MANUAL, external_topics, plan_topics
from tank_trials.graph.stamps import stamped
from tank_trials.graph.wiring import QOS
from tank_trials.runs import Run
from tank_trials.safety.guard import STOP_SERVICE
from tank_trials.safety.stopping import RepeatedCall, StopRelay

CONFIRMATION = 0.5  # s in which a guard should have answered a stop
HOLD = 0.3  # s that a held button acts after the page last said so
PRESS_PERIOD, DRIVE_PERIOD = 0.02, 0.1  # s


class Controls:
    """A press is queued, and acted on by the thread that owns the node."""

    def __init__(
        self,
        server: viser.ViserServer,
        page: Page,
        scene: Scene,
        link: Remote,
        run: Run,
        now: Callable[[], int],
    ) -> None:
        self._gui, self._news, self._link, self._run = server.gui, scene.news, link, run
        self._now = now
        self._presses: SimpleQueue[Callable[[], None]] = SimpleQueue()
        link.node.create_timer(PRESS_PERIOD, self._act)  # this executor has no guard conditions
        topics, guarded = plan_topics(run.scenario), run.scenario.guarded
        # Directly, in case the conductor is dead; and through it, in case the console is closed.
        self._stops = StopRelay(link.node, guarded)
        self._conductor = RepeatedCall(link.node, Trigger, f"/{STOP_SERVICE}")
        self._stopped_at = 0.0
        self._gui.add_html('<div class="pins-next"></div>', order=-3)
        self._button("STOP ALL", self._stop_all, color="red", order=-2)
        self._outcome = self._gui.add_html("", order=-1)
        self._tell("")
        self._note: Any = self._gui.add_text("Note", "", order=10**7)
        self._button("Add note", self._add_note, color="gray", order=10**7 + 1)
        for name, tab in page.tabs.items():
            with tab:
                if name in guarded:
                    self._add_arming(name)
                if f"/{name}/tare" in topics:
                    self._add_tare(name)
                if menu := scene.drawings[name].menu():
                    self._add_menu(name, menu)
                if f"/{name}/{MANUAL.name}" in topics.keys() - external_topics(run.scenario):
                    self._add_driving(name, scene.drawings[name].moves)

    @property
    def alerts(self) -> list[str]:
        late = time.monotonic() - self._stopped_at > CONFIRMATION
        return [
            f"{name} has not confirmed the stop, which is repeated until it does."
            for name in self._stops.unconfirmed
            if late
        ]

    def _button(self, label: str, action: Callable[[], None], **style: Any) -> None:
        self._gui.add_button(label, **style).on_click(lambda _: self._presses.put(action))

    def _buttons(self, title: str, actions: dict[str, Callable[[], None]]) -> None:
        buttons = self._gui.add_button_group(title, list(actions))
        buttons.on_click(lambda _: self._presses.put(actions[buttons.value]))

    def _act(self) -> None:
        while not self._presses.empty():
            self._presses.get()()
        while self._news:
            self._tell(self._news.popleft())

    def _tell(self, text: str, *, fault: bool = False) -> None:
        line = inked(text, "fault") if fault else escape(text)
        self._outcome.content = paragraph(line, kind="message")

    def _stop_all(self) -> None:
        self._stopped_at = time.monotonic()
        self._stops.stop()
        self._conductor.send(Trigger.Request())
        self._tell("")

    def _call(self, name: str, client: Any, request: Any) -> None:
        def answered(answer: Any) -> None:
            self._tell("" if answer.success else f"{name}: {answer.message}", fault=True)

        if client.service_is_ready():
            self._tell(f"Waiting for {name} to answer.")
            self._link.send(client, request, answered)
        else:
            self._tell(f"No answer from {name}", fault=True)

    def _order(self, name: str, action: str) -> Callable[[], None]:
        return partial(self._call, name, *self._link.guard(name, action))

    def _add_arming(self, name: str) -> None:
        orders = {"Arm": "arm", "Disarm": "disarm", "Reset stop": "reset_stop"}
        self._buttons("Guard", {label: self._order(name, order) for label, order in orders.items()})

    def _add_menu(self, name: str, menu: Menu) -> None:
        chosen = self._gui.add_dropdown(menu.title, menu.choices)

        def caller(action: Action) -> Callable[[], None]:
            kind = resolve_name(action.type)
            client = self._link.client(kind, f"/{name}/{action.service}")
            return lambda: self._call(name, client, kind.Request(**action.fields(chosen.value)))

        self._buttons(" ", {action.label: caller(action) for action in menu.actions})

    def _add_tare(self, name: str) -> None:
        publisher = self._link.node.create_publisher(Tare, f"/{name}/tare", QOS["reliable"])

        def tare() -> None:
            publisher.publish(stamped(Tare(), self._now()))
            self._tell(f"Waiting for {name} to tare.")

        self._button("Tare", tare, color="gray", hint="At rest, in still water")

    def _add_driving(self, name: str, moves: Moves) -> None:
        node = self._link.node
        publisher = node.create_publisher(TwistStamped, f"/{name}/{MANUAL.name}", QOS["reliable"])
        by_hand = self._gui.add_checkbox("Drive by hand", False, hint="Unticking it disarms")
        held = dict.fromkeys(moves, 0.0)
        buttons = {move: self._gui.add_button(move, disabled=True) for move in moves}
        take, disarm = self._order(name, "drive_by_hand"), self._order(name, "disarm")

        def hold(event: Any) -> None:
            held[event.target.label] = time.monotonic() + HOLD

        def switch(_: Any) -> None:
            for button in buttons.values():
                button.disabled = not by_hand.value
            self._presses.put(take if by_hand.value else disarm)

        def drive() -> None:
            if by_hand.value:
                command = TwistStamped()
                for move in (move for move in moves if held[move] > time.monotonic()):
                    command.twist.linear.x += moves[move][0]
                    command.twist.angular.z += moves[move][1]
                    command.twist.linear.z += moves[move][2]
                publisher.publish(stamped(command, self._now()))

        for button in buttons.values():
            button.on_hold(hold)
        by_hand.on_update(switch)
        node.create_timer(DRIVE_PERIOD, drive)

    def _add_note(self) -> None:
        if text := self._note.value.strip():
            self._run.add_note(text)
            self._note.value = ""
            self._tell(f"Noted: {text}")
