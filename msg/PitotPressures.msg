# Raw readings of four downward-facing pitot pairs, in the order front, left, back, right.
# A sensor that gave no reading is NaN.

std_msgs/Header header
float32[4] exposed   # Pa, absolute; faces the flow
float32[4] shielded  # Pa, absolute; static pressure
