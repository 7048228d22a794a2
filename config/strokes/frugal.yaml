version: 1
source: neuromast gait search --method cma --episodes 40000 --seed 1 --robot seamour --set period=3 --set errors=null --set limits.distance=2.54 --set reward.distance=0 --set reward.speed=0 --set reward.energy=0.05 --set reward.heading=0 --set reward.drift=0 --set reward.turning=0
period: 3.0
joints:
  pitch: [[0.0, 0.0], [0.348, -89.9], [0.812, -89.9], [1.508, 89.9], [1.897, 89.9], [2.257, 0.0], [3.0, 0.0]]
  yaw: [[0.0, 0.0], [1.008, 59.4], [1.223, 59.4], [2.045, 0.0], [3.0, 0.0]]
  roll: [[0.0, 0.0], [0.352, 89.7], [0.674, 89.7], [1.182, 24.6], [1.458, 24.6], [1.815, -55.3], [2.289, -55.3], [2.649, 0.0], [3.0, 0.0]]
