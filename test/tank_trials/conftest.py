import os
import signal
from contextlib import ExitStack

import pytest

from trials import start


@pytest.fixture
def launch():
    with ExitStack() as stack:

        def begin(*arguments):
            process = stack.enter_context(start(*arguments))
            stack.callback(
                lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL)
            )
            return process

        yield begin
