// The firmware's core, wired to modelled chips in a modelled body. Time is passed in.
#pragma once

#include "../core/logger.hpp"
#include "body.hpp"
#include "drv8833_chips.hpp"
#include "mpu6050_chip.hpp"
#include "ms5803_chip.hpp"

namespace carl::model {

class Rig final : public SpiBus {
  Plant plant_;
  Noise noise_;

 public:
  // `start` is what the board's microsecond counter reads at power-on.
  Rig(const Plant& plant, uint64_t seed, Card& card, Micros start = 0)
      : plant_(plant),
        noise_(seed),
        now(start),
        body(plant, noise_),
        imu(noise_),
        drivers(now),
        robot(*this, imu, drivers),
        logger(card, robot) {
    for (size_t i = 0; i < kSensors; ++i) {
      sensors[i].manufacture(noise_);
      errors_[i] = static_cast<double>(plant.offset * noise_.normal());
      drifts_[i] = static_cast<double>(plant.drift * noise_.normal() * kSamplePeriod);
    }
    // As in carl_nav/sim/sensors.py, `noise` is of a pair over 30 samples, the chip's own included.
    swimming_noise_ = std::sqrt(std::max(plant.noise * plant.noise * 30 / 2 - 2.4f * 2.4f, 0.0f));
  }

  // One sample period of the timer interrupt. It feels no upward flow until it first swims.
  void advance(Water water) {
    std::array<float, kMotors> volts = motor_volts();
    const bool thrusting = std::any_of(volts.begin(), volts.begin() + kHorizontalMotors,
                                       [](float across) { return across != 0; });
    if (thrusting && !released_) release();
    if (!released_) water.upflow.fill(0);
    press(water, thrusting);
    body.blocked = {};
    for (int part = 0; part < kParts; ++part, volts = motor_volts()) {
      Inertial motion = body.advance(volts, water, kSamplePeriod / kParts);
      motion.rate[2] *= plant_.gyro_scale;
      imu.feel(motion, kSamplePeriod / kParts);
      for (int tick = 0; tick < kTicksPerPart; ++tick)
        robot.tick(static_cast<uint32_t>(now += kTick));
    }
  }

  uint32_t exchange(size_t sensor, uint8_t command, size_t bytes) override {
    if (bytes > 0) {
      disturbances += std::count_if(sensors.begin(), sensors.end(), [this](const Ms5803Chip& chip) {
        return chip.converting(now);
      });
    }
    return sensors[sensor].exchange(command, now, noise_);
  }

  std::array<float, kMotors> motor_volts() const {
    std::array<float, kMotors> volts{};
    for (size_t motor = 0; motor < kMotors; ++motor) volts[motor] = drivers.volts(motor);
    return volts;
  }

  Micros now;
  Body body;
  std::array<Ms5803Chip, kSensors> sensors;
  Mpu6050Chip imu;
  Drv8833Chips drivers;
  Robot robot;
  Logger logger;
  int64_t disturbances = 0;  // conversions during which data was read over the bus

 private:
  static constexpr int kParts = 4, kTicksPerPart = 10;
  static_assert(kParts * kTicksPerPart * kTick == micros_of(kSamplePeriod));

  // The board zeroes its gyro at rest, so the bias that is left in sim comes with the motors.
  void release() {
    released_ = true;
    for (float& offset : imu.offsets.rate) offset += plant_.gyro_bias * noise_.normal();
  }

  void press(const Water& water, bool thrusting) {
    const float gain = plant_.density / (2 * plant_.coefficient_squared);
    const float sinking = released_ ? plant_.carried * body.sink_rate : 0;
    for (size_t i = 0; i < kSensors; ++i) {
      float gauge = plant_.density * kGravity * body.depth;
      const float past = i < kPairs ? water.upflow[i] + sinking : 0;
      gauge += gain * past * std::fabs(past);
      if (thrusting) gauge += swimming_noise_ * noise_.normal();
      errors_[i] += drifts_[i];
      sensors[i].pascals = static_cast<double>(plant_.surface_pressure + gauge) + errors_[i];
    }
  }

  std::array<double, kSensors> errors_{}, drifts_{};  // Pa, and Pa a sample
  float swimming_noise_;
  bool released_ = false;
};

}  // namespace carl::model
