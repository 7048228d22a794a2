"""What every part agrees on: the order of the whiskers, the axes, and the sample rate.

Axes are the paper's. A position is (x, y) in m: x across the stream, positive to the head's left,
and y upstream of the head. A deflection is a tip's movement downstream from where it rests in the
free stream. Whiskers 1 to 6 are on the left from front to rear, and 7 to 12 on the right.
"""

PAIRS = 6
WHISKERS = 2 * PAIRS
RATE = 200  # Hz, the paper's camera
SLOWEST_RATE = 25  # Hz, at which the frames still follow the vortices
LONGEST = 3600  # s of one recording
MOST_FRAMES = LONGEST * RATE  # of a video or a bag; their table then stays small enough to read

ACROSS_TIME, ALONG_TIME = 3, 25  # s that the paper's two networks observe
