// What the board knows at one moment. The link sends it, and the log stores it byte for byte.
// carl_nav/board/samples.py mirrors this file.
#pragma once

#include <array>
#include <limits>

#include "plane.hpp"
#include "timing.hpp"

namespace carl {

constexpr size_t kPairs = 4;    // front, left, back, right
constexpr size_t kSensors = 8;  // the exposed four, then the shielded four
constexpr size_t kMotors = 10;
constexpr size_t kHorizontalMotors = 8;  // these come first
constexpr float kGravity = 9.80665f;     // m/s²
constexpr float kNoReading = std::numeric_limits<float>::quiet_NaN();

using Pressures = std::array<float, kSensors>;  // Pa, absolute

struct Inertial {
  std::array<float, 3> rate;   // rad/s
  std::array<float, 3> force;  // m/s², specific force
};

enum class State : uint8_t { kDisarmed, kTethered, kWaiting, kMission };

enum Fault : uint16_t {
  kBadProm = 1 << 0,
  kSensorFailed = 1 << 1,
  kNoDepth = 1 << 2,
  kImuFailed = 1 << 3,
  kGyroNotZeroed = 1 << 4,
  kLowBattery = 1 << 5,  // or one that reads higher than a cell can be
  kTooDeep = 1 << 6,
  kCardMissing = 1 << 7,
  kCardFull = 1 << 8,
  kLogOverrun = 1 << 9,
  kNoOrders = 1 << 10,
  kCommandNotFinite = 1 << 11,
  kCommandStale = 1 << 12,
  kCommandsStopped = 1 << 13,
  kLinkLost = 1 << 14,
  kTimeUp = 1 << 15,
};

// The faults among `bits` if `present`, and otherwise none.
constexpr uint16_t flagged(bool present, int bits) {
  return present ? static_cast<uint16_t>(bits) : 0;
}

// The fields are explained in msg/BoardFrame.msg.
struct Sample {
  Micros time;
  uint32_t sequence;
  Pressures pressure;
  Inertial inertial;
  Vec2 velocity;
  float normal_bearing;
  float battery;
  uint32_t arming;
  uint32_t orders_crc;
  uint32_t orders_received;
  uint16_t faults;
  State state;
  bool touching;
  uint8_t bad_proms;
  uint8_t failed_sensors;
  std::array<int8_t, kMotors> duty;
};
static_assert(sizeof(Sample) == 112, "a change here is a new version of the log");

}  // namespace carl
