"""By system: its launch file's namespace, and a message that takes all its nodes to bring about."""

from nav_msgs.msg import Odometry

from neuromast.msg import GuardedTwist, WakeDetection


def moved_from(start):
    return lambda truth: abs(truth.pose.pose.position.x - start) > 0.03


SIGNS_OF_LIFE = {
    "carl": ("carl1", "ground_truth", Odometry, moved_from(0.5)),
    "seamour": ("seamour1", "ground_truth", Odometry, moved_from(1.5)),
    "wake_swimmer": ("swimmer1", "drive", GuardedTwist, lambda drive: drive.twist.linear.x != 0),
    "whisker_head": ("head", "wake", WakeDetection, lambda found: found.state == found.WAKE),
}
