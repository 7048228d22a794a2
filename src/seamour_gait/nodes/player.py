"""The driver's state and an operator's requests in; joint commands out."""

from array import array
from collections import deque
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from neuromast.msg import GaitRequest, GaitState
from neuromast.srv import PlayStroke
from neuromast_core.errors import InputError
from neuromast_core.yaml_files import parse_yaml
from seamour_gait.joints import JOINTS
from seamour_gait.method.player import Player
from seamour_gait.method.slew import Mode
from seamour_gait.method.strokes import Stroke
from seamour_gait.settings import FRAME, Joints, PlayerSettings
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import set_time, stamp_of, stamped


class PlayerNode(TrialNode[PlayerSettings]):
    """Answers each of the driver's frames with the next pose, which is neutral between strokes.

    It stops when the robot is disarmed or the driver has turned off, and stays stopped.
    """

    tunable = ("cycles", "start_when_armed")
    supplied: Joints

    def setup(self) -> None:
        self._limits = self.supplied.limits
        self._stroke = Stroke.load_within(self.settings.stroke, self._limits)
        self._commands, self._events = self.output("joint_command"), self.output("gait/state")
        self._command = JointTrajectory(joint_names=JOINTS, points=[JointTrajectoryPoint()])
        set_time(self._command.points[0].time_from_start, FRAME)
        self.join({"servos/state": self._on_frame})
        if self.backend == "replay":
            self.listen("gait/request", lambda request: self._requests.append(request))
        else:
            self._accepted = self.output("gait/request")
            self._starting = self.create_service(PlayStroke, "gait/start", self._start)
            self.create_service(Trigger, "gait/stop", self._stop)

    def reset(self) -> None:
        self._player = Player(min(self.settings.glide_speed, float(self._limits.speed.min())))
        self._requests: deque[Any] = deque()
        self._stamp, self._live = 0, False
        self._start_is_due = self.settings.start_when_armed

    def _on_frame(self, state: Any) -> None:
        self._stamp = now = stamp_of(state)
        self._live = state.armed and state.mode in (Mode.FOLLOWING, Mode.PARKING)
        if not state.armed:
            self._start_is_due = self.settings.start_when_armed
        elif self._start_is_due and state.mode == Mode.FOLLOWING:
            self._start_is_due = False
            self._player.play(Path(self.settings.stroke).stem, self._stroke, self.settings.cycles)
        while self._requests and stamp_of(self._requests[0]) < now - FRAME:
            self._obey(self._requests.popleft(), now)
        if not self._live:
            self._player.abandon(now)

        self._command.points[0].positions = array("d", self._player.pose(now, now + FRAME).tolist())
        self._commands.publish(stamped(self._command, now))
        while self._player.events:
            fields = self._player.events.pop(0)._asdict()
            stamp = fields.pop("stamp")
            self._events.publish(stamped(GaitState(**fields), stamp))

    def _obey(self, request: Any, now: int) -> None:
        self._start_is_due = False
        if request.play:
            stroke = Stroke.from_mapping(parse_yaml(request.stroke, request.name), request.name)
            self._player.play(request.name, stroke, request.cycles or self.settings.cycles)
        else:
            self._player.stop(now)

    def _start(self, request: Any, response: Any) -> Any:
        name = request.stroke or self.settings.stroke
        try:
            if refusal := self.key.refusal(self._starting.service_name, request):
                raise InputError(refusal)
            stroke = Stroke.load_within(name, self._limits) if request.stroke else self._stroke
            if not self._live:
                raise InputError("the servos are not following; call arm first")
        except (InputError, OSError) as error:
            response.message = str(error)
            return response
        text = stroke.model_dump_json()  # which is YAML too, and far quicker to write
        self._accept(
            GaitRequest(play=True, name=Path(name).stem, stroke=text, cycles=request.cycles)
        )
        response.success = True
        return response

    def _stop(self, _: Any, response: Any) -> Any:
        self._accept(GaitRequest(play=False))
        response.success = True
        return response

    def _accept(self, request: Any) -> None:
        """It acts two frames on, so that in a replay it has arrived whatever the order."""
        if not self.closed:
            self._requests.append(stamped(request, self._stamp))
            self._accepted.publish(request)
