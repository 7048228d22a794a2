#include "bench.hpp"

TEST(the_bridges_follow_the_datasheets_table_and_wait_for_waking) {
  struct Pins final : PowerPins {
    void set_inputs(size_t motor, float in1, float in2) override { inputs[motor] = {in1, in2}; }
    void set_awake(bool value) override { awake = value; }
    float battery_volts() override { return 0; }
    bool plugged_in() override { return false; }
    bool wet() override { return true; }
    std::array<std::array<float, 2>, kMotors> inputs{};
    bool awake = false;
  } pins;
  using Inputs = std::array<float, 2>;
  MotorDrivers drivers(pins);
  const Duties duties{0.25f, -0.25f, 0, 7, kNoReading};
  drivers.drive(duties, 5000);
  CHECK(pins.awake && pins.inputs[0] == Inputs{});
  drivers.drive(duties, 6000);
  CHECK((pins.inputs[0] == Inputs{1, 0.75f} && pins.inputs[1] == Inputs{0.75f, 1}));
  CHECK(
      (pins.inputs[2] == Inputs{} && pins.inputs[3] == Inputs{1, 0} && pins.inputs[4] == Inputs{}));
  drivers.drive({}, 7000);
  CHECK(!pins.awake && pins.inputs[0] == Inputs{});
}

TEST(the_mixer_keeps_the_direction_and_the_yaw_when_it_saturates) {
  const Effort effort = attainable({{3, 1.5f}, 0.4f, 0});
  CHECK_NEAR(effort.swim.y / effort.swim.x, 0.5, 1e-6);
  CHECK_NEAR(effort.yaw, 0.4, 1e-6);
  const Duties duties = mix(effort, 3.3f);
  CHECK_NEAR(*std::max_element(duties.begin(), duties.end()), 1, 1e-6);
}

TEST(it_swims_and_turns_as_told_whatever_the_battery) {
  for (const float volts : {3.5f, 4.2f}) {
    Bench bench;
    bench.rig.drivers.battery = volts;
    bench.boot();
    bench.arm();
    bench.drive({{0.1f, 0.17f}, 0, 0}, 2);
    CHECK_NEAR(bench.rig.body.velocity.x, 0.1, 0.01);
    CHECK_NEAR(bench.rig.body.velocity.y, 0.17, 0.01);
    CHECK_NEAR(bench.rig.body.heading, 0, 0.02);
    bench.drive({{}, 0, -3.5f}, 0.6f);
    bench.drive(kForward, 1);
    CHECK_NEAR(bench.rig.body.heading, -2.1, 0.1);
  }
}

TEST(depth_holds_within_2_cm_until_a_core_overpowers_the_dive_motors) {
  Bench bench;
  bench.boot();
  bench.arm();
  const Twist circling{{0.2f, 0}, 0, 1};
  bench.drive(circling, 6);
  for (int step = 0; step < 50; ++step) {
    bench.upflow = 0.25f * std::sin(static_cast<float>(step) * kPi / 25);
    bench.drive(circling, 0.1f);
    CHECK_NEAR(bench.rig.body.depth, 0.3, 0.02);
  }
  bench.upflow = 0.52f;
  bench.drive(circling, 0.7f);
  CHECK_NEAR(bench.rig.body.depth, 0.24, 0.03);
  bench.upflow = 0;
  bench.drive(circling, 3);
  CHECK_NEAR(bench.rig.body.depth, 0.3, 0.02);
}

TEST(a_wall_is_felt_with_its_bearing_until_the_robot_swims_clear) {
  for (const float heading : {0.3f, 0.9f, 1.57f, 2.5f}) {
    Bench bench;
    bench.rig.body.position.y = 1.6f;
    bench.rig.body.heading = heading;
    bench.boot();
    bench.arm();
    for (int step = 0; step < 60 && !bench.last.touching; ++step) bench.drive(kForward, 0.1f);
    CHECK_NEAR(bench.rig.body.position.y, 1.74, 1e-3);
    bench.drive({}, 0.6f);
    CHECK(bench.last.touching);
    CHECK_NEAR(wrapped(bench.last.normal_bearing + heading + kPi / 2), 0, 0.15);
    bench.drive({towards(bench.last.normal_bearing) * 0.2f, 0, 0}, 0.1f);
    CHECK(!bench.last.touching);
  }
}

TEST(setting_off_against_a_wall_is_felt_though_there_is_no_impact) {
  Bench bench;
  bench.rig.body.position.x = 4.74f;
  bench.boot();
  bench.arm();
  bench.drive(kForward, 0.5f);
  CHECK(bench.last.touching);
  CHECK_NEAR(std::fabs(bench.last.normal_bearing), kPi, 0.15);
}

TEST(starts_stops_and_swerves_are_not_taken_for_walls) {
  Bench bench;
  bench.rig.body.position.x = 2.4f;
  bench.boot();
  bench.arm();
  for (int lap = 0; lap < 4; ++lap) {
    for (const Twist& twist : {Twist{{0.1f, 0.17f}}, Twist{{0.1f, -0.17f}}, Twist{},
                               Twist{{}, 0, 3.5f}, Twist{{-0.3f, 0}}}) {
      bench.drive(twist, 0.6f);
      CHECK(!bench.last.touching);
    }
  }
}

TEST(a_survey_swims_its_legs_in_turn_and_a_wall_ends_one_that_is_too_long) {
  const float legs[] = {0.5f, 0, 0, 5, 0.5f, -0.2f, 0, -5};
  Settings settings = default_settings(Policy::kSurvey);
  settings.legs = 4;
  OrdersPiece piece = piece_of(settings);
  std::memcpy(piece.data.data() + sizeof settings, legs, sizeof legs);
  piece.size = piece.count = sizeof settings + sizeof legs;
  piece.crc = crc32(piece.data.data(), piece.size);
  Bench bench;
  bench.boot();
  bench.rig.robot.mail().pieces.push(piece);
  bench.run(0.02f);
  bench.arm();
  for (const Vec2 wall : {Vec2{1.5f, 1.74f}, Vec2{2, 0.06f}}) {
    bench.run(3);
    for (int step = 0; step < 150 && !bench.last.touching; ++step) bench.run(0.1f);
    CHECK_NEAR(length(bench.rig.body.position - wall), 0, 0.15);
  }
}
