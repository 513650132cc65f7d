header:
  stamp: {sec: 1700000000, nanosec: 5}
joint_names:
- elbow
- lift
points:
- positions: &start [0.0, 1.0]
  velocities: [0.5, 0]
  accelerations: [1e-05, 0]
  effort: []
  time_from_start: {sec: 0, nanosec: 250000000}
- positions: *start
  velocities:
  - -0.5
  - 2
  time_from_start:
    secs: 1
    nsecs: 0
---
