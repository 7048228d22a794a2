// All that runs in the timer interrupt. It meets the main loop only in `Mailboxes`, so neither a
// blocked link nor a slow card can delay it.
#pragma once

#include "arming.hpp"
#include "helm.hpp"
#include "imu_zero.hpp"
#include "mpu6050.hpp"
#include "pilot.hpp"
#include "pressure_array.hpp"
#include "ring.hpp"
#include "wall_sense.hpp"

namespace carl {

struct Mailboxes {
  Ring<Command, 16> commands;
  Ring<OrdersPiece, 2> pieces;
  Ring<Sample, 64> to_link;
  Ring<Sample, 1024> to_log;  // ten seconds, for which the link or the card may block
  std::atomic<uint16_t> card_faults{kCardMissing};
  // For the link alone, since the log's sample has no room for them.
  std::atomic<bool> wet{false};
  std::atomic<uint8_t> unknown_imu{0};
};

class Robot {
 public:
  Robot(SpiBus& spi, I2cBus& i2c, PowerPins& pins)
      : pins_(pins), sensors_(spi), imu_(i2c), motors_(pins) {}

  // Call this every kTick, with a microsecond counter.
  void tick(uint32_t counter) {
    now_ = now_ < 0 ? counter : unwrapped(counter, now_);
    if (sensors_.poll(now_)) {
      sample_.time = now_;
      imu_.request(now_);
    }
    if (imu_.poll(now_)) cycle();
  }

  Mailboxes& mail() { return mail_; }
  // These two do not change while it is armed, which is when the main loop reads them.
  const OrdersInbox& inbox() const { return inbox_; }
  int64_t clock_offset() const { return arming_.clock_offset(); }

 private:
  static constexpr float kBatterySmoothing = 1;  // s, so that a motor's start is no flat battery
  // V. A full cell has 4.2, so more is a wrong divider, a wrong pack, or USB's supply on the cell.
  static constexpr float kHighestBattery = 4.4f;
  static constexpr uint8_t kShielded = 0xF0;

  const Settings& settings() const { return inbox_.orders().settings; }

  void cycle() {
    sense();
    read_mail();
    arming_.update(now_, faults(), pins_.plugged_in(), mail_.wet, settings());
    const std::optional<Twist> twist = decide();
    swim_ = twist ? twist->swim : Vec2{};
    if (!twist) {
      helm_ = {};
      drive({});
    } else if (sample_.sequence % 2 == 0) {
      drive(helm_.steer(*twist, yaw_rate_, depth_, hull_, settings()));
    }
    report();
  }

  void sense() {
    sample_.pressure = sensors_.pressures();
    sample_.bad_proms = sensors_.bad_proms();
    sample_.failed_sensors = sensors_.failed();
    sample_.inertial = zero_.corrected(imu_.reading(), idle_);
    const float share =
        std::max(1 / (static_cast<float>(sample_.sequence) + 1), kSamplePeriod / kBatterySmoothing);
    sample_.battery += share * (pins_.battery_volts() - sample_.battery);
    mail_.wet = pins_.wet();
    mail_.unknown_imu = imu_.unknown_identity();
    if (!inbox_.valid()) return;

    depth_.update(sample_, settings());
    const Inertial& inertial = sample_.inertial;
    const bool felt = std::isfinite(inertial.rate[2]);
    if (felt) yaw_rate_ = inertial.rate[2];
    hull_.update(effort_.swim, yaw_rate_, settings());
    if (idle_) {
      walls_ = {};  // being picked up is no wall
    } else if (felt) {
      walls_.update({inertial.force[0], inertial.force[1]}, yaw_rate_, swim_, hull_, settings());
    }
    sample_.velocity = hull_.velocity();
    sample_.touching = walls_.touching();
    sample_.normal_bearing = walls_.normal_bearing();
  }

  void read_mail() {
    for (OrdersPiece piece; mail_.pieces.pop(piece);) {
      if (arming_.state() != State::kDisarmed) continue;
      inbox_.add(piece);
      depth_ = {};
    }
    // One change of state a cycle, so that the log sees every run end.
    const State before = arming_.state();
    for (Command command; arming_.state() == before && mail_.commands.pop(command);) {
      arming_.hear(command, now_, inbox_);
    }
    if (before == State::kDisarmed && arming_.state() != before) {
      pilot_ = Pilot(settings());
      overran_ = false;
    }
  }

  uint16_t faults() const {
    const uint8_t failed = sample_.failed_sensors;
    const bool ordered = inbox_.valid();
    return mail_.card_faults.load() | flagged(sample_.bad_proms, kBadProm) |
           flagged(failed & ~sample_.bad_proms, kSensorFailed) |
           flagged((failed & kShielded) == kShielded, kNoDepth) |
           flagged(imu_.failed(), kImuFailed) | flagged(!zero_.zeroed(), kGyroNotZeroed) |
           flagged(ordered && sample_.battery < settings().min_battery, kLowBattery) |
           flagged(sample_.battery > kHighestBattery, kLowBattery) |
           flagged(ordered && depth_.depth() > settings().max_depth, kTooDeep) |
           flagged(!ordered, kNoOrders) | flagged(overran_, kLogOverrun);
  }

  // None if every motor must be off. The robot then floats up.
  std::optional<Twist> decide() {
    const State state = arming_.state();
    if (state == State::kDisarmed || state == State::kTethered) return arming_.tethered_twist();
    const bool released = state == State::kMission;
    const Twist& twist = pilot_.update(sample_, thrusting(), released, inbox_.orders());
    return released ? std::optional(twist) : std::nullopt;
  }

  void drive(const Effort& effort) {
    effort_ = effort;
    motors_.drive(mix(effort, sample_.battery), now_);
  }

  bool thrusting() const {
    const Duties& duties = motors_.duties();
    return std::any_of(duties.begin(), duties.begin() + kHorizontalMotors,
                       [](float duty) { return duty != 0; });
  }

  void report() {
    for (size_t motor = 0; motor < kMotors; ++motor) {
      sample_.duty[motor] = static_cast<int8_t>(std::lround(100 * motors_.duties()[motor]));
    }
    sample_.state = arming_.state();
    idle_ = sample_.state == State::kDisarmed || (idle_ && !thrusting());
    sample_.faults = faults() | arming_.causes();
    sample_.arming = static_cast<uint32_t>(arming_.token());
    sample_.orders_crc = inbox_.crc();
    sample_.orders_received = inbox_.received();
    mail_.to_link.push(sample_);
    if (!mail_.to_log.push(sample_) && sample_.state != State::kDisarmed) overran_ = true;
    ++sample_.sequence;
  }

  PowerPins& pins_;
  PressureArray sensors_;
  Mpu6050 imu_;
  MotorDrivers motors_;
  Mailboxes mail_;
  OrdersInbox inbox_;
  ImuZero zero_;
  DepthFilter depth_;
  Hull hull_;
  WallSense walls_;
  Arming arming_;
  Pilot pilot_;
  Helm helm_;

  Micros now_ = -1;
  Sample sample_{};
  Effort effort_;
  Vec2 swim_;
  float yaw_rate_ = 0;
  bool idle_ = true;  // it has not swum since it was armed
  bool overran_ = false;
};

}  // namespace carl
