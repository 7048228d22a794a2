// Wall contact, from the accelerometer.
#pragma once

#include "hull.hpp"

namespace carl {

// A wall is a force that thrust and drag do not explain. An impact gives it all at once. Setting
// off against a wall, as in a corner, gives no impact, but the speed that is expected never comes.
class WallSense {
 public:
  // `swim` is the velocity that is being asked for. Contact lasts until that leads away.
  void update(Vec2 measured, float yaw_rate, Vec2 swim, Hull& hull, const Settings& settings) {
    const Vec2 turn = towards(-yaw_rate * kSamplePeriod);
    normal_ = rotated(normal_, turn);
    if (dot(swim, normal_) > 0) touching_ = false;

    Vec2 unexplained = measured - hull.acceleration();
    if (touching_) unexplained = unexplained - normal_ * dot(unexplained, normal_);
    // A wall withholds no more than thrust should give. The rest is the push of eddies.
    const Vec2 withheld = limited(unexplained, length(hull.acceleration()));
    shortfall_ =
        rotated(shortfall_, turn) * (1 - kSamplePeriod / kMemory) + withheld * kSamplePeriod;
    if (ringing_ > 0) {
      --ringing_;
      shortfall_ = {};
    } else if (length(unexplained) > settings.impact) {
      touch(unexplained);
    } else if (length(shortfall_) > kStall) {
      touch(shortfall_);
    }
    if (touching_) hull.stop_against(normal_);
  }

  bool touching() const { return touching_; }
  float normal_bearing() const { return touching_ ? angle_of(normal_) : 0; }

 private:
  static constexpr float kMemory = 0.7f;  // s; short, so that a tilt does not add up to a wall
  static constexpr float kStall = 0.07f;  // m/s
  static constexpr int kRinging = 6;      // samples that one impact may last

  void touch(Vec2 push) {
    const Vec2 normal = push * (1 / length(push)) + (touching_ ? normal_ : Vec2{});  // a corner
    normal_ = normal * (1 / length(normal));
    touching_ = true;
    ringing_ = kRinging;
  }

  Vec2 normal_, shortfall_;
  bool touching_ = false;
  int ringing_ = 0;
};

}  // namespace carl
