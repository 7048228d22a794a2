# Three tethered CARLs share out the tank, and map three jets whose places none of them knows.
# --robots N changes their number; --set navigator.survey.link=surface takes the tethers away.
version: 1
seed: 0
duration: 60  # s

water:
  tank: [4.8, 1.8]  # m
  jets: random

robots:
  carl1: &surveyor
    system: carl
    backend: sim
    nodes:
      navigator:
        policy: survey
        survey: {link: tether}
  carl2: *surveyor
  carl3: *surveyor
