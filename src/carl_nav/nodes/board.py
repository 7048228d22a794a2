"""The host's end of the link: the board's frames in, CARL's topics out, and commands back."""

import time
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy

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
from carl_nav.onboard import Mission
from neuromast.msg import BoardCommand, BoardFrame, BoardOrders
from neuromast_core.errors import InputError
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import stamp_of
from tank_trials.safety.guard import MISSION_OVER
from tank_trials.safety.interlock import TokenHolder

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

    required = ("max_depth", "min_battery")
    supplied: Mission

    def setup(self) -> None:
        mission = self.supplied
        self._orders = mission.orders(self.settings, self.backend, self.robot, self.assignment.seed)
        self._awaits_unplugging = mission.filled(self.settings, self.backend).await_unplugging
        self._expander, self._health = Expander(self.frame()), Health(self)
        self._topics = {topic: self.output(topic) for topic in BOARD_TOPICS}
        self._commands = self.create_publisher(BoardCommand, "board/command", LINK_QOS)
        self._pieces = self.create_publisher(BoardOrders, "board/orders", LINK_QOS)
        self._frame: Any = None
        self._heard = time.monotonic()
        self._piece_sent = (-1, 0.0)
        self._holder, self._offer_ends = TokenHolder(self, self.robot, self._on_token), 0.0
        self._begun, self._weather = False, ""
        self._created = self._heard
        self.create_subscription(BoardFrame, "board/frame", self._on_frame, LINK_QOS)
        self.listen("drive", self._on_drive)
        self.every(WATCH_PERIOD, self._watch)

    def prepared(self) -> bool:
        """Once it could be armed; or has been heard for long enough to tell why not."""
        frame, late = self._frame, time.monotonic() - self._created > self.settings.patience
        if frame is None and late:
            raise InputError(
                f"the board of {self.robot} did not answer in {self.settings.patience:g} s; check "
                f"that it is on, and flashed with this release and CARL_NAME={self.robot}"
            )
        if frame is None or late:
            return late
        zeroing = frame.faults & (Fault.GYRO_NOT_ZEROED | Fault.IMU_FAILED) == Fault.GYRO_NOT_ZEROED
        return self._has_orders(frame) and not zeroing

    def close(self) -> None:
        self._holder.token = 0
        self._send(BoardCommand.DISARM, 0)

    def lingering(self) -> bool:
        return self._linked() and self._frame.state != State.DISARMED

    def _linked(self) -> bool:
        return self._frame is not None and time.monotonic() - self._heard < SILENCE

    def _has_orders(self, frame: Any) -> bool:
        whole = self._orders.crc, len(self._orders.content)
        return (frame.orders_crc, frame.orders_received) == whole

    def _on_token(self) -> None:
        self._offer_ends = time.monotonic() + ARMING_TIME
        self._send(BoardCommand.DISARM, 0)

    def _on_drive(self, command: Any) -> None:
        self._holder.check_alone("drive")
        linear = command.twist.linear
        with np.errstate(over="ignore"):  # the board stops for an infinity
            twist = np.array([linear.x, linear.y, linear.z, command.twist.angular.z], np.float32)
        message = BoardCommand(
            kind=BoardCommand.DRIVE, stamp=stamp_of(command), token=command.token
        )
        message.twist[:] = twist
        self._commands.publish(message)

    def _send(self, kind: int, stamp: int) -> None:
        command = BoardCommand(kind=kind, stamp=stamp, token=self._holder.token)
        command.orders_crc = self._orders.crc
        self._commands.publish(command)

    def _on_frame(self, frame: Any) -> None:
        self._frame, self._heard = frame, time.monotonic()
        self._holder.check_alone("board/command")
        self._reconcile(frame)
        if not self._begun and self.started():
            self._begun, self._weather = True, weather_warning(frame, self.supplied.pitot)
        if self._begun and not self.closed:
            for topic, message in self._expander.expand(frame.stamp, frame):
                self._topics[topic].publish(message)
            errors = BROKEN | CARD_FAULTS if self.supplied.navigator.onboard else BROKEN
            lines = [describe(frame), self._weather]
            if self._awaits_unplugging and frame.state == State.WAITING:
                lines.append(f"its mission starts {self.settings.delay:g} s after it is unplugged")
            if frame.state == State.WAITING and not frame.wet:
                lines.append(f"it is dry, and will not start before {SETTLING} s in water")
            faults = "; ".join(filter(None, lines))
            self._health.report(frame.stamp, faults, warning=not frame.faults & errors)

    def _reconcile(self, frame: Any) -> None:
        taken = self._holder.token != 0 and frame.arming == self._holder.token % 2**32
        if taken:
            self._offer_ends = 0  # a board that then restarts must not be armed unasked
        if frame.state != State.DISARMED:
            if not taken:
                self._send(BoardCommand.DISARM, 0)
        elif self._holder.token and time.monotonic() > self._offer_ends:
            fault = f"the board refused, or disarmed itself. {describe(frame)}".strip()
            self._holder.give_up(MISSION_OVER if frame.faults == Fault.TIME_UP else fault)
        elif not self._has_orders(frame):
            self._send_piece(frame.orders_received if frame.orders_crc == self._orders.crc else 0)
        elif self._holder.token:
            self._send(BoardCommand.ARM, frame.stamp)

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
        if self._holder.token and 0 < self._offer_ends < time.monotonic():
            self._holder.give_up("the board did not answer")
        fault = "it is out of touch, on its mission" if away else "the link to the board is down"
        self._health.report(self.now(), fault, warning=away)
