version: 1
robot: carl1
system: carl
revision: 1
simulated: false
nodes:
  pitot: {coefficient_squared: 0.3101}
measurements:
  channel: {made: '2027-01-04T18:11:59+00:00', source: /opt/cache/sweep.csv, speeds: 5,
    offset_pa: 60.28, error_m_s: 0.0102}
