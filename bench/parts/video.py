"""The robots' tracker at 1080p, by the CPU time of decoding, learning and tracking together."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from timing import SEED, Row, Timing

from neuromast_core.threads import one_thread
from tank_trials.tracking.videos import track_video

sys.path.append(str(Path(__file__).parents[2] / "test/support"))
from films import Rig, crossing, pool, write_film

RIG = Rig(size=(1920, 1080))
RENDERED, FRAMES = 30, 600  # the video plays those that are rendered forwards and backwards
CAMERA = {"preset": "ultrafast", "b": "12M", "g": "30"}  # a usual bit rate and key interval


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    order = np.pad(np.arange(RENDERED), (0, FRAMES - RENDERED), "reflect")
    poses = crossing(RIG.tank, 3 * RENDERED, rate=20)[:RENDERED]
    for method, markers in (("background", ()), ("markers", (0, 1, 2))):
        images = list(pool(RIG, poses, SEED, markers=markers))
        video = write_film(Path(f"{method}.mp4"), (images[shown] for shown in order), **CAMERA)
        with one_thread():
            began = time.process_time()
            tracks = track_video(video, 3, markers="4x4_50" if markers else None)
            timing = Timing(f"{FRAMES} frames", time.process_time() - began)
        found = len(tracks.frame) / 3 / FRAMES
        remark = f"{FRAMES / timing.seconds:.0f} frames a second of CPU time; {found:.0%} found"
        yield Row(f"Tracking 1080p H.264 by {method}", "Python", timing, None, remark)
