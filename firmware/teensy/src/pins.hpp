// The wiring, which docs/hardware.md gives as a table and a diagram. SPI is on 11 to 13.
#pragma once

#include "../../core/sample.hpp"

namespace carl::pins {

struct Bridge {
  uint8_t in1, in2;
};

constexpr std::array<uint8_t, kSensors> kChipSelects{26, 27, 30, 31, 32, 34, 35, 38};
constexpr std::array<Bridge, kMotors> kBridges{
    {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {8, 9}, {10, 14}, {15, 22}, {23, 24}, {25, 28}, {29, 33}}};
constexpr uint8_t kSda = 18, kScl = 19;
constexpr uint8_t kAwake = 39;    // nSLEEP of all five drivers
constexpr uint8_t kBattery = 40;  // A16, through a divider of two equal resistors
constexpr uint8_t kWaterDrive = 37, kWaterSense = 41;  // an electrode each

}  // namespace carl::pins
