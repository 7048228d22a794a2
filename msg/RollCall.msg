# A node's entry in the roll call, which holds a trial back until no message can be missed
# and tells the recorder at the end how many there were.

uint8 PRESENT=0
uint8 READY=1  # every subscriber in the trial is connected to this node's publishers
uint8 GONE=2   # it will publish nothing more

string node             # full name
uint8 state
string[] subscriptions  # full topic names
string[] publications   # full topic names
uint64[] published      # messages so far, for each of the publications
