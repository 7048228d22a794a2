# Whether the whiskers feel a wake. It is sent at every update, with or without a source.

uint8 WAITING=0       # too few frames or tips to tell
uint8 NO_WAKE=1
uint8 WAKE=2          # a source position with the same stamp is sent too
uint8 UNFAMILIAR=3    # it feels something, which is like nothing that its model learnt
uint8 OUT_OF_RANGE=4  # it feels a wake from beyond the positions that its model learnt

std_msgs/Header header
uint8 state
