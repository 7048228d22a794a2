# Averages over the window that ends at the stamp, in the order front, left, back, right.
# A pair with a dead or stuck sensor is NaN.

std_msgs/Header header
float64[4] dynamic_pressure  # Pa, exposed minus shielded minus tare
float64[4] speed             # m/s, upward flow is positive
float64[4] tare              # Pa, what each pair reads in still water
float64 depth                # m below the surface
