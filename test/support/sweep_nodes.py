"""A node that does to its process what a faulty library might."""

import os
import signal

from carl_nav.nodes.navigator import NavigatorNode


class Fatal(NavigatorNode):
    def _on_reading(self, reading):
        os.kill(os.getpid(), signal.SIGKILL)
