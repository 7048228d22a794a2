version: 1
source: neuromast gait calibrate --robot seamour_unfitted --fit flipper_drag,surge_drag,net_weight,buoyancy_height,release_sink --seed 0
body:
  mass: 16.968
  inertia: [0.1341, 0.5451, 0.5451]
  joint: [0.0, 0.0, 0.0]
  centre: 0.0
  semi_axes: [0.32, 0.124, 0.083]
head:
  mass: 2.508
  inertia: [0.00849, 0.00959, 0.00959]
  joint: [0.24, 0.0, 0.0]
  centre: 0.07
  semi_axes: [0.12, 0.07, 0.07]
pelvis:
  mass: 4.063
  inertia: [0.01116, 0.01586, 0.01586]
  joint: [-0.32, 0.0, 0.0]
  centre: -0.11
  semi_axes: [0.13, 0.085, 0.075]
fore_root:
  mass: 0.072
  joint: [0.061, 0.135, 0.0]
  stem: 0.0325
  span: 0.09
  chord: 0.07
  thickness: 0.022
fore_tip:
  mass: 0.096
  joint: [-0.1225, 0.0, 0.0]
  stem: 0.0
  span: 0.18
  chord: 0.07
  thickness: 0.022
hind_flipper:
  mass: 0.132
  joint: [-0.22, 0.045, 0.0]
  stem: 0.02
  span: 0.185
  chord: 0.08
  thickness: 0.015
displacement: 24.139
hull_semi_axes: [0.49, 0.125]
sections:
- x: 0.07
  drag: [0.5645, 0.5645]
  area: [0.00316, 0.00316]
- x: 0.185
  drag: [0.5232, 0.52]
  area: [0.02488, 0.02893]
- x: 0.09
  drag: [0.4085, 0.5843]
  area: [0.02503, 0.03549]
- x: -0.02
  drag: [0.3589, 0.533]
  area: [0.02112, 0.03013]
- x: -0.1
  drag: [0.3589, 0.533]
  area: [0.02112, 0.03013]
- x: -0.185
  drag: [0.4085, 0.5843]
  area: [0.02503, 0.03549]
- x: -0.265
  drag: [0.5232, 0.52]
  area: [0.02488, 0.02893]
- x: -0.11
  drag: [0.4642, 0.5238]
  area: [0.03749, 0.03998]
range_deg:
  pitch: [-90.0, 90.0]
  yaw: [0.0, 100.0]
  roll: [-90.0, 90.0]
  head_pitch: [-60.0, 60.0]
  head_yaw: [-60.0, 60.0]
  pelvis_pitch: [-60.0, 60.0]
  pelvis_yaw: [-60.0, 60.0]
  hind_yaw: [0.0, 60.0]
  hind_roll: [-90.0, 90.0]
max_speed_deg_s: 390.0
physics:
  density: 997.0
  flipper_drag: 1.861
  edge_drag: 0.08
  surge_drag: 1.23
  flipper_added_mass: 1.0
  shedding: 1.0
  tail_radius: 0.06
  net_weight: 0.3696
  buoyancy_height: 0.005022
  trim_deg: 0.0
  release_sink: 0.0711
  hinge_stiffness: 2.5
  hinge_damping: 0.05
