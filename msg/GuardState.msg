# Sent when a guard changes state. Commands stamped later than this message meet the new state.

uint8 DISARMED=0
uint8 ARMED=1
uint8 STOPPED=2  # emergency stop, latched until reset

std_msgs/Header header
uint8 state
string reason
