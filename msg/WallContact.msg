# Whether a swimmer is at a wall. Sent at a steady rate, stamped like the latest pressure sample.

std_msgs/Header header
bool touching           # from the impact until the robot swims clear
float64 normal_bearing  # rad, left of the nose: the direction away from the wall, while touching
bool thrusting          # the horizontal motors ran since the message before this one
