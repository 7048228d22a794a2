"""Reading, decoding and exporting beside `rosbags` and `mcap`, and memory against a bag's length.

The long bags are a short real run, stamped again and again. Times are CPU seconds.
"""

import argparse
import csv
import dataclasses
import multiprocessing
import re
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from tank_trials.bags.decoding import decoder, leading_stamp
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND

HOUR = 3600 * SECOND
FORMATS = ("csv", "parquet", "mat")
STAMP = struct.Struct("<iI")


def lengthen(run: Path, out: Path, hours: float) -> None:
    """Flushed twice a second of the bag's time, as in a tank, where the index grows fastest."""
    bag = Bag(run)
    records = list(bag.records())
    lap = max(log_time for _, log_time, _ in records)
    out.parent.mkdir(exist_ok=True)
    writer, flushed = BagWriter(out, bag.every_channel), 0
    for shift in range(0, round(hours * HOUR), lap):
        for channel, _, payload in records:
            stamp = leading_stamp(payload) + shift
            restamped = payload[:4] + STAMP.pack(*divmod(stamp, SECOND)) + payload[12:]
            writer.write(channel, stamp, restamped)
            if stamp - flushed >= SECOND // 2:
                writer.flush()
                flushed = stamp
    writer.close()


def our_read(bag: Path) -> int:
    return sum(1 for _ in Bag(bag).records())


def our_decode(bag: Path) -> int:
    decoder_of = cache(decoder)
    return sum(1 for channel, _, payload in Bag(bag).records() if decoder_of(channel)(payload))


def our_export(bag: Path, file_format: str) -> int:
    from tank_trials.bags.export.exporting import export_bag

    with tempfile.TemporaryDirectory() as scratch:
        export = export_bag(Bag(bag), Path(scratch, "tables"), file_format)
    return sum(table.length for table in export.tables.values())


def mcap_read(bag: Path) -> int:
    total = 0
    for path in bag.glob("*.mcap"):
        with path.open("rb") as file:
            total += sum(1 for _ in make_reader(file).iter_messages(log_time_order=False))
    return total


def rosbags_read(bag: Path) -> int:
    with AnyReader([bag]) as reader:
        return sum(1 for _ in reader.messages())


def rosbags_decoded(bag: Path) -> Iterator[tuple[Any, int, Any]]:
    with AnyReader([bag]) as reader:
        for connection, log_time, payload in reader.messages():
            yield connection, log_time, reader.deserialize(payload, connection.msgtype)


def rosbags_decode(bag: Path) -> int:
    return sum(1 for _ in rosbags_decoded(bag))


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

    with tempfile.TemporaryDirectory() as scratch, ExitStack() as files:
        writer = cache(lambda n: csv.writer(files.enter_context(Path(scratch, str(n)).open("w"))))
        rows = count()
        for connection, log_time, message in rosbags_decoded(bag):
            writer(connection.id).writerow(flatten(message, [log_time]))
            next(rows)
        return next(rows)


def speeds(bag: Path, repeats: int) -> None:
    contests: dict[str, dict[str, Callable[[Path], int]]] = {
        "read": {"ours": our_read, "rosbags": rosbags_read, "mcap": mcap_read},
        "decode": {"ours": our_decode, "rosbags": rosbags_decode},
        "export csv": {"ours": partial(our_export, file_format="csv"), "rosbags": rosbags_csv},
        "export parquet": {"ours": partial(our_export, file_format="parquet")},
        "export mat": {"ours": partial(our_export, file_format="mat")},
    }
    if not any(bag.glob("*.mcap")):
        del contests["read"]["mcap"]
    messages = our_read(bag)
    print(f"{messages:,} messages, best of {repeats}")
    for job, entrants in contests.items():
        best = dict.fromkeys(entrants, np.inf)
        for _ in range(repeats):
            for name, action in entrants.items():
                start = time.process_time()
                if action(bag) != messages:
                    raise SystemExit(f"{name} missed messages in {job}")
                best[name] = min(best[name], time.process_time() - start)
        ours = best.pop("ours")
        ratios = "".join(f"; {seconds / ours:.1f}× {name}" for name, seconds in best.items())
        print(f"{job}: {messages / ours:,.0f} messages a second{ratios}", flush=True)


def cost(action: Callable[..., object], *arguments: object) -> str:
    start = time.process_time()
    action(*arguments)
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return f"{time.process_time() - start:.1f} s, peak {int(peak) / 1024:.0f} MB"


def memory(run: Path, scratch: Path, lengths: list[float]) -> None:
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        for hours in lengths:
            bag = scratch / f"{hours:g}h" / "bag"
            jobs: dict[str, tuple[Any, ...]] = {"write": (lengthen, run, bag, hours)}
            jobs |= {f"export {form}": (our_export, bag, form) for form in FORMATS}
            for job, call in jobs.items():
                print(f"{hours:g} h, {job}: {pool.submit(cost, *call).result()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="from `neuromast run plume --duration 300`")
    parser.add_argument("--repeats", type=int, default=3, help="of the speed contest; 0 skips it")
    parser.add_argument("--hours", type=float, nargs="*", default=[1, 10], help="for memory")
    options = parser.parse_args()
    if options.repeats:
        speeds(Bag(options.run).path, options.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        memory(options.run, Path(scratch), options.hours)


if __name__ == "__main__":
    main()
