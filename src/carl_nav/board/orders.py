"""The board's orders, as firmware/core/orders.hpp reads them."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from carl_nav.board.settings import BoardSettings
from carl_nav.method.navigator import STATUS_PERIOD, SURVEY, NavigatorSettings
from carl_nav.method.pitot import PitotSettings
from carl_nav.method.policies import network_file
from carl_nav.method.q_network import QNetwork
from carl_nav.method.survey.legs import plan_legs
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

VERSION = 2
ONBOARD_POLICIES = ("random", "gradient", "ddqn", SURVEY)  # numbered from 1; 0 is the tether
MOST_LAYERS, WIDEST_LAYER, MOST_NUMBERS = 4, 128, 16_000
SETTINGS = struct.Struct(f"<3I 15fI 4fI 6f2I {2 + MOST_LAYERS}I")
PIECE_BYTES = 384
NOTE_MARK = b"\0NOTE\0"  # text holds no zeros, so the last of these is the real one


@dataclass(frozen=True)
class Orders:
    content: bytes

    @property
    def crc(self) -> int:
        return zlib.crc32(self.content)

    @property
    def note(self) -> str:
        return self.content.rpartition(NOTE_MARK)[2].decode()

    def piece(self, offset: int) -> bytes:
        return self.content[offset : offset + PIECE_BYTES]


def write_orders(
    board: BoardSettings,
    pitot: PitotSettings,
    steering: NavigatorSettings,
    tank: tuple[float, float],
    seed: int,
    note: str = "",
) -> Orders:
    """`board` is filled in by `board_of`. The board copies `note` into its log."""
    policy = steering.policy if steering.onboard else None
    if policy not in (None, *ONBOARD_POLICIES):
        raise InputError(
            f"the board cannot run the policy {policy}; use one of {', '.join(ONBOARD_POLICIES)}, "
            "or leave navigator.onboard false"
        )
    legs = plan_legs(steering.survey, tank) if policy == SURVEY else np.empty((0, 2))
    widths, weights = _network(steering) if policy == "ddqn" else ([], [])
    numbers = np.concatenate([legs.ravel(), *weights]).astype("<f4")
    settings = SETTINGS.pack(
        *(VERSION, ONBOARD_POLICIES.index(policy) + 1 if policy else 0, seed),
        *(board.depth, board.max_depth, board.min_battery, board.watchdog, board.delay),
        *(board.mission_time, board.top_speed, board.coasting, board.impact),
        *(*board.depth_gains, *board.yaw_gains, bool(board.await_unplugging)),
        *(pitot.density, pitot.surface_pressure, pitot.tare_tolerance, pitot.drift_allowance),
        round(pitot.averaging / STATUS_PERIOD),
        *(steering.swimming_noise, steering.signal_to_noise, steering.speed, steering.turn_rate),
        *(steering.turn_spread, (steering.survey.release or (0, 0, 0))[2]),
        *(round(steering.period / STATUS_PERIOD), round(steering.wall_pause / steering.period)),
        *(len(legs), len(widths), *widths, *[0] * (MOST_LAYERS - len(widths))),
    )
    rest = numbers.tobytes() + NOTE_MARK + note.encode()
    if len(rest) > 4 * MOST_NUMBERS:
        raise InputError(
            f"the board's orders take {len(rest):,} bytes, and it has room for "
            f"{4 * MOST_NUMBERS:,}; use a smaller network, or fewer lanes"
        )
    return Orders(settings + rest)


def _network(steering: NavigatorSettings) -> tuple[list[int], list[Floats]]:
    network = QNetwork.load(network_file(steering), steering.spacing)
    widths = [len(bias) for _, bias in network.layers]
    if len(widths) > MOST_LAYERS or max(widths) > WIDEST_LAYER:
        raise InputError(
            f"{network_file(steering)} has layers of {widths}, and the board runs at most "
            f"{MOST_LAYERS} layers of {WIDEST_LAYER}"
        )
    weights = [tensor.ravel() for layer in network.layers for tensor in layer]
    return widths, [*weights, np.array(network.card.directions)]
