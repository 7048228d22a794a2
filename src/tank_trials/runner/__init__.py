"""How a trial runs: its nodes' processes, the roll call, the conductor and the network."""

from tank_trials.graph.middleware import choose_fast_dds

choose_fast_dds()  # before any module here imports rclpy
