# A velocity command that has passed a guard. Actuators drop it unless the token is the current one.

std_msgs/Header header
uint64 token               # issued on arming; never zero
geometry_msgs/Twist twist  # m/s and rad/s, body frame
