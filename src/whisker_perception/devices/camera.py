"""What the tips' tracker needs of a camera or a video."""

from neuromast_core.video.video_file import Needs
from whisker_perception.method.layout import RATE, SLOWEST_RATE

FRAME_SIZE = (1280, 1024)  # the paper's
NEEDS = Needs(FRAME_SIZE, RATE, SLOWEST_RATE, "--rate or tracker.rate")
