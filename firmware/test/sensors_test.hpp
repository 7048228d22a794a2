#include "../core/bus_clear.hpp"
#include "../models/interrupted_read.hpp"
#include "bench.hpp"

constexpr ms5803::Prom kExampleProm{0, 46372, 43981, 29059, 27842, 31553, 28165, 0};

TEST(compensation_gives_the_datasheets_worked_example) {
  const ms5803::Compensated result = ms5803::compensate(kExampleProm, 6465444, 8077636);
  CHECK(result.temperature == 2000);
  CHECK(result.offset == 5764707214);
  CHECK(result.sensitivity == 3039050829);
  CHECK(result.pressure == 110002);
}

TEST(the_prom_check_gives_the_published_crc_and_refuses_an_absent_chip) {
  CHECK(ms5803::crc4({0x3132, 0x3334, 0x3536, 0x3738, 0x3940, 0x4142, 0x4344, 0x4500}) == 0xB);
  ms5803::Prom prom = kExampleProm;
  prom[7] = ms5803::crc4(prom);
  CHECK(ms5803::sound(prom));
  for (size_t bit = 0; bit < 7 * 16; ++bit) {
    ms5803::Prom flipped = prom;
    flipped[bit / 16] ^= static_cast<uint16_t>(1 << bit % 16);
    CHECK(!ms5803::sound(flipped));
  }
  CHECK(!ms5803::sound({}));
  prom.fill(0xFFFF);
  CHECK(!ms5803::sound(prom));
}

// Another variant's constants would pass the worked example, which never leaves 20 °C.
TEST(compensation_follows_the_datasheets_formula_from_minus_40_to_85_degrees) {
  for (int hundredths = -4000; hundredths <= 8500; hundredths += 250) {
    const double dt =
        std::ceil(std::fabs(hundredths - 2000) * 0x1p23 / 28165) * (hundredths < 2000 ? -1 : 1);
    const double cool = std::min(hundredths - 2000, 0), cold = std::min(hundredths + 1500, 0);
    const double offset =
        43981 * 0x1p17 + 27842 * dt / 64 - 61 * cool * cool / 16 - 20 * cold * cold;
    const double sensitivity =
        46372 * 0x1p16 + 29059 * dt / 128 - 2 * cool * cool - 12 * cold * cold;
    const auto result =
        ms5803::compensate(kExampleProm, 6465444, static_cast<uint32_t>(31553 * 256 + dt));
    CHECK_NEAR(result.pressure, (6465444 * sensitivity / 0x1p21 - offset) / 0x1p15, 1);
    CHECK_NEAR(result.temperature, hundredths - (cool < 0 ? dt * dt / 0x1p31 : 0), 1);
  }
}

TEST(eight_sensors_each_read_by_their_own_prom_and_temperature_with_the_datasheets_noise) {
  Bench bench;
  for (size_t i = 0; i < kSensors; ++i)
    bench.rig.sensors[i].celsius = 2 + 4.0 * static_cast<double>(i);
  CHECK(bench.rig.sensors[0].prom != bench.rig.sensors[1].prom);
  bench.boot();
  std::array<double, kSensors> sums{}, squares{};
  for (int sample = 0; sample < 400; ++sample) {
    bench.run(0.01f);
    for (size_t i = 0; i < kSensors; ++i) {
      const double error =
          static_cast<double>(bench.last.pressure[i]) - bench.rig.sensors[i].pascals;
      sums[i] += error;
      squares[i] += error * error;
    }
  }
  for (size_t i = 0; i < kSensors; ++i) {
    CHECK_NEAR(sums[i] / 400, 0, 1.5);
    CHECK_NEAR(std::sqrt(squares[i] / 400), 2.5, 0.5);
  }
}

TEST(sensors_that_warm_unequally_give_no_plume) {
  Bench bench;
  bench.boot();
  const float before = bench.last.pressure[kLeft] - bench.last.pressure[kRight];
  for (int step = 0; step < 100; ++step) {  // 0.2 K, which uncompensated is about 50 Pa
    bench.rig.sensors[kLeft].celsius += 0.002;
    bench.run(0.1f);
  }
  CHECK_NEAR(bench.last.pressure[kLeft] - bench.last.pressure[kRight], before, 15);
}

TEST(samples_come_every_10_ms_with_the_bus_quiet_during_conversions) {
  Bench bench;
  bench.boot();
  const Sample first = bench.last;
  bench.run(2);
  CHECK(bench.last.sequence - first.sequence == 200);
  CHECK(bench.last.time - first.time == 2'000'000);
  CHECK(bench.rig.disturbances == 0);
  CHECK(bench.last.faults == 0);
}

TEST(a_bad_prom_is_named_and_its_sensor_gives_no_reading) {
  Bench bench;
  bench.rig.sensors[5].prom[2] ^= 4;
  bench.boot();
  CHECK(bench.last.faults == kBadProm);
  CHECK(bench.last.bad_proms == 1 << 5);
  CHECK(std::isnan(bench.last.pressure[5]) && std::isfinite(bench.last.pressure[4]));
}

TEST(silent_and_stuck_sensors_are_named_within_a_quarter_of_a_second) {
  Bench bench;
  bench.boot();
  bench.rig.sensors[1].health = model::Ms5803Chip::Health::kSilent;
  bench.rig.sensors[6].health = model::Ms5803Chip::Health::kStuck;
  bench.run(0.25f);
  CHECK(bench.last.faults == kSensorFailed);
  CHECK(bench.last.failed_sensors == (1 << 1 | 1 << 6));
}

TEST(the_imu_reads_in_si_units_with_its_offsets_taken_out) {
  Bench bench;
  bench.rig.imu.offsets = {{0.3f, -0.3f, 0.3f}, {0.4f, -0.4f, 0.7f}};
  bench.boot();
  CHECK_NEAR(bench.last.inertial.rate[2], 0, 0.004);
  CHECK_NEAR(bench.last.inertial.force[2], 9.807, 0.12);
  bench.arm();
  bench.drive({{}, 0, 2}, 1);
  CHECK_NEAR(bench.last.inertial.rate[2], bench.rig.body.yaw_rate, 0.02);
}

TEST(an_imu_that_holds_the_bus_delays_no_sample_and_is_set_up_again_after_a_reset) {
  Bench bench;
  bench.boot();
  bench.rig.imu.health = model::Mpu6050Chip::Health::kHoldingTheBus;
  const int before = bench.samples;
  bench.run(0.5f);
  CHECK_NEAR(bench.samples - before, 50, 1);
  CHECK(bench.last.faults == kImuFailed && std::isnan(bench.last.inertial.rate[2]));
  bench.rig.imu.health = model::Mpu6050Chip::Health::kWorking;
  bench.run(0.2f);
  bench.rig.imu.power_on();  // asleep, with its ranges forgotten
  bench.run(0.3f);
  CHECK(bench.last.faults == 0);
  CHECK_NEAR(bench.last.inertial.force[2], 9.807, 0.12);
}

TEST(look_alikes_of_the_imu_read_and_filter_as_it_does) {
  for (const int identity : {0x68, 0x70, 0x98}) {
    Bench bench;
    bench.rig.imu.power_on(static_cast<uint8_t>(identity));
    bench.rig.imu.offsets = {};
    bench.boot();
    CHECK(bench.last.faults == 0 && bench.rig.robot.mail().unknown_imu == 0);
    CHECK_NEAR(bench.last.inertial.force[2], 9.807, 0.12);

    // 44 Hz passes 22% of a knock of 1 ms, where an accelerometer left unfiltered passes most.
    bench.rig.imu.feel({{}, {10, 0, kGravity}}, 0.001f);
    uint8_t bytes[2]{};
    bench.rig.imu.begin_read(0x68, 0x3B, bytes, 2);
    CHECK_NEAR(static_cast<float>(bytes[0] << 8 | bytes[1]) * kGravity / 8192, 2.2, 0.2);
  }
}

TEST(an_unknown_imu_is_refused_by_its_identity_and_an_absent_one_has_none) {
  Bench bench;
  bench.rig.imu.power_on(0x12);
  bench.boot();
  CHECK(bench.last.faults & kImuFailed && bench.rig.robot.mail().unknown_imu == 0x12);
  bench.rig.imu.health = model::Mpu6050Chip::Health::kAbsent;
  bench.run(0.05f);
  CHECK(bench.last.faults & kImuFailed && bench.rig.robot.mail().unknown_imu == 0);
}

TEST(the_bus_is_freed_wherever_a_read_was_interrupted) {
  CHECK(!model::InterruptedRead(0, 3).sda());
  for (int byte = 0; byte < 256; ++byte) {
    for (int slot = 0; slot < 10; ++slot) {
      model::InterruptedRead chip(static_cast<uint8_t>(byte), slot);
      clear_bus(chip);
      CHECK(chip.idle && chip.sda());
    }
  }
}
