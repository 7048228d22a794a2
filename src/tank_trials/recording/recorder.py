"""The node that records every topic of a trial."""

import json
from collections import Counter
from functools import partial

import yaml

from neuromast.msg import RollCall
from tank_trials.bags.channels import Channel, installed_channel, offered_qos
from tank_trials.bags.decoding import leading_stamp
from tank_trials.bags.metadata import Notes
from tank_trials.bags.writer import BagWriter
from tank_trials.checks.watcher import Watcher
from tank_trials.graph.plan import CLOCK, ROLL_CALL
from tank_trials.graph.wiring import QOS
from tank_trials.runner.trial_part import TrialPart

FLUSH_PERIOD = 0.5  # s of real time; a power cut loses this, and the disk's own delay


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
        for name, channel in self._channels.items():
            self.listen(name, partial(self._record, channel), raw=True)
        self.every(FLUSH_PERIOD, self._bag.flush)
        # The checks run here, where every message arrives anyway.
        watched = not (self.trial.lock_step or self.scenario.replay)
        self._watcher = Watcher(self) if watched else None

    def prepared(self) -> bool:
        return not self._watcher or self._watcher.prepared()

    def close(self) -> None:
        self._bag.flush()

    def lingering(self) -> bool:
        return bool(self.roll.missing(RollCall.GONE) or self._lost())

    def release(self) -> None:
        notes = {"lost_in_transport": self._lost(), "uncounted": self._uncounted()}
        self._bag.close(Notes.model_validate({k: json.dumps(v) for k, v in notes.items()}))
        if self._watcher:
            self._watcher.conclude()

    def _record(self, channel: Channel, payload: bytes) -> None:
        # In simulation a bag's time line is the stamps', however fast the run went.
        stamp = leading_stamp(payload)
        self._bag.write(channel, stamp if self._simulated else self.now(), payload)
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
