import numpy as np
import pytest

from tank_trials.graph.joiner import PATIENCE, Joiner

TENTH = 100_000_000


def joined(arrivals):
    out = []
    handlers = [lambda stamp, i=i: out.append((stamp, i)) for i in range(2)]
    joiner = Joiner(handlers, lambda: out.append("restart"))
    for index, stamp in arrivals:
        joiner.add(index, stamp * TENTH, stamp)
    return out


def interleaved(streams, seed):
    """In any order across the streams, but in order within each."""
    turns = np.repeat([0, 1], [len(stream) for stream in streams])
    queues = [iter(stream) for stream in streams]
    return [
        (index, next(queues[index])) for index in np.random.default_rng(seed).permutation(turns)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_order_follows_stamps_and_ties_follow_the_inputs_whatever_the_arrival(seed):
    fast, slow = range(1, 13), range(3, 13, 3)
    expected = sorted([(s, 0) for s in fast] + [(s, 1) for s in slow])
    assert joined(interleaved([fast, slow], seed)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_looped_stream_restarts_once_and_repeats_its_order(seed):
    fast, slow = [*range(1, 7)], [3, 6]
    once = joined(interleaved([fast, slow], seed))
    assert joined(interleaved([fast * 2, slow * 2], seed)) == [*once, "restart", *once]


def test_a_silent_input_delays_the_other_but_does_not_block_it():
    waiting = PATIENCE // TENTH + 1
    assert joined((0, stamp) for stamp in range(100)) == [(s, 0) for s in range(100 - waiting)]


def test_an_input_that_missed_a_jump_rejoins_without_a_second_restart():
    arrivals = [(0, 50), (1, 50), *((0, stamp) for stamp in range(30)), (1, 29)]
    assert joined(arrivals) == [(50, 0), (50, 1), "restart", *((s, 0) for s in range(30)), (29, 1)]
