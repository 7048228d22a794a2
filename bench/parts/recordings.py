"""Replay, reports and bags: through the commands, and from Python beside `rosbags` and `mcap`.

From this folder's parent, `python -m parts.recordings HOURS` times the commands on one real trial
of that length instead, which takes about five minutes an hour.
"""

import contextlib
import csv
import dataclasses
import shutil
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from timing import SEED, Row, Timing, call, command

from tank_trials.bags.decoding import decoder
from tank_trials.bags.export.exporting import export_bag
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND

SHORT = {"1 min": 60, "10 min": 600}  # s; real trials, each replayed
LONG = {"6 min": 360, "1 h": 3600}  # the first of those, stamped again and again
FORMATS = ("csv", "parquet", "mat")
FPS, BODY_PARTS = 30, 3
STAMP = struct.Struct("<iI")


def rows() -> Iterator[Row]:
    for size, seconds in SHORT.items():
        record(size, seconds)
    yield replay(SHORT)
    for size, seconds in LONG.items():
        lengthen(Path("1 min"), Path(size), seconds)
    yield from analyses(LONG)
    yield from copies(SHORT)
    yield from contests()


def record(size: str, seconds: float) -> Timing:
    return command(size, "run", "plume", "--duration", seconds, "--seed", SEED, "--out", size)


def replay(runs: dict[str, float]) -> Row:
    times = [command(size, "replay", size, "--out", f"{size} again") for size in runs]
    pace = runs[times[-1].size] / times[-1].seconds
    return Row("`replay` a plume trial", "command", *times, remark=f"{pace:.0f}× real time")


def analyses(runs: dict[str, float]) -> Iterator[Row]:
    def row(job: str, words: Callable[[str], tuple[object, ...]], remark: str = "") -> Row:
        return Row(job, "command", *(command(size, *words(size)) for size in runs), remark=remark)

    yield row("`report`", lambda run: ("report", run))
    yield row("`compare`, with its figure", lambda run: ("compare", run, "--out", f"{run} figure"))
    yield row("`bag info`", lambda run: ("bag", "info", run))
    for size, seconds in runs.items():
        film(Path(f"{size}.csv"), seconds)
    view = "--fps", FPS, "--point", "part0", "--scale", 0.004, "--origin", "0,450", "--offset", 0
    yield row(
        "`track import`, with its report",
        lambda run: ("track", "import", run, f"{run}.csv", *view, "--no-check-walls"),
        f"DeepLabCut's CSV of {BODY_PARTS} points at {FPS} Hz",
    )


def copies(runs: dict[str, float]) -> Iterator[Row]:
    jobs = {"`bag recover`": ["recover"]}
    jobs |= {f"`bag export --format {form}`": ["export", "--format", form] for form in FORMATS}
    for job, words in jobs.items():
        times = [command(s, "bag", *words, s, "--out", f"{s} {words[-1]}") for s in runs]
        yield Row(job, "command", *times)


def contests() -> Iterator[Row]:
    """Each opens the bag, and must come to the same count."""
    entrants: dict[str, tuple[Callable[[Path], int], dict[str, Callable[[Path], int]]]] = {
        "Read a bag": (our_read, {"`rosbags`": rosbags_read, "`mcap`": mcap_read}),
        "Read and decode": (our_decode, {"`rosbags`": rosbags_decode}),
        "Export CSV": (our_csv, {"a script on `rosbags`": rosbags_csv}),
    }
    small, large = (Path(size, "bag") for size in SHORT)
    counts = {bag: our_read(bag) for bag in (small, large)}

    def timed(action: Callable[[Path], int], bag: Path) -> Timing:
        def checked() -> None:
            if action(bag) != counts[bag]:
                raise RuntimeError(f"{action.__name__} missed messages")

        return call(f"{counts[bag]:,} messages", checked)

    for job, (ours, peers) in entrants.items():
        for action in (ours, *peers.values()):  # its imports are not timed
            action(small)
        times = timed(ours, small), timed(ours, large)
        ratios = {
            name: timed(peer, large).seconds / times[1].seconds for name, peer in peers.items()
        }
        yield Row(job, "Python", *times, ", ".join(f"{r:.1f}× {n}" for n, r in ratios.items()))


def lengthen(run: Path, out: Path, seconds: int) -> None:
    """Flushed twice a second of the bag's time, as in a tank."""
    shutil.copytree(run, out, ignore=shutil.ignore_patterns("bag"))
    bag = Bag(run)
    records = list(bag.records())  # a simulated run's log times are its stamps
    writer, flushed = BagWriter(out / "bag", bag.every_channel), 0
    for shift in range(0, seconds * SECOND, max(log_time for _, log_time, _ in records)):
        for channel, log_time, payload in records:
            stamp = log_time + shift
            restamped = payload[:4] + STAMP.pack(*divmod(stamp, SECOND)) + payload[12:]
            writer.write(channel, stamp, restamped)
            if stamp - flushed >= SECOND // 2:
                writer.flush()
                flushed = stamp
    writer.close()


def film(path: Path, seconds: float) -> None:
    frames = np.arange(seconds * FPS)
    x, y = 600 + 550 * np.sin(frames / 301), 225 + 200 * np.sin(frames / 113)
    sure = np.random.default_rng(SEED).uniform(0.58, 1, len(frames))
    columns = [("net", f"part{n}", a) for n in range(BODY_PARTS) for a in ("x", "y", "likelihood")]
    header = "\n".join(map(",".join, zip(("scorer", "bodyparts", "coords"), *columns, strict=True)))
    table = np.column_stack([frames, *[x, y, sure] * BODY_PARTS])
    np.savetxt(path, table, "%.16g", ",", header=header, comments="")


def our_read(bag: Path) -> int:
    return sum(1 for _ in Bag(bag).records())


def our_decode(bag: Path) -> int:
    return sum(1 for channel, _, payload in Bag(bag).records() if decoder(channel)(payload))


def our_csv(bag: Path) -> int:
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        export = export_bag(Bag(bag), Path(scratch, "tables"))
    return sum(table.length for table in export.tables.values())


def mcap_read(bag: Path) -> int:
    with (bag / "bag_0.mcap").open("rb") as file:
        return sum(1 for _ in make_reader(file).iter_messages(log_time_order=False))


def rosbags_messages(bag: Path, *, decode: bool) -> Iterator[tuple[Any, int, Any]]:
    with AnyReader([bag]) as reader:
        if not decode:
            yield from reader.messages()
            return
        for connection, log_time, payload in reader.messages():
            yield connection, log_time, reader.deserialize(payload, connection.msgtype)


def rosbags_read(bag: Path) -> int:
    return sum(1 for _ in rosbags_messages(bag, decode=False))


def rosbags_decode(bag: Path) -> int:
    return sum(1 for _ in rosbags_messages(bag, decode=True))


def rosbags_csv(bag: Path) -> int:
    """Neither peer exports, so this is the script that a user of `rosbags` would write."""

    @cache
    def fields(kind: Any) -> list[str]:
        return [f.name for f in dataclasses.fields(kind) if f.name.islower() and f.name[0] != "_"]

    def flatten(value: Any, row: list[Any]) -> list[Any]:
        if isinstance(value, np.ndarray):
            row += value.tolist()
        elif isinstance(value, list):
            for element in value:
                flatten(element, row)
        elif hasattr(value, "__msgtype__"):
            for name in fields(value.__class__):
                flatten(getattr(value, name), row)
        else:
            row.append(value)
        return row

    with tempfile.TemporaryDirectory(dir=".") as scratch, contextlib.ExitStack() as files:
        writer = cache(lambda n: csv.writer(files.enter_context(Path(scratch, str(n)).open("w"))))
        written = 0
        for connection, log_time, message in rosbags_messages(bag, decode=True):
            writer(connection.id).writerow(flatten(message, [log_time]))
            written += 1
        return written


def long_trial(hours: float) -> Iterator[Row]:
    runs = {f"{hours:g} h": 3600 * hours}
    yield Row("`run plume`", "command", *map(record, runs, runs.values()))
    yield replay(runs)
    yield from analyses(runs)
    yield from copies(runs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for each in long_trial(float(sys.argv[1])):
            size, taken, peak = each.small
            print(f"{each.job}, {size}: {taken:.1f} s, {peak:.0f} MB. {each.remark}", flush=True)
