# A parameter that was set while its node ran, kept so that a replay can repeat it.

std_msgs/Header header             # the node's latest input when it was set
builtin_interfaces/Time acts_from  # inputs stamped so, or later, meet the new value
string node                        # its name within the robot's namespace
string name
string value                       # JSON
