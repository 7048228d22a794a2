"""Wakes and jets by the lattice Boltzmann method."""
