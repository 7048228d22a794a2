"""Simulated recordings, written as a lab's own would be."""

from pathlib import Path

import numpy as np

from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from whisker_perception.datasets.folders import Entry, write_list
from whisker_perception.datasets.tip_tables import write_tips
from whisker_perception.method.layout import RATE
from whisker_perception.settings import TrackerSettings
from whisker_perception.sim.campaign import DURATION, Campaign
from whisker_perception.sim.frames import Renderer, write_video

DATASET_VERSION = 1


def write_recordings(
    folder: Path, campaign: Campaign, count: int, advance: Advance = unseen
) -> int:
    """Gives how many have a source. One more is of the free stream."""
    folder.mkdir(parents=True)
    sources, entries = campaign.sources(count, free=1), []
    time = np.arange(DURATION * RATE) / RATE
    for name, source in sources.items():
        entries.append(Entry(folder / f"{name}.csv", source))
        write_tips(entries[-1].path, time, campaign.tunnel(name, source).tips(len(time)))
        advance(len(entries) / len(sources))
    write_list(folder, entries)
    return len(entries) - 1


def write_videos(folder: Path, campaign: Campaign, seconds: float) -> None:
    """The start of the first recording with a source, and of the free stream's."""
    folder.mkdir()
    renderer = Renderer(TrackerSettings(), stream(campaign.seed, "frames"))
    for name, source in campaign.sources(count=1, free=1).items():
        tips = campaign.tunnel(name, source, pixel_noise=0).tips(max(round(seconds * RATE), 1))
        write_video(folder / f"{name}.avi", map(renderer.frame, tips), RATE)
