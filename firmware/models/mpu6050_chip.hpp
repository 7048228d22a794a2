// An MPU-6050, or one of its look-alikes, as its I²C registers see it.
#pragma once

#include <algorithm>

#include "../core/ports.hpp"
#include "../core/sample.hpp"
#include "noise.hpp"

namespace carl::model {

class Mpu6050Chip final : public I2cBus {
 public:
  enum class Health { kWorking, kAbsent, kHoldingTheBus };

  explicit Mpu6050Chip(Noise& noise) : noise_(noise) {
    power_on();
    for (float& offset : offsets.rate) offset = 0.35f * noise.uniform();  // ±20 °/s
    for (float& offset : offsets.force) offset = 0.5f * noise.uniform();  // ±50 mg
  }

  void power_on(uint8_t identity = kMpu6050) {
    registers_.fill(0);
    registers_[kPower] = kSleep;
    registers_[kWhoAmI] = identity;
  }

  // Feels `motion` for `seconds`, through its low-pass filters.
  void feel(const Inertial& motion, float seconds) {
    const float rate_share = share(0x1A, seconds);
    const float force_share = share(registers_[kWhoAmI] == kMpu6050 ? 0x1A : 0x1D, seconds);
    for (size_t axis = 0; axis < 3; ++axis) {
      felt_.rate[axis] += rate_share * (motion.rate[axis] - felt_.rate[axis]);
      felt_.force[axis] += force_share * (motion.force[axis] - felt_.force[axis]);
    }
  }

  void begin_write(uint8_t address, uint8_t reg, uint8_t value) override {
    if (begin(address, 1)) registers_[reg & 0x7F] = value;
  }

  void begin_read(uint8_t address, uint8_t reg, uint8_t* into, size_t count) override {
    if (!begin(address, count)) return;
    if (!(registers_[kPower] & kSleep)) latch();
    for (size_t i = 0; i < count; ++i) into[i] = registers_[(reg + i) & 0x7F];
  }

  Progress poll() override {
    if (health == Health::kHoldingTheBus || polls_-- > 0) return Progress::kBusy;
    return acknowledged_ ? Progress::kDone : Progress::kFailed;
  }

  Health health = Health::kWorking;
  Inertial offsets{};

 private:
  static constexpr uint8_t kPower = 0x6B, kSleep = 0x40, kWhoAmI = 0x75, kMpu6050 = 0x68;
  // As in carl_nav/sim/sensors.py, from the datasheet.
  static constexpr float kRateNoise = 0.05f * kPi / 180, kForceNoise = 400e-6f * kGravity * 7.071f;

  float share(size_t filter, float seconds) const {
    constexpr float kBandwidth[] = {260, 184, 94, 44, 21, 10, 5, 260};  // Hz
    const float steps = 2 * kPi * kBandwidth[registers_[filter] & 7] * seconds;
    return steps / (1 + steps);
  }

  bool begin(uint8_t address, size_t bytes) {
    polls_ = static_cast<int>(bytes / 4 + 2);  // a Teensy's FIFO holds four
    return acknowledged_ = address == 0x68 && health == Health::kWorking;
  }

  void latch() {
    constexpr float kPerG[] = {16384, 8192, 4096, 2048}, kPerDegree[] = {131, 65.5f, 32.8f, 16.4f};
    for (size_t axis = 0; axis < 3; ++axis) {
      const float force = felt_.force[axis] + offsets.force[axis] + kForceNoise * noise_.normal();
      const float rate = felt_.rate[axis] + offsets.rate[axis] + kRateNoise * noise_.normal();
      store(0x3B + 2 * axis, force / kGravity * kPerG[registers_[0x1C] >> 3 & 3]);
      store(0x43 + 2 * axis, rate * 180 / kPi * kPerDegree[registers_[0x1B] >> 3 & 3]);
    }
  }

  void store(size_t reg, float counts) {
    const auto word = static_cast<uint16_t>(std::lrint(std::clamp(counts, -32768.0f, 32767.0f)));
    registers_[reg] = static_cast<uint8_t>(word >> 8);
    registers_[reg + 1] = static_cast<uint8_t>(word);
  }

  Noise& noise_;
  std::array<uint8_t, 128> registers_{};
  Inertial felt_{{0, 0, 0}, {0, 0, kGravity}};
  int polls_ = 0;
  bool acknowledged_ = false;
};

}  // namespace carl::model
