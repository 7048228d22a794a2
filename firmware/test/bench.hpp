// A modelled robot with the default orders, and the host's part played by hand.
#pragma once

#include "../models/rig.hpp"
#include "check.hpp"

using namespace carl;

class MemoryCard final : public Card {
 public:
  bool mount() override { return present; }
  bool exists(const char* wanted) override { return std::atoi(wanted + 4) <= files; }
  bool create(const char* wanted) override {
    std::strcpy(name, wanted);
    files = std::atoi(wanted + 4);
    size = 0;
    return open = true;
  }
  bool write(const void* data, size_t count) override {
    if (size + count <= bytes.size()) std::memcpy(bytes.data() + size, data, count);
    size += count;
    return size <= room;
  }
  bool sync() override { return true; }
  void close() override { open = false; }

  bool present = true, open = false;
  int files = 0;
  char name[13] = "";
  size_t size = 0, room = SIZE_MAX;
  std::array<uint8_t, 40'000> bytes{};  // the start of the latest file
};

inline Settings default_settings(Policy policy) {
  return {kOrdersVersion,
          policy,
          1,
          0.3f,
          0.9f,
          3.3f,
          0.4f,
          1,
          60,
          0.3f,
          0.15f,
          1.2f,
          {110, 80, 30},
          {0.3f, 1.5f, 0},
          false,
          998,
          101'325,
          5,
          0.2f,
          3,
          15,
          2,
          0.2f,
          3.5f,
          1.3f,
          0,
          3,
          2,
          0,
          0,
          {}};
}

inline OrdersPiece piece_of(const Settings& settings) {
  OrdersPiece piece{crc32(&settings, sizeof settings), sizeof settings, 0, sizeof settings, {}};
  std::memcpy(piece.data.data(), &settings, sizeof settings);
  return piece;
}

struct Bench {
  static constexpr model::Plant kPlant{{4.8f, 1.8f}, {1, 0.9f}, 0,  0.42f, 0.06f, 0.3f,  0, 0, 998,
                                       101'325,      0.301f,    15, 75,    0.03f, 0.002f};

  explicit Bench(Micros start = 0, uint64_t seed = 1) : rig(kPlant, seed, card, start) {}

  // Switches on, takes its orders, and zeroes its gyro.
  void boot(const Settings& settings = default_settings(Policy::kTethered)) {
    rig.logger.begin();
    rig.robot.mail().pieces.push(piece_of(settings));
    run(0.7f);
  }

  void send(Command::Kind kind, Twist twist = {}, Micros age = 0) {
    rig.robot.mail().commands.push({kind, rig.now - age, 0, token, rig.robot.inbox().crc(), twist});
  }

  void arm() {
    ++token;
    send(Command::Kind::kArm);
    run(0.02f);
  }

  // The main loop runs too, unless it is `blocked`.
  void run(float seconds, bool blocked = false) {
    for (long i = std::lround(seconds / kSamplePeriod); i > 0; --i) {
      rig.advance({{upflow, upflow, upflow, upflow}});
      if (blocked) continue;
      while (rig.robot.mail().to_link.pop(last)) ++samples;
      rig.logger.drain();
    }
  }

  // As a guard does, ten times a second.
  void drive(Twist twist, float seconds) {
    for (long i = std::lround(seconds * 10); i > 0; --i) {
      send(Command::Kind::kDrive, twist);
      run(0.1f);
    }
  }

  bool motors_off() const {
    const auto volts = rig.motor_volts();
    return !rig.drivers.awake() && std::count(volts.begin(), volts.end(), 0.0f) == kMotors;
  }

  MemoryCard card;
  model::Rig rig;
  Sample last{};
  uint64_t token = 0;
  int samples = 0;
  float upflow = 0;
};

constexpr Twist kForward{{0.2f, 0}, 0, 0};
