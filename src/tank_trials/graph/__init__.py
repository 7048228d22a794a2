"""What a graph of nodes is: scenarios, systems, plans, and the node that all are built on."""
