# All four systems on one clock, in one bag and one report.
# Each robot has a backend of its own: try --set carl2.backend=sil --set seamour1.backend=sil.
version: 1
seed: 0
duration: 120  # s

water:
  tank: [4.8, 1.8]  # m
  depth: 1.8        # m
  jets: paper

robots:
  carl1:
    system: carl
    backend: sim
    nodes:
      navigator: {policy: gradient}
  carl2:
    system: carl
    backend: sim
    nodes:
      navigator: {policy: ddqn}
  seamour1:  # below the CARLs, in the same jets
    system: seamour
    backend: sim
    nodes:
      plant: {release: [0.8, 0.9, -0.9]}
      player: {stroke: b, cycles: null}
  swimmer1:  # in its paper's channel, beside the tank; docs/bodies.md puts it in the tank
    system: wake_swimmer
    backend: sim
    nodes:
      plant: {origin: [0.8, 2.9]}
  head1:  # in its paper's tunnel, beside that
    system: whisker_head
    backend: sim
    nodes:
      plant: {origin: [3.7, 2.9]}
