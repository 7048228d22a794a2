# SEAMOUR before any fit to the pool. docs/gait-model.md says where each figure comes from.
# Lengths are in m, masses in kg with their flood water, and inertias in kg·m².
# A `joint` is in its parent's frame (x forward, y left, z up), for the left side.
version: 1
source: Drago, Kadapa, Marcouiller, Kwatny and Tangorra's paper and public model, and our assumptions

body: {mass: 16.968, inertia: [0.1341, 0.5451, 0.5451], semi_axes: [0.32, 0.124, 0.083]}
head:
  mass: 2.508
  inertia: [0.00849, 0.00959, 0.00959]
  joint: [0.24, 0, 0]
  centre: 0.07
  semi_axes: [0.12, 0.07, 0.07]
pelvis:
  mass: 4.063
  inertia: [0.01116, 0.01586, 0.01586]
  joint: [-0.32, 0, 0]
  centre: -0.11
  semi_axes: [0.13, 0.085, 0.075]

fore_root: {mass: 0.072, joint: [0.061, 0.135, 0], stem: 0.0325, span: 0.09, chord: 0.07, thickness: 0.022}
fore_tip: {mass: 0.096, joint: [-0.1225, 0, 0], span: 0.18, chord: 0.07, thickness: 0.022}
hind_flipper: {mass: 0.132, joint: [-0.22, 0.045, 0], stem: 0.02, span: 0.185, chord: 0.08, thickness: 0.015}

displacement: 24.139
hull_semi_axes: [0.49, 0.125]
sections:  # head to tail, with the drag coefficient and the area in m² for flow along y and along z
  - {x: 0.07, drag: [0.5645, 0.5645], area: [0.00316, 0.00316]}  # on the head
  - {x: 0.185, drag: [0.5232, 0.52], area: [0.02488, 0.02893]}
  - {x: 0.09, drag: [0.4085, 0.5843], area: [0.02503, 0.03549]}
  - {x: -0.02, drag: [0.3589, 0.533], area: [0.02112, 0.03013]}
  - {x: -0.1, drag: [0.3589, 0.533], area: [0.02112, 0.03013]}
  - {x: -0.185, drag: [0.4085, 0.5843], area: [0.02503, 0.03549]}
  - {x: -0.265, drag: [0.5232, 0.52], area: [0.02488, 0.02893]}
  - {x: -0.11, drag: [0.4642, 0.5238], area: [0.03749, 0.03998]}  # on the pelvis

range_deg:
  pitch: [-90, 90]
  yaw: [0, 100]
  roll: [-90, 90]
  head_pitch: [-60, 60]
  head_yaw: [-60, 60]
  pelvis_pitch: [-60, 60]
  pelvis_yaw: [-60, 60]
  hind_yaw: [0, 60]
  hind_roll: [-90, 90]
max_speed_deg_s: 390  # the paper's strokes peak at 388, which is all that the robot is known to follow

physics:
  density: 997             # kg/m³
  flipper_drag: 1.28       # of flow onto a flipper's face
  edge_drag: 0.08          # of flow onto its edge
  surge_drag: 0.15         # of the hull, on its frontal area
  flipper_added_mass: 1.0  # times that of a lone plate in ideal fluid
  shedding: 1.0            # 0 is ideal fluid
  tail_radius: 0.06        # m, where the flow leaves the hull
  net_weight: 0.0          # N, weight less buoyancy
  buoyancy_height: 0.002   # m above the centre of mass
  trim_deg: 0.0            # nose up, at rest
  release_sink: 0.0        # m/s, as measured swims began
  hinge_stiffness: 2.5     # N·m/rad
  hinge_damping: 0.05      # N·m·s/rad
