"""The host's end of the link: the board's frames in, CARL's topics out, and commands back."""

import time
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from carl_nav.board.orders import PIECE_BYTES
from carl_nav.board.samples import (
    BROKEN,
    CARD_FAULTS,
    SETTLING,
    Fault,
    State,
    describe,
    weather_warning,
)
from carl_nav.board.settings import BoardSettings
from carl_nav.nodes.sensor_messages import BOARD_TOPICS, Expander
from carl_nav.onboard import board_of, is_onboard, orders_for
from carl_nav.pitot import PitotSettings
from neuromast.msg import BoardCommand, BoardFrame, BoardOrders, RollCall
from neuromast.srv import SetToken
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from tank_trials.safety.guard import TOKEN_SERVICE
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import stamp_of

# These topics are outside the table, so that no recording holds a token on its way to the board.
LINK_QOS = QoSProfile(depth=500, reliability=ReliabilityPolicy.BEST_EFFORT)
WATCH_PERIOD = 0.1  # s
SILENCE = 0.5  # s without a frame, after which the link is down
ARMING_TIME = 2.0  # s in which the board must take a token, or else never
REPEAT = 0.1  # s before a piece of the orders is sent again


class BoardNode(TrialNode[BoardSettings]):
    """The board is its own interlock, so this passes commands on as they are.

    The link may lose any message. So at each frame it compares the board's state with the one
    that the guard asked for, and sends whatever is still needed.
    """

    def setup(self) -> None:
        self._name = self.plan.robots[0]
        self._orders = orders_for(self.scenario, self._name)
        self._onboard = is_onboard(self.scenario.robots[self._name])
        self._awaits_unplugging = board_of(self.scenario, self._name).await_unplugging
        self._expander, self._health = Expander(self._name), Health(self)
        self._topics = {topic: self.output(topic) for topic in BOARD_TOPICS}
        self._commands = self.create_publisher(BoardCommand, "board/command", LINK_QOS)
        self._pieces = self.create_publisher(BoardOrders, "board/orders", LINK_QOS)
        self._guard = self.create_client(Trigger, "disarm")
        self._frame: Any = None
        self._heard = time.monotonic()
        self._piece_sent = (-1, 0.0)
        self._token, self._offer_ends = 0, 0.0
        self._begun, self._weather = False, ""
        self._created = self._heard
        self.create_subscription(BoardFrame, "board/frame", self._on_frame, LINK_QOS)
        self.create_service(SetToken, TOKEN_SERVICE, self._set_token)
        self.listen("drive", self._on_drive)
        self.every(WATCH_PERIOD, self._watch)

    def prepared(self) -> bool:
        """Once it could be armed; or has been heard for long enough to tell why not."""
        frame, late = self._frame, time.monotonic() - self._created > self.settings.patience
        if frame is None and late:
            raise InputError(
                f"the board of {self._name} did not answer in {self.settings.patience:g} s; check "
                f"that it is on, and flashed with this release and CARL_NAME={self._name}"
            )
        if frame is None or late:
            return late
        zeroing = frame.faults & (Fault.GYRO_NOT_ZEROED | Fault.IMU_FAILED) == Fault.GYRO_NOT_ZEROED
        return self._has_orders(frame) and not zeroing

    def close(self) -> None:
        self._token = 0
        self._send(BoardCommand.DISARM, 0)

    def lingering(self) -> bool:
        return self._linked() and self._frame.state != State.DISARMED

    def _linked(self) -> bool:
        return self._frame is not None and time.monotonic() - self._heard < SILENCE

    def _has_orders(self, frame: Any) -> bool:
        whole = self._orders.crc, len(self._orders.content)
        return (frame.orders_crc, frame.orders_received) == whole

    def _set_token(self, request: Any, response: Any) -> Any:
        self._token = 0 if self.closed else request.token
        self._offer_ends = time.monotonic() + ARMING_TIME
        self._send(BoardCommand.DISARM, 0)
        return response

    def _on_drive(self, command: Any) -> None:
        linear = command.twist.linear
        with np.errstate(over="ignore"):  # the board stops for an infinity
            twist = np.array([linear.x, linear.y, linear.z, command.twist.angular.z], np.float32)
        message = BoardCommand(
            kind=BoardCommand.DRIVE, stamp=stamp_of(command), token=command.token
        )
        message.twist[:] = twist
        self._commands.publish(message)

    def _send(self, kind: int, stamp: int) -> None:
        command = BoardCommand(kind=kind, stamp=stamp, token=self._token)
        command.orders_crc = self._orders.crc
        self._commands.publish(command)

    def _on_frame(self, frame: Any) -> None:
        self._frame, self._heard = frame, time.monotonic()
        self._reconcile(frame)
        if not self._begun and not self.attendance.missing(RollCall.READY):
            probe = settings_in(self.scenario.robots[self._name].nodes, "pitot", PitotSettings)
            self._begun, self._weather = True, weather_warning(frame, probe)
        if self._begun and not self.closed:
            for topic, message in self._expander.expand(frame.stamp, frame):
                self._topics[topic].publish(message)
            errors = BROKEN | CARD_FAULTS if self._onboard else BROKEN
            lines = [describe(frame), self._weather]
            if self._awaits_unplugging and frame.state == State.WAITING:
                lines.append(f"its mission starts {self.settings.delay:g} s after it is unplugged")
            if frame.state == State.WAITING and not frame.wet:
                lines.append(f"it is dry, and will not start before {SETTLING} s in water")
            faults = "; ".join(filter(None, lines))
            self._health.report(frame.stamp, faults, warning=not frame.faults & errors)

    def _reconcile(self, frame: Any) -> None:
        taken = self._token != 0 and frame.arming == self._token % 2**32
        if taken:
            self._offer_ends = 0  # a board that then restarts must not be armed unasked
        if frame.state != State.DISARMED:
            if not taken:
                self._send(BoardCommand.DISARM, 0)
        elif self._token and time.monotonic() > self._offer_ends:
            self._give_up_token()  # it refused, or has disarmed itself
        elif not self._has_orders(frame):
            self._send_piece(frame.orders_received if frame.orders_crc == self._orders.crc else 0)
        elif self._token:
            self._send(BoardCommand.ARM, frame.stamp)

    def _give_up_token(self) -> None:
        self._token = 0
        self.call(self._guard, Trigger.Request())

    def _send_piece(self, offset: int) -> None:
        sent, when = self._piece_sent
        if offset != sent or self._heard - when > REPEAT:
            self._piece_sent, content = (offset, self._heard), self._orders.piece(offset)
            piece = BoardOrders(crc=self._orders.crc, size=len(self._orders.content), offset=offset)
            piece.count = len(content)
            piece.data[:] = np.frombuffer(content.ljust(PIECE_BYTES, b"\0"), np.uint8)
            self._pieces.publish(piece)

    def _watch(self) -> None:
        if not self._begun or self._linked():
            return
        away = self._frame.state in (State.WAITING, State.MISSION)
        if self._token and 0 < self._offer_ends < time.monotonic():
            self._give_up_token()
        fault = "it is out of touch, on its mission" if away else "the link to the board is down"
        self._health.report(self.now(), fault, warning=away)
