// Whether the motors may run, and on whose word.
#pragma once

#include <optional>

#include "orders.hpp"

namespace carl {

struct Command {
  enum class Kind : uint8_t { kDisarm, kArm, kDrive, kLinkLost };

  Kind kind;
  Micros time;           // its stamp, on the board's clock
  int64_t clock_offset;  // ns from the board's clock to the host's
  uint64_t token;
  uint32_t orders_crc;
  Twist twist;
};

class Arming {
 public:
  void hear(const Command& command, Micros now, const OrdersInbox& inbox) {
    const Settings& settings = inbox.orders().settings;
    switch (command.kind) {
      case Command::Kind::kDisarm:
        return disarm(0);
      case Command::Kind::kLinkLost:
        // With the cable still in, the host has died, and whoever unplugs it expects no mission.
        if (state_ == State::kTethered || held_) disarm(kLinkLost);
        return;
      case Command::Kind::kArm:
        if (fresh(command, now, kArmingLife)) arm(command, now, inbox);
        return;
      case Command::Kind::kDrive:
        if (state_ == State::kTethered && command.token == token_) drive(command, now, settings);
    }
  }

  // `faults` are those that hold now.
  void update(Micros now, uint16_t faults, bool plugged_in, bool wet, const Settings& settings) {
    present_ = faults;
    held_ = state_ == State::kWaiting && plugged_in && settings.await_unplugging;
    if (held_) starts_at_ = now + micros_of(settings.delay);
    // A computer that goes to sleep looks like unplugging, so that alone must start nothing.
    if (state_ == State::kWaiting && !wet) starts_at_ = std::max(starts_at_, now + kSettling);
    if (state_ == State::kDisarmed) return;
    if (const uint16_t fatal = faults & fatal_faults(settings)) return disarm(fatal);
    if (state_ == State::kTethered) {
      const Micros overdue = now - commanded_at_ - micros_of(settings.watchdog);
      if (twist_ && overdue > 0) stop(kCommandsStopped);
      if (has_swum_ && overdue > kLongestLapse) disarm(kCommandsStopped);
    } else if (now >= starts_at_ + micros_of(settings.mission_time)) {
      disarm(kTimeUp);
    } else if (now >= starts_at_) {
      state_ = State::kMission;
    }
  }

  State state() const { return state_; }
  const std::optional<Twist>& tethered_twist() const { return twist_; }  // none: motors off
  uint16_t causes() const { return causes_; }  // of the last stop or refusal
  uint64_t token() const { return token_; }
  int64_t clock_offset() const { return clock_offset_; }  // ns, when it was armed

 private:
  static constexpr Micros kArmingLife = 1'000'000;
  static constexpr Micros kClockError = 2000;
  static constexpr Micros kSettling = 5'000'000;      // in water, for hands to leave it and a tare
  static constexpr Micros kLongestLapse = 1'000'000;  // after that, nobody expects it to swim on

  // An operator on a tether can do without a pair or the card, and a mission cannot.
  static uint16_t fatal_faults(const Settings& settings) {
    return flagged(true,
                   kNoDepth | kImuFailed | kGyroNotZeroed | kLowBattery | kTooDeep | kNoOrders) |
           flagged(settings.policy != Policy::kTethered,
                   kBadProm | kSensorFailed | kCardMissing | kCardFull);
  }

  static bool fresh(const Command& command, Micros now, Micros life) {
    return command.time >= now - life && command.time <= now + life;
  }

  // A token is good for one arming, so that a repeated request cannot start a mission again.
  void arm(const Command& command, Micros now, const OrdersInbox& inbox) {
    if (state_ != State::kDisarmed || command.token == 0 || command.token == token_) return;
    const Settings& settings = inbox.orders().settings;
    token_ = command.token;
    causes_ = (present_ & fatal_faults(settings)) |
              flagged(!inbox.valid() || command.orders_crc != inbox.crc(), kNoOrders);
    if (causes_) return;
    state_ = settings.policy == Policy::kTethered ? State::kTethered : State::kWaiting;
    starts_at_ = now + micros_of(settings.delay);
    clock_offset_ = command.clock_offset;
    has_swum_ = false;
  }

  void drive(const Command& command, Micros now, const Settings& settings) {
    const Micros watchdog = micros_of(settings.watchdog);
    if (!command.twist.finite()) return stop(kCommandNotFinite);
    if (!fresh(command, now, watchdog)) {
      causes_ = kCommandStale;
      return;
    }
    // Rest keeps the dive motors running but never starts them. So the robot floats until it first
    // swims, and the halt that a guard sends when its commands have stopped does not prolong a
    // dive.
    const bool lapsed = command.time - commanded_at_ >= watchdog - kClockError;
    if (twist_ && lapsed) stop(kCommandsStopped);
    commanded_at_ = command.time;
    if (twist_ || command.twist.moves()) {
      twist_ = command.twist;
      has_swum_ = true;
      causes_ = 0;
    }
  }

  void stop(uint16_t cause) {
    twist_.reset();
    causes_ |= cause;
  }

  void disarm(uint16_t cause) {
    if (state_ != State::kDisarmed) causes_ = cause;
    state_ = State::kDisarmed;
    twist_.reset();
  }

  State state_ = State::kDisarmed;
  uint64_t token_ = 0;
  std::optional<Twist> twist_;
  Micros commanded_at_ = 0, starts_at_ = 0;
  int64_t clock_offset_ = 0;
  uint16_t present_ = kGyroNotZeroed, causes_ = 0;
  bool has_swum_ = false;  // on the tether, since it was armed
  bool held_ = false;      // a mission's delay has not begun, since the cable is in
};

}  // namespace carl
