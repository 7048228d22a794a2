# SEAMOUR's pilot holds the depth and heading of its release for a minute, in eddies.
# docs/reference.md lists every key and its default.
version: 1
seed: 0
duration: 60  # s

water:
  tank: [25, 9]  # m
  eddies: {speed: 0.02}  # m/s

robots:
  seamour1:
    system: seamour
    backend: sim
    sensors: {imu: {}, depth: {}}
    nodes:
      pilot: {enabled: true}
      helm: {speed: 0.25}  # m/s
