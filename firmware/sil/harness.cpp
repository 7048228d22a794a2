// The `sil` backend as a shared library, for carl_nav/sim/harness.py.
#include "../link/link.hpp"
#include "../models/rig.hpp"
#include "folder_card.hpp"

using namespace carl;

// Over DDS there is no agent, so this is only the cable and the host's clock.
struct Cable final : Agent {
  explicit Cable(const model::Rig& rig) : now(rig.now), plugged(rig.drivers.plugged) {}

  bool ping() override { return plugged; }
  std::optional<Clocks> synchronise() override {
    if (!plugged) return std::nullopt;
    return Clocks{clock_offset + now * 1000, static_cast<uint32_t>(now)};
  }
  void abandon(rcl_context_t&) override {}

  const Micros& now;
  const bool& plugged;
  int64_t clock_offset = 0;
};

struct Harness {
  Harness(const model::Plant& plant, uint64_t seed, const char* folder, int64_t room, Micros start)
      : card(folder, room), rig(plant, seed, card, start), cable(rig) {}

  FolderCard card;
  model::Rig rig;
  Cable cable;
  std::string robot;
  std::optional<Link> link;
};

struct Truth {
  Vec2 position, velocity, blocked;
  float heading, yaw_rate, depth, sink_rate;
};

enum class Mishap { kDeadSensor, kStuckSensor, kBadProm, kDeadImu, kBattery, kPlugged, kWet, kImu };

extern "C" {

Harness* harness_create(const model::Plant* plant, uint64_t seed, const char* folder, int64_t room,
                        Micros start) {
  auto* harness = new Harness(*plant, seed, folder, room, start);
  harness->rig.logger.begin();
  return harness;
}

void harness_destroy(Harness* harness) {
  if (harness->link) harness->link->close();
  delete harness;
}

// `water`, `truth` and `samples` are [robots, count]. With a link, the samples go there instead.
void harness_advance(Harness* const* harnesses, size_t robots, size_t count,
                     const model::Water* water, Truth* truth, Sample* samples) {
  for (size_t i = 0; i < robots * count; ++i) {
    Harness& harness = *harnesses[i / count];
    harness.rig.advance(water[i]);
    harness.rig.logger.drain();
    if (!harness.link) harness.rig.robot.mail().to_link.pop(samples[i]);
    const model::Body& body = harness.rig.body;
    truth[i] = {body.position, body.velocity, body.blocked,  body.heading,
                body.yaw_rate, body.depth,    body.sink_rate};
  }
}

// `at` is x, y and depth, and then the normal, with z up.
void harness_stop(Harness* harness, const float* at) {
  harness->rig.body.stop({at[0], at[1]}, at[2], {at[3], at[4]}, at[5]);
}

void harness_suffer(Harness* harness, Mishap mishap, float value) {
  using Health = model::Ms5803Chip::Health;
  model::Rig& rig = harness->rig;
  model::Ms5803Chip& sensor = rig.sensors[static_cast<size_t>(value) % kSensors];
  if (mishap == Mishap::kDeadSensor) sensor.health = Health::kSilent;
  if (mishap == Mishap::kStuckSensor) sensor.health = Health::kStuck;
  if (mishap == Mishap::kBadProm) sensor.prom[3] ^= 0x0100;
  if (mishap == Mishap::kDeadImu) rig.imu.health = model::Mpu6050Chip::Health::kAbsent;
  if (mishap == Mishap::kBattery) rig.drivers.battery = value;
  if (mishap == Mishap::kPlugged) rig.drivers.plugged = value != 0;
  if (mishap == Mishap::kWet) rig.drivers.in_water = value != 0;
  if (mishap == Mishap::kImu) rig.imu.power_on(static_cast<uint8_t>(value));
}

// These two put in the board's mailboxes what its link would, for runs without ROS.
void harness_order(Harness* harness, const OrdersPiece* piece) {
  harness->rig.robot.mail().pieces.push(*piece);
}

void harness_command(Harness* const* harnesses, size_t robots, Command::Kind kind, uint64_t token,
                     int64_t clock_offset, const Twist* twists) {
  for (size_t i = 0; i < robots; ++i) {
    model::Rig& rig = harnesses[i]->rig;
    rig.robot.mail().commands.push(
        {kind, rig.now, clock_offset, token, rig.robot.inbox().crc(), twists[i]});
  }
}

// The direction that its orders' policy gives for each row of `pressures`.
void harness_steer(Harness* harness, size_t rows, const PairPressures* pressures,
                   float* directions) {
  for (size_t i = 0; i < rows; ++i) {
    directions[i] = direction_by_policy(pressures[i], harness->rig.robot.inbox().orders());
  }
}

void harness_link(Harness* harness, const char* robot, size_t domain, int64_t clock_offset) {
  harness->robot = robot;
  harness->cable.clock_offset = clock_offset;
  harness->link.emplace(harness->cable, harness->rig.robot.mail(), harness->robot.c_str(), domain);
}

// The host's clock moves on, and the board's does not. They meet again as after any lost link.
void harness_skip(Harness* harness, int64_t nanoseconds) {
  harness->cable.clock_offset += nanoseconds;
  harness->link->close();
}

Link::Phase harness_spin(Harness* harness) {
  harness->link->spin();
  return harness->link->phase();
}

}  // extern "C"
