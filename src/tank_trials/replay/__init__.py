"""Feeding a recording to the real nodes, and comparing what they make of it."""
