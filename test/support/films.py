"""Rendered videos of a tank, by optics that share no code with the tracker."""

from dataclasses import dataclass

import av
import cv2
import numpy as np


@dataclass(frozen=True)
class Rig:
    """A pinhole camera over the water, tilted about x, which sees through a flat surface."""

    tank: tuple = (2.4, 1.4)
    size: tuple = (640, 400)
    height: float = 2.2
    tilt: float = 0.12
    depth: float = 0.3

    @property
    def place(self):
        return np.array([self.tank[0] / 2, self.tank[1] / 2 - self.height * self.tilt, self.height])

    @property
    def focal(self):
        return 0.85 * self.height * min(np.divide(self.size, self.tank))

    def pixels(self, points, depth=None):
        """Fermat's principle, solved by bisection for where each ray leaves the water."""
        depth = self.depth if depth is None else depth
        outward = np.asarray(points, float) - self.place[:2]
        reach = np.linalg.norm(outward, axis=-1, keepdims=True) + 1e-12
        low, high = 0 * reach, reach
        for _ in range(30):
            r = (low + high) / 2
            beyond = r / np.hypot(r, self.height) > 1.333 * (reach - r) / np.hypot(reach - r, depth)
            low, high = np.where(beyond, low, r), np.where(beyond, r, high)
        x, y = np.moveaxis(outward * high / reach, -1, 0)
        cos, sin = np.cos(self.tilt), np.sin(self.tilt)
        down, ahead = self.height * sin - y * cos, self.height * cos + y * sin
        return self.focal * np.stack([x / ahead, down / ahead], -1) + np.divide(self.size, 2)

    @property
    def corners(self):
        return self.pixels(np.multiply(self.tank, [[0, 0], [1, 0], [1, 1], [0, 1]]), 0)

    @property
    def options(self):
        corners = " ".join(f"{u},{v}" for u, v in self.corners)
        place = ",".join(map(str, self.place))
        return "--corners", corners, "--depth", self.depth, f"--camera={place}"


def paint(image, outline, level, opacity=1.0, blur=0.6):
    """A polygon, with true partial cover at its edges."""
    margin = int(3 * blur) + 2
    low = np.maximum(outline.min(axis=0).astype(int) - margin, 0)
    high = np.minimum(outline.max(axis=0).astype(int) + margin + 1, image.shape[::-1])
    if (high <= low).any():
        return
    fine = np.zeros(4 * (high - low)[::-1], np.uint8)
    cv2.fillPoly(fine, [np.round(4 * (outline - low) + 1.5).astype(np.int32)], 1)
    cover = cv2.resize(fine.astype("f4"), high - low, interpolation=cv2.INTER_AREA)
    part = image[low[1] : high[1], low[0] : high[0]]
    part += opacity * cv2.GaussianBlur(cover, (0, 0), blur) * (level - part)


def placed(outline, pose):
    x, y, heading = pose
    cos, sin = np.cos(heading), np.sin(heading)
    return outline @ [[cos, sin], [-sin, cos]] + (x, y)


def smooth(rng, shape, cells):
    return cv2.resize(
        rng.normal(size=cells).astype("f4"), shape[::-1], interpolation=cv2.INTER_CUBIC
    )


def pool(rig, poses, seed=0, *, floor=170, body=45, markers=(), rate=30):
    """Tiles, a drain, ripples that bend and focus light, glare, shadows, flicker and noise.

    `poses` are x, y and heading, [frames, robots, 3].
    """
    rng, shape = np.random.default_rng(seed), rig.size[::-1]
    metre = rig.focal / rig.height
    empty = floor * (1 + 0.08 * smooth(rng, shape, (3, 4)))
    for axis, side in enumerate(rig.tank):
        for at in np.arange(0.1, side, 0.3):
            line = np.array([[at, 0], [at + 0.008, 0], [at + 0.008, 9], [at, 9]])
            line = np.minimum(line[:, :: 1 - 2 * axis], rig.tank)
            paint(empty, rig.pixels(line, 0), 0.6 * floor)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    paint(empty, rig.pixels(0.03 * circle + np.multiply(rig.tank, (0.9, 0.15))), 0.3 * floor)
    inside = np.zeros(shape, "f4")
    paint(inside, rig.corners, 1)
    deck = 90 + 12 * smooth(rng, shape, (40, 60))
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype="f4") for side in rig.size)))
    swells = [smooth(rng, shape, (14, 24)) for _ in range(4)]
    codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    grain = rng.normal(0, 3, (2 * shape[0], shape[1])).astype("f4")
    for index, robots in enumerate(poses):
        time, image = index / rate, empty.copy()
        for pose in robots:
            shadow = placed(circle * (0.09, 0.07), pose) + np.array([0.07, -0.05])
            paint(image, rig.pixels(shadow), 0, 0.35, 0.012 * metre)
        for pose in robots:
            paint(image, rig.pixels(placed(circle * (0.08, 0.06), pose)), body)
        for number, pose in zip(markers, robots, strict=False):
            code = np.pad(cv2.aruco.generateImageMarker(codes, number, 60), 15, constant_values=255)
            card = rig.pixels(placed(0.1 * np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]), pose))
            square = np.array([[0, 0], [90, 0], [90, 90], [0, 90]], "f4") - 0.5
            warp = cv2.getPerspectiveTransform(square, card.astype("f4"))
            code = cv2.blur(20 + 0.75 * code.astype("f4"), (2, 2), anchor=(1, 1))
            cv2.warpPerspective(code, warp, rig.size, image, borderMode=cv2.BORDER_TRANSPARENT)
        first, second = (
            np.sin(speed * time) * swells[k] + np.cos(speed * time) * swells[k + 1]
            for k, speed in ((0, 9.0), (2, 12.3))
        )
        first, second = first.astype("f4"), second.astype("f4")
        bent = grid + np.float32(0.003 * metre) * np.dstack([first, second])
        image = cv2.remap(image, bent, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        image *= 1 + 0.05 * first
        lamp = np.multiply(rig.tank, (0.35, 0.6)) + 0.04 * np.sin([3 * time, 4 * time])
        paint(image, rig.pixels(0.16 * circle + lamp, 0), 255, 0.4, 0.03 * metre)
        for glint in rng.normal(lamp, 0.2, (6, 2)):
            paint(image, rig.pixels(0.012 * circle + glint, 0), 255)
        image = (deck + inside * (image - deck)) * np.float32(1 + 0.03 * np.sin(40 * time))
        yield np.clip(image + grain[rng.integers(shape[0]) :][: shape[0]], 0, 255).astype("u1")


def crossing(tank, frames, rate=30, speed=0.25):
    """One robot at rest, and two that cross one over the other, halfway through."""
    time = (np.arange(frames) - frames / 2) / rate
    poses = np.zeros((frames, 3, 3))
    poses[:, 0] = 0.2 * tank[0], 0.2 * tank[1], 1.0
    for robot, heading in ((1, 0.3), (2, 2.0)):
        course = heading + 0.1 * time
        steps = speed / rate * np.column_stack([np.cos(course), np.sin(course)]).cumsum(axis=0)
        poses[:, robot, :2] = steps - steps[frames // 2] + np.multiply(tank, 0.5)
        poses[:, robot, 2] = course
    return poses


def shoal(frames, seed=0, *, size=(480, 320), fish=12, resting=3, length=34):
    """Tapered swimmers that dart, glide and beat their tails over a dish that is lit unevenly.

    Gives the images, and each one's centroid in pixels, [frames, fish, 2].
    """
    rng, shape = np.random.default_rng(seed), size[::-1]
    across = np.linspace(-1, 1, size[0], dtype="f4")
    empty = (190 - 50 * across**2 + 20 * across) * (1 + 0.06 * smooth(rng, shape, (4, 5)))
    empty[:, :12] = 35
    cells = rng.permutation(np.argwhere(np.ones((5, 4))))[:fish]
    place = (cells + 1) / (6, 5) * size
    heading, speed = rng.uniform(0, 7, fish), np.zeros(fish)
    lengths, moves = length * rng.uniform(0.85, 1.15, fish), np.arange(fish) >= resting
    spine = np.linspace(0.4, -0.6, 12)
    girth = 0.1 * np.array([0.3, 0.9, 1, 1, 0.9, 0.75, 0.6, 0.45, 0.35, 0.25, 0.2, 0.1])
    images, centres = [], np.zeros((frames, fish, 2))
    for index in range(frames):
        darts = moves & (rng.random(fish) < 0.08)
        speed += 0.5 * darts * (0.2 * length - speed) - 0.06 * speed
        inward = np.arctan2(*(np.divide(size, 2) - place).T[::-1])
        near = (np.abs(place / size - 0.5) > 0.36).any(axis=1)
        heading += moves * (
            darts * rng.normal(0, 0.3, fish) + 0.3 * near * np.sin(inward - heading)
        )
        place += speed[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        image = empty.copy()
        for k in range(fish):
            bend = 0.05 * speed[k] * (spine - 0.4) ** 2 * np.sin(1.3 * index + k + 4 * spine)
            sides = np.column_stack([spine, bend + girth]), np.column_stack([spine, bend - girth])
            outline = lengths[k] * np.vstack([sides[0], sides[1][::-1]])
            outline = placed(outline, (*place[k], heading[k]))
            paint(image, outline, 0, 0.55 + 0.02 * k, 0.8)
            moments = cv2.moments(outline.astype("f4"))
            centres[index, k] = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        images.append(np.clip(image + 4 * rng.standard_normal(shape, "f4"), 0, 255).astype("u1"))
    return images, centres


def write_film(path, frames, rate=30, codec="libx264", **options):
    with av.open(str(path), "w") as movie:
        stream = movie.add_stream(codec, rate, options=options or {"preset": "ultrafast"})
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for index, frame in enumerate(frames):
            if not index:
                stream.codec_context.height, stream.codec_context.width = frame.shape
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        movie.mux(stream.encode())
    return path


def judged(frame, number, points, truth, tolerance):
    """The share of true positions found, their RMS error, and how often a number changed robot.

    A number stays with its robot for as long as it is within the tolerance of it.
    """
    errors, swaps, robot_of = np.full(truth.shape[:2], np.nan), 0, {}
    for index, key, point in zip(frame, number, points, strict=True):
        gaps = np.linalg.norm(truth[index] - point, axis=1)
        robot = robot_of.setdefault(key, gaps.argmin())
        if gaps[robot] > tolerance > gaps.min():
            swaps, robot_of[key] = swaps + 1, gaps.argmin()
        errors[index, robot_of[key]] = gaps[robot_of[key]]
    return np.mean(errors < tolerance), np.sqrt(np.nanmean(errors**2)), swaps
