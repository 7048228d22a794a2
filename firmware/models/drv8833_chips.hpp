// Five DRV8833s, the battery, the USB socket and the electrodes, as their pins see them.
#pragma once

#include "../core/ports.hpp"
#include "../core/sample.hpp"

namespace carl::model {

class Drv8833Chips final : public PowerPins {
 public:
  explicit Drv8833Chips(const Micros& now) : now_(now) {}

  void set_inputs(size_t motor, float in1, float in2) override { duties_[motor] = in1 - in2; }
  void set_awake(bool awake) override {
    if (awake && !awake_) woken_at_ = now_;
    awake_ = awake;
  }
  float battery_volts() override { return battery; }
  bool plugged_in() override { return plugged; }
  bool wet() override { return in_water; }

  // The mean across a motor. 10 is forward and 01 reverse; 00 and 11 drive nothing.
  float volts(size_t motor) const {
    return awake_ && now_ - woken_at_ >= 1000 ? battery * duties_[motor] : 0;
  }
  bool awake() const { return awake_; }

  float battery = 3.9f;
  bool plugged = true, in_water = true;

 private:
  const Micros& now_;
  std::array<float, kMotors> duties_{};
  bool awake_ = false;  // nSLEEP is pulled down
  Micros woken_at_ = 0;
};

}  // namespace carl::model
