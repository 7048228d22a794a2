# CARL searches Gunnarson and Dabiri's tank for three turbulent jets.
# docs/reference.md lists every key and its default.
version: 1
seed: 0
duration: 300  # s

water:
  tank: [4.8, 1.8]  # m
  jets: paper       # or random, or [[x, y], ...]

robots:
  carl1:
    system: carl
    backend: sim
    nodes:
      navigator:
        policy: gradient
