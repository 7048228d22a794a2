# What a surveying robot tells its fleet, whenever it has a link.

std_msgs/Header header
float64[2] position  # m, where it reckons that it is
uint16[] visits      # how well each cell of the tank is swept, by any robot that it knows of
Source[] finds       # its own only, so that none is counted twice
