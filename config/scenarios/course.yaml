# SEAMOUR swims a figure of eight, a metre higher in one loop than in the other, in eddies.
# docs/reference.md lists every key and its default.
version: 1
seed: 0
duration: 120  # s

water:
  tank: [9, 9]  # m
  eddies: {speed: 0.02}  # m/s

robots:
  seamour1:
    system: seamour
    backend: sim
    sensors: {imu: {}, depth: {}}
    nodes:
      plant: {release: [2.5, 4.5, -1.5]}
      locator: {simulated: true}
      pilot: {enabled: true}
      helm:
        waypoints:  # m; z is up from the surface
          - [4.5, 4.5, -1.5]
          - [5.7, 5.7, -1.25]
          - [4.5, 6.9, -1.0]
          - [3.3, 5.7, -1.25]
          - [4.5, 4.5, -1.5]
          - [5.7, 3.3, -1.75]
          - [4.5, 2.1, -2.0]
          - [3.3, 3.3, -1.75]
          - [4.5, 4.5, -1.5]
