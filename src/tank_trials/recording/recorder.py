"""The node that records every topic of a trial."""

import json
from collections import Counter
from functools import partial
from importlib.util import find_spec

import yaml

from neuromast.msg import RollCall
from tank_trials.bags.channels import Channel, installed_channel, offered_qos
from tank_trials.bags.decoding import leading_stamp
from tank_trials.bags.metadata import Notes
from tank_trials.bags.writer import BagWriter
from tank_trials.checks.watcher import Watcher
from tank_trials.graph.plan import CLOCK, DIAGNOSTICS, ROLL_CALL, external_topics
from tank_trials.graph.stamps import SECOND
from tank_trials.graph.wiring import QOS
from tank_trials.recording.discovery import Discovery
from tank_trials.runner.trial_part import TrialPart

FLUSH_PERIOD = 0.5  # s of real time; a power cut loses this, and the disk's own delay
SCAN_PERIOD = 0.2  # s of real time between looks for new topics


class Recorder(TrialPart):
    def setup(self) -> None:
        unrecorded = (ROLL_CALL,) if self.scenario.simulated else (ROLL_CALL, CLOCK)
        offered = {kind: yaml.safe_dump(offered_qos(profile)) for kind, profile in QOS.items()}
        self._channels = {
            name: installed_channel(name, row.type, offered[row.qos])
            for name, row in self.topics.items()
            if row not in unrecorded
        }
        self._simulated = self.scenario.simulated
        self._bag = BagWriter(self.trial.run.bag, self._channels.values())
        self._stamp = 0  # of the latest /clock
        shared: set[str] = set()
        if not (self.trial.lock_step or self.scenario.replay):
            shared = {DIAGNOSTICS.name, *external_topics(self.scenario)}
        for name, channel in self._channels.items():
            if name not in shared:
                self.listen(name, partial(self._record, channel), raw=True)
        self._discovery: Discovery | None = None
        if not self.trial.lock_step:
            channels = [self._channels[name] for name in shared]
            self._discovery = Discovery(self, self._channels, channels, self._record_other)
            self.every(SCAN_PERIOD, self._scan)
            if find_spec("tf2_msgs"):
                from tank_trials.recording.transforms import broadcast

                broadcast(self)
        self.every(FLUSH_PERIOD, self._bag.flush)
        # The checks run here, where every message arrives anyway.
        watched = not (self.trial.lock_step or self.scenario.replay)
        self._watcher = Watcher(self) if watched else None

    def prepared(self) -> bool:
        if self._watcher and not self._watcher.prepared():
            return False
        self._scan()
        return True

    def close(self) -> None:
        self._bag.flush()

    def lingering(self) -> bool:
        return bool(self.roll.missing(RollCall.GONE) or self._lost())

    def release(self) -> None:
        notes = {"lost_in_transport": self._lost(), "uncounted": self._uncounted()}
        if self._discovery:
            notes["discovered"] = self._discovery.topics
        self._bag.close(Notes.model_validate({k: json.dumps(v) for k, v in notes.items()}))
        if self._watcher:
            self._watcher.conclude()
        if self._discovery and (left_out := self._discovery.left_out):
            self.trial.run.update(left_out=left_out)

    def _scan(self) -> None:
        # A replay's time begins wherever its bag's does.
        if self._discovery and (self._stamp or not self.scenario.replay):
            self._discovery.scan()

    def _record(self, channel: Channel, payload: bytes) -> None:
        # In simulation a bag's time line is the stamps', however fast the run went.
        stamp = leading_stamp(payload)
        if channel.topic == CLOCK.name:
            self._stamp = stamp
        self._write(channel, stamp, stamp, payload)

    def _record_other(self, channel: Channel, payload: bytes) -> None:
        """Another's node may stamp by any clock, and outside the tables need not stamp at all."""
        if not self.closed or self.lingering():
            stamp = leading_stamp(payload) if channel.topic in self._channels else self._stamp
            near = abs(stamp - self._stamp) < SECOND
            self._write(channel, stamp if near else self._stamp, stamp, payload)

    def _write(self, channel: Channel, simulated_time: int, stamp: int, payload: bytes) -> None:
        self._bag.write(channel, simulated_time if self._simulated else self.now(), payload)
        if self._watcher:
            self._watcher.hear(channel.topic, stamp, payload)

    def _uncounted(self) -> list[str]:
        """The topics of nodes that never signed off, and so never gave their final count."""
        entries = self.roll.entries.values()
        return sorted({t for e in entries if e.state != RollCall.GONE for t in e.publications})

    def _lost(self) -> Counter[str]:
        """By topic: published, by the nodes' own count as they left, and never received."""
        published: Counter[str] = Counter()
        for entry in self.roll.entries.values():
            published.update(dict(zip(entry.publications, entry.published, strict=True)))
        return published - Counter({c.topic: count for c, count in self._bag.counts.items()})
