# Every jet that a robot knows of: its own finds, merged with those that it has heard.

std_msgs/Header header
Source[] sources
