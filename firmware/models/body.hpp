// CARL in its tank, driven by its propellers.
#pragma once

#include <algorithm>
#include <numeric>

#include "../core/sample.hpp"
#include "noise.hpp"

namespace carl::model {

// The scenario's parameters of the same names. carl_nav/sim/harness.py mirrors this.
struct Plant {
  Vec2 tank, release;
  float heading, holding_flow, radius, max_speed, speed_error, bearing_error;
  float density, surface_pressure, coefficient_squared, noise, offset, drift, gyro_bias;
  float carried = 1;  // 0 or 1
  float gyro_scale = 1;
};

// The water about the hull. `Hull` in carl_nav/sim/hull.py gives the drift.
struct Water {
  std::array<float, kPairs> upflow{};  // m/s at each pair
  Vec2 drift{}, drift_rate{};          // m/s and m/s², in the tank's frame
};

// The paper gives only the hull's size, so its masses and drags are assumptions.
class Body {
 public:
  Body(const Plant& plant, Noise& noise)
      : position(plant.release), heading(plant.heading), plant_(plant), noise_(noise) {
    const float top_speed = plant.max_speed * (1 + plant.speed_error * noise.uniform());
    swim_thrust_ = kSwimDrag * top_speed * top_speed / 4;
    dive_thrust_ = (kBuoyancy + kDiveDrag * plant.holding_flow * plant.holding_flow) / 2;
  }

  // One step with these voltages on the motors.
  Inertial advance(const std::array<float, kMotors>& volts, const Water& water, float seconds) {
    std::array<float, kMotors / 2> pairs{};  // thrusts: front, left, back, right, dive
    for (size_t motor = 0; motor < kMotors; ++motor) {
      float& spin = spins_[motor];
      spin += (volts[motor] / kRatedVolts - spin) * seconds / kSpinUp;
      if (std::fabs(spin) < 1e-6f) spin = 0;  // no slow denormals
      pairs[motor / 2] +=
          spin * std::fabs(spin) * (motor < kHorizontalMotors ? swim_thrust_ : dive_thrust_);
    }
    const auto [front, left, back, right, dive] = pairs;
    const Vec2 nose = towards(heading), thrust = rotated({left + right, front + back}, nose);
    const Vec2 swimming = (thrust - through_ * (kSwimDrag * length(through_))) * (1 / kSwimMass);
    through_ = through_ + swimming * seconds;
    velocity = through_ + water.drift;
    const Vec2 impact = meet_walls(seconds);

    const float torque = kArm * (front - left - back + right);
    const float spin_drag = (kYawDrag * std::fabs(yaw_rate) + kYawFriction) * yaw_rate;
    yaw_rate += (torque - spin_drag) / kInertia * seconds;
    if (std::fabs(yaw_rate) < 1e-9f) yaw_rate = 0;
    heading = wrapped(heading + yaw_rate * seconds);

    const float upflow = std::accumulate(water.upflow.begin(), water.upflow.end(), 0.0f) / kPairs;
    const float through = sink_rate + upflow, before = sink_rate;
    sink_rate +=
        (dive - kBuoyancy - kDiveDrag * through * std::fabs(through)) / kDiveMass * seconds;
    if (depth <= 0) sink_rate = std::max(sink_rate, 0.0f);
    depth = std::max(depth + sink_rate * seconds, 0.0f);

    const Vec2 felt = rotated(swimming + water.drift_rate + impact, {nose.x, -nose.y});
    return {{0, 0, yaw_rate}, {felt.x, felt.y, kGravity - (sink_rate - before) / seconds}};
  }

  // Something other than the tank's box has stopped it at `place`. It stays on the side of a plane
  // that the normal points to, until it is told again; a normal of zero frees it.
  void stop(Vec2 place, float at_depth, Vec2 normal, float normal_up) {
    position = barrier_ = place;
    depth = at_depth;
    sink_rate += normal_up * std::min(-sink_rate * normal_up, 0.0f);
    barrier_normal_ = length(normal) > kGlancing ? normal * (1 / length(normal)) : Vec2{};
  }

  Vec2 position, velocity;  // m and m/s over the ground, in the tank's frame
  Vec2 blocked;             // m that walls have kept it from moving, since this was last cleared
  float heading, yaw_rate = 0;
  float depth = 0, sink_rate = 0;  // it starts afloat

 private:
  static constexpr float kSwimMass = 0.6f, kDiveMass = 0.55f;  // kg, added mass included
  static constexpr float kSwimDrag = 4, kDiveDrag = 1.5f;      // N/(m/s)²
  static constexpr float kBuoyancy = kDiveDrag * 0.1f * 0.1f;  // N; it rises at 0.1 m/s, as in sim
  static constexpr float kArm = 0.05f, kInertia = 5e-4f;       // m, kg·m²
  static constexpr float kYawDrag = 2e-4f, kYawFriction = 5e-4f;  // N·m/(rad/s)², N·m/(rad/s)
  static constexpr float kRatedVolts = 3.3f, kSpinUp = 0.03f;     // V, s
  static constexpr float kImpactTime = 0.01f;                     // s; it does not bounce
  static constexpr float kGlancing = 0.3f;  // the least level part of a wall's normal, as in sim
  static constexpr float kSlack = 1e-5f;    // m, so that a barrier along the box adds nothing to it

  // Moves it, and gives the walls' push in m/s² as the hull feels it.
  Vec2 meet_walls(float seconds) {
    const Vec2 free = position + velocity * seconds;
    position = {std::clamp(free.x, plant_.radius, plant_.tank.x - plant_.radius),
                std::clamp(free.y, plant_.radius, plant_.tank.y - plant_.radius)};
    Vec2 push =
        Vec2{position.x != free.x ? -velocity.x : 0, position.y != free.y ? -velocity.y : 0} *
        (1 / kImpactTime);
    if (const float within = dot(barrier_ - position, barrier_normal_); within > kSlack) {
      position = position + barrier_normal_ * within;
      const float approach = std::min(dot(velocity + push * kImpactTime, barrier_normal_), 0.0f);
      push = push - barrier_normal_ * (approach / kImpactTime);
    }
    blocked = blocked + (free - position);
    const bool touching = push.x != 0 || push.y != 0;
    if (touching && !touching_) skew_ = towards(plant_.bearing_error * noise_.normal());
    touching_ = touching;
    velocity = velocity + push * seconds;
    through_ = through_ + push * seconds;
    return rotated(push, skew_);
  }

  Plant plant_;
  Noise& noise_;
  float swim_thrust_, dive_thrust_;  // N, of one motor at its rated voltage
  std::array<float, kMotors> spins_{};
  Vec2 through_;  // m/s through the water
  Vec2 barrier_, barrier_normal_, skew_{1, 0};
  bool touching_ = false;
};

}  // namespace carl::model
