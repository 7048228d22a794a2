#include "bench.hpp"

using Kind = Command::Kind;

struct Swimming : Bench {
  explicit Swimming(Policy policy = Policy::kTethered, Micros start = 0) : Bench(start) {
    boot(default_settings(policy));
    arm();
    policy == Policy::kTethered ? drive(kForward, 0.5f) : run(1.5f);
    CHECK(!motors_off());
  }
};

TEST(nothing_moves_without_arming_or_with_another_token) {
  Bench bench;
  bench.boot();
  bench.drive(kForward, 0.3f);
  CHECK(bench.motors_off());
  bench.arm();
  ++bench.token;
  bench.drive(kForward, 0.3f);
  CHECK(bench.last.state == State::kTethered && bench.motors_off());
}

TEST(a_recorded_or_repeated_arming_does_not_arm) {
  Swimming bench;
  bench.send(Kind::kDisarm);
  bench.run(0.02f);
  CHECK(bench.motors_off());
  bench.send(Kind::kArm);
  ++bench.token;
  bench.send(Kind::kArm, {}, 1'100'000);
  bench.run(0.05f);
  CHECK(bench.last.state == State::kDisarmed);
}

TEST(it_does_not_arm_without_orders_or_a_zeroed_gyro) {
  Bench bench;
  bench.run(0.1f);
  bench.arm();
  CHECK(bench.last.state == State::kDisarmed);
  CHECK(bench.last.faults & kNoOrders && bench.last.faults & kGyroNotZeroed);
}

TEST(the_motors_stop_within_the_watchdog_and_a_late_halt_does_not_restart_them) {
  Swimming bench;
  bench.run(0.3f);
  CHECK(!bench.motors_off());
  bench.send(Kind::kDrive, {});
  bench.run(0.02f);
  CHECK(bench.motors_off() && bench.last.faults == kCommandsStopped);
  bench.drive(kForward, 0.1f);
  CHECK(!bench.motors_off() && bench.last.faults == 0);
  bench.run(0.32f);
  CHECK(bench.motors_off());
}

TEST(once_commands_have_stopped_for_a_second_past_the_watchdog_only_arming_moves_it_again) {
  Swimming bench;
  bench.run(1.2f);
  bench.drive(kForward, 0.1f);
  CHECK(!bench.motors_off());
  bench.run(1.4f);
  bench.drive(kForward, 0.3f);
  CHECK(bench.motors_off());
  CHECK(bench.last.state == State::kDisarmed && bench.last.faults == kCommandsStopped);
  bench.arm();
  bench.run(2);  // it has not swum since, so there is nothing to resume
  bench.drive(kForward, 0.2f);
  CHECK(!bench.motors_off() && bench.last.faults == 0);
}

TEST(a_command_that_is_not_finite_stops_the_motors_and_a_stale_one_is_dropped) {
  for (const Twist& twist :
       {Twist{{kNoReading, 0}}, Twist{{}, 0, INFINITY}, Twist{{}, kNoReading, 0}}) {
    Swimming bench;
    bench.send(Kind::kDrive, twist);
    bench.run(0.02f);
    CHECK(bench.motors_off() && bench.last.faults == kCommandNotFinite);
    for (const Micros age : {500'000, -500'000}) {
      bench.send(Kind::kDrive, kForward, age);
      bench.run(0.02f);
      CHECK(bench.motors_off() && bench.last.faults == kCommandStale);
    }
  }
}

TEST(a_lost_link_stops_a_tethered_robot_and_not_a_mission) {
  for (const Policy policy : {Policy::kTethered, Policy::kGradient}) {
    Swimming bench(policy);
    bench.send(Kind::kLinkLost);
    bench.run(0.02f);
    CHECK(bench.motors_off() == (policy == Policy::kTethered));
    CHECK(bench.last.state == (policy == Policy::kTethered ? State::kDisarmed : State::kMission));
  }
}

TEST(a_mission_waits_out_its_delay_and_surfaces_when_its_time_is_up) {
  Bench bench;
  Settings settings = default_settings(Policy::kRandom);
  settings.mission_time = 4;
  bench.boot(settings);
  bench.arm();
  bench.run(0.9f);
  CHECK(bench.last.state == State::kWaiting && bench.motors_off());
  bench.run(4);
  CHECK(bench.last.state == State::kMission && bench.rig.body.depth > 0.25f);
  bench.run(7);
  CHECK(bench.last.state == State::kDisarmed && bench.last.faults == kTimeUp);
  CHECK(bench.rig.body.depth == 0);
}

struct OnTheBench : Bench {
  OnTheBench() {
    Settings settings = default_settings(Policy::kRandom);
    settings.await_unplugging = true;
    boot(settings);
    arm();
    run(2 * settings.delay);
    CHECK(last.state == State::kWaiting && motors_off());
  }
};

TEST(a_missions_delay_counts_from_unplugging) {
  OnTheBench bench;
  bench.rig.drivers.plugged = false;
  bench.run(0.75f);
  bench.send(Kind::kLinkLost);
  bench.run(0.2f);
  CHECK(bench.last.state == State::kWaiting && bench.motors_off());
  bench.run(0.3f);
  CHECK(bench.last.state == State::kMission && !bench.motors_off());
}

TEST(a_computer_that_sleeps_starts_no_mission_until_the_robot_has_settled_in_water) {
  OnTheBench bench;
  auto& pins = bench.rig.drivers;
  pins.in_water = pins.plugged = false;
  bench.run(0.75f);
  bench.send(Kind::kLinkLost);
  bench.run(6);
  pins.in_water = true;  // a wet hand
  bench.run(3);
  pins.in_water = false;
  bench.run(0.1f);
  pins.in_water = true;
  bench.run(4.9f);
  CHECK(bench.last.state == State::kWaiting && bench.motors_off());
  bench.run(0.5f);
  CHECK(bench.last.state == State::kMission && !bench.motors_off());
}

TEST(a_battery_reading_that_no_cell_gives_keeps_it_from_arming) {
  for (const float volts : {0.0f, 3.2f, 3.4f, 4.25f, 5.0f}) {
    Bench bench;
    bench.rig.drivers.battery = volts;
    bench.boot();
    bench.arm();
    const bool sound = volts > 3.3f && volts < 4.3f;
    CHECK(bench.last.state == (sound ? State::kTethered : State::kDisarmed));
    CHECK(bench.last.faults == (sound ? 0 : kLowBattery));
  }
}

TEST(a_mission_is_cancelled_if_the_host_dies_while_the_cable_is_in) {
  OnTheBench bench;
  bench.send(Kind::kLinkLost);
  bench.run(0.02f);
  bench.rig.drivers.plugged = false;
  bench.run(2);
  CHECK(bench.last.state == State::kDisarmed && bench.last.faults == kLinkLost);
}

TEST(a_mission_surfaces_on_excess_depth_low_battery_or_the_failure_of_a_sensor_or_the_card) {
  const std::pair<Fault, void (*)(Bench&)> mishaps[] = {
      {kTooDeep, [](Bench& bench) { bench.rig.body.depth = 1.2f; }},
      {kLowBattery, [](Bench& bench) { bench.rig.drivers.battery = 3; }},
      {kSensorFailed,
       [](Bench& bench) { bench.rig.sensors[2].health = model::Ms5803Chip::Health::kSilent; }},
      {kImuFailed,
       [](Bench& bench) { bench.rig.imu.health = model::Mpu6050Chip::Health::kAbsent; }},
      {kCardFull, [](Bench& bench) { bench.card.room = bench.card.size; }},
  };
  for (const auto& [fault, cause] : mishaps) {
    Swimming bench(Policy::kGradient);
    cause(bench);
    bench.run(1.2f);
    CHECK(bench.last.state == State::kDisarmed && bench.motors_off());
    CHECK(bench.last.faults == fault);
  }
}

TEST(a_bad_prom_or_a_missing_card_refuses_a_mission_and_not_a_tether) {
  for (const Policy policy : {Policy::kTethered, Policy::kGradient}) {
    for (const Fault fault : {kBadProm, kCardMissing}) {
      Bench bench;
      if (fault == kBadProm) bench.rig.sensors[0].prom[1] ^= 1;
      bench.card.present = fault != kCardMissing;
      bench.boot(default_settings(policy));
      bench.arm();
      CHECK(bench.last.state ==
            (policy == Policy::kTethered ? State::kTethered : State::kDisarmed));
      CHECK(bench.last.faults == fault);
    }
  }
}

TEST(a_tethered_robot_surfaces_when_it_has_no_depth_left) {
  Swimming bench;
  for (size_t i = kPairs; i < kSensors; ++i) {
    CHECK(bench.last.state == State::kTethered);
    bench.rig.sensors[i].health = model::Ms5803Chip::Health::kSilent;
    bench.drive(kForward, 0.3f);
  }
  CHECK(bench.motors_off() && bench.last.faults & kNoDepth);
}

TEST(a_blocked_main_loop_changes_nothing_in_control) {
  Swimming free(Policy::kGradient), blocked(Policy::kGradient);
  free.run(11);
  blocked.run(11, true);
  CHECK(blocked.rig.body.position.x == free.rig.body.position.x);
  CHECK(blocked.rig.body.depth == free.rig.body.depth);
  blocked.run(0.02f);
  CHECK(blocked.last.faults == kLogOverrun && blocked.last.state == State::kMission);
}

TEST(it_swims_on_as_the_microsecond_counter_wraps) {
  constexpr Micros kWrap = Micros{1} << 32;
  Swimming bench(Policy::kTethered, kWrap - 1'500'000);
  for (int step = 0; step < 10; ++step) {
    const Micros before = bench.last.time;
    bench.drive(kForward, 0.1f);
    CHECK(bench.last.time - before == 100'000 && bench.last.faults == 0 && !bench.motors_off());
  }
  CHECK(bench.last.time > kWrap);
  bench.run(0.4f);
  CHECK(bench.motors_off());
}
