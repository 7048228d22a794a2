"""The whisker head: tracking, simulated recordings, training, evaluation and one estimate."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import SEED, Row, Timing, call, command

from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from neuromast_core.threads import one_thread
from whisker_perception.datasets.folders import Entry, write_list
from whisker_perception.datasets.tip_tables import write_tips
from whisker_perception.datasets.videos import track_video
from whisker_perception.method.follower import Follower
from whisker_perception.method.layout import ALONG_TIME, RATE
from whisker_perception.method.models import load_model
from whisker_perception.method.spots import suitable_threshold
from whisker_perception.method.tracker import TipTracker
from whisker_perception.settings import METHODS, EstimatorSettings, TrackerSettings
from whisker_perception.sim.campaign import DURATION, Campaign, campaign
from whisker_perception.sim.frames import Renderer, write_video

FRAMES = 150
VIDEOS = {
    "uncompressed": ("Y800", "raw.avi"),
    "MPEG-4": ("mp4v", "mpeg4.mp4"),
    "Motion JPEG": ("MJPG", "short.avi"),
}
LENS = TrackerSettings()


def rows() -> Iterator[Row]:
    for part in ("train", "test"):
        campaign(part, SEED)  # solves the flows that the commands need
    recorder = campaign("validation", SEED)
    yield from tracking(recorder)
    with one_thread():
        yield from estimating(recorder)
        for count in (10, 100):
            write_folder(Path(f"sites_{count}"), recorder, count)

    dataset = _whisker("dataset", "36 recordings", "--positions", 2, "--out", "data")
    yield Row("`whisker dataset`", "command", dataset)
    small, large = (
        _whisker("train", f"{count} sites × 25 s", "--data", f"sites_{count}", "--out", count)
        for count in (10, 100)
    )
    yield Row("`whisker train`, `best`", "command", small, large)
    paper = ("--model", "paper", "--data", "data/train", "--out", "paper")
    yield Row("`whisker train`, `paper`", "command", _whisker("train", "32 sites × 60 s", *paper))
    small, large = (
        _whisker("evaluate", f"--positions {count}", "--positions", count, "--no-stress")
        for count in (1, 10)
    )
    yield Row("`whisker evaluate --no-stress`", "command", small, large, "Both models")


def _whisker(name: str, size: str, *arguments: object) -> Timing:
    return command(size, "whisker", name, *arguments, "--seed", SEED)


def tracking(recorder: Campaign) -> Iterator[Row]:
    """Longer videos play the rendered frames forwards and backwards."""
    tunnel = recorder.tunnel("video", (0.08, 0.3), pixel_noise=0)
    truth = tunnel.tips(FRAMES)
    images = list(map(Renderer(LENS, stream(SEED, "frames")).frame, truth))
    order = np.pad(np.arange(FRAMES), (0, 9 * FRAMES), "reflect")

    def remark(timing: Timing, tips: Floats) -> str:
        error = np.linalg.norm(tips - truth[order[: len(tips)]], axis=-1) / LENS.scale
        return f"{len(tips) / timing.seconds:,.0f} frames a second, within {error.max():.2f} px"

    found: list[Floats] = []

    def track(count: int) -> None:
        tracker = TipTracker(LENS, tunnel.rest)
        found[:] = (tracker.update(images[order[n]], n / RATE) for n in range(count))

    def label() -> None:
        threshold = suitable_threshold(images[0])
        for image in images:
            _, lit = cv2.threshold(image, threshold, 255, cv2.THRESH_BINARY)
            cv2.connectedComponentsWithStats(lit)

    small, large = (call(f"{n:,} frames", partial(track, n)) for n in (FRAMES, len(order)))
    cv2.setNumThreads(1)
    ratio = call("", label).seconds / small.seconds
    peer = f"{ratio:.1f}× OpenCV's labelling alone, on one core"
    yield Row("Tip tracker", "Python", small, large, f"{remark(large, np.array(found))}; {peer}")

    def read(path: Path) -> None:
        found[:] = track_video(path, LENS, tunnel.rest).tips

    for name, (codec, file) in VIDEOS.items():
        write_video(Path(file), images, RATE, codec)
        timing = call(f"{FRAMES} frames", partial(read, Path(file)))
        yield Row(f"Tracking {name} video", "Python", timing, None, remark(timing, np.array(found)))

    write_video(Path("long.avi"), (images[shown] for shown in order), RATE)
    small, large = (
        command(f"{count:,} frames", "whisker", "track", file)
        for count, file in ((FRAMES, "short.avi"), (len(order), "long.avi"))
    )
    rate = (len(order) - FRAMES) / (large.seconds - small.seconds)
    beyond = f"{rate:.0f} frames a second, after start-up"
    yield Row("`whisker track`, Motion JPEG", "command", small, large, beyond)


def estimating(recorder: Campaign) -> Iterator[Row]:
    tunnel = recorder.tunnel("simulated", (0.05, 0.5))
    small, large = (call(f"{s} s", partial(tunnel.deflections, s * RATE)) for s in (10, 100))
    yield Row("The simulated whisker head", "Python", small, large)

    moving, _ = recorder.moving("followed", (0.0, 0.6), drift=0.005)
    seconds = np.split(moving.deflection[None], moving.seconds, axis=1)
    for method in METHODS:
        follower = Follower(load_model(method), EstimatorSettings(), batch=1)
        updates = sorted(call("", partial(follower.update, each)) for each in seconds)
        slowest = f"{1000 * updates[-1].seconds:.0f} ms at worst, the first included"
        median = updates[len(updates) // 2]
        yield Row(f"One whisker estimate, `{method}`", "Python", median, None, slowest)


def write_folder(folder: Path, recorder: Campaign, count: int) -> None:
    folder.mkdir()
    entries = []
    for name, source in recorder.sources(count, free=1).items():
        time = np.arange((ALONG_TIME if source else DURATION) * RATE) / RATE
        entries.append(Entry(folder / f"{name}.csv", source))
        write_tips(entries[-1].path, time, recorder.tunnel(name, source).tips(len(time)))
    write_list(folder, entries)
