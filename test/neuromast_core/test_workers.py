import multiprocessing
import time
from functools import partial

from neuromast_core.workers import Workers


def test_giving_up_ends_the_workers_without_waiting_for_their_jobs():
    others, began = set(multiprocessing.active_children()), time.monotonic()
    finished = Workers(2).finish({"long": partial(time.sleep, 120), "short": partial(abs, -1)})
    assert next(finished) == ("short", 1)
    finished.close()
    assert time.monotonic() - began < 60
    assert set(multiprocessing.active_children()) <= others
