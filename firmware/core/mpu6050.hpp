// InvenSense's MPU-6050, from its register map 4.2. It lies flat, with its x axis forward.
// Many modules sold as one hold an MPU-6500 or an ICM-20689. By Linux's inv_mpu6050 driver, these
// have the same registers and scales, but for a filter of the accelerometer's own.
#pragma once

#include "ports.hpp"
#include "sample.hpp"

namespace carl {

// One transfer for each request: a step of the set-up, or else a reading. After any long fault
// it sets the chip up again, since a dip in its supply puts it back to sleep.
class Mpu6050 {
 public:
  explicit Mpu6050(I2cBus& bus) : bus_(bus) {}

  void request(Micros now) {
    deadline_ = now + kTransferTime;
    pending_ = true;
    if (step_ == 0) {
      bus_.begin_read(kAddress, kWhoAmI, bytes_.data(), 1);
    } else if (step_ <= settings()) {
      bus_.begin_write(kAddress, kSetup[step_ - 1].reg, kSetup[step_ - 1].value);
    } else {
      bus_.begin_read(kAddress, kFirstReading, bytes_.data(), bytes_.size());
    }
  }

  // True once for each request, when it has been answered or given up on.
  bool poll(Micros now) {
    if (!pending_) return false;
    const I2cBus::Progress progress = bus_.poll();
    if (progress == I2cBus::Progress::kBusy && now < deadline_) return false;
    pending_ = false;
    take(progress == I2cBus::Progress::kDone);
    return true;
  }

  const Inertial& reading() const { return reading_; }  // NaN if the last request gave none
  bool failed() const { return failed_; }
  uint8_t unknown_identity() const { return known() ? 0 : identity_; }

 private:
  struct Setting {
    uint8_t reg, value;
  };

  static constexpr uint8_t kAddress = 0x68, kWhoAmI = 0x75, kFirstReading = 0x3B;
  static constexpr uint8_t kMpu6050 = 0x68, kMpu6500 = 0x70, kIcm20689 = 0x98;  // WHO_AM_I
  static constexpr std::array<Setting, 6> kSetup{{
      {0x6B, 0x01},  // awake, clocked by the x gyro
      {0x19, 0x00},  // 1 kHz, so that no reading of ours is more than 1 ms old
      {0x1A, 0x03},  // 44 Hz low-pass
      {0x1B, 0x08},  // ±500 °/s
      {0x1C, 0x08},  // ±4 g
      {0x1D, 0x03},  // the same low-pass for the accelerometer; not on an MPU-6050
  }};
  static constexpr float kRatePerCount = kPi / 180 / 65.5f, kForcePerCount = kGravity / 8192;
  static constexpr Micros kTransferTime = 3000;
  static constexpr int kPatience = 10;  // missing or equal readings running

  bool known() const {
    return identity_ == kMpu6050 || identity_ == kMpu6500 || identity_ == kIcm20689;
  }
  size_t settings() const { return kSetup.size() - (identity_ == kMpu6050); }

  void take(bool answered) {
    reading_.rate.fill(kNoReading);
    reading_.force.fill(kNoReading);
    if (step_ <= settings()) {
      if (step_ == 0) identity_ = answered ? bytes_[0] : 0;
      step_ = answered && known() ? step_ + 1 : 0;
      failed_ = failed_ || step_ == 0;
    } else if (answered && bytes_ != last_) {
      for (size_t axis = 0; axis < 3; ++axis) {
        reading_.force[axis] = word(axis) * kForcePerCount;
        reading_.rate[axis] = word(axis + 4) * kRatePerCount;  // word 3 is the temperature
      }
      last_ = bytes_;
      doubtful_ = 0;
      failed_ = false;
    } else if (++doubtful_ == kPatience) {
      doubtful_ = 0;
      step_ = 0;
      failed_ = true;
    }
  }

  float word(size_t i) const {
    return static_cast<int16_t>(bytes_[2 * i] << 8 | bytes_[2 * i + 1]);
  }

  I2cBus& bus_;
  size_t step_ = 0;
  uint8_t identity_ = 0;
  bool pending_ = false, failed_ = false;
  Micros deadline_ = 0;
  int doubtful_ = 0;
  std::array<uint8_t, 14> bytes_{}, last_{};
  Inertial reading_{};
};

}  // namespace carl
