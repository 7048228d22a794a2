// The motor drivers' pins, the battery, the USB socket and the electrodes.
#pragma once

#include <Arduino.h>

#include "../../core/ports.hpp"
#include "pins.hpp"

namespace carl {

class TeensyPower final : public PowerPins {
 public:
  void begin() {
    pinMode(pins::kAwake, OUTPUT);
    set_awake(false);
    pinMode(pins::kWaterDrive, OUTPUT);
    pinMode(pins::kWaterSense, INPUT_PULLDOWN);
    analogWriteResolution(kPwmBits);
    for (size_t motor = 0; motor < kMotors; ++motor) {
      analogWriteFrequency(pins::kBridges[motor].in1, kPwmRate);
      analogWriteFrequency(pins::kBridges[motor].in2, kPwmRate);
      set_inputs(motor, 0, 0);
    }
  }

  void set_inputs(size_t motor, float in1, float in2) override {
    analogWrite(pins::kBridges[motor].in1, static_cast<int>(in1 * (1 << kPwmBits)));
    analogWrite(pins::kBridges[motor].in2, static_cast<int>(in2 * (1 << kPwmBits)));
  }

  void set_awake(bool awake) override { digitalWrite(pins::kAwake, awake); }

  float battery_volts() override {
    return kVoltsPerCount * static_cast<float>(analogRead(pins::kBattery));
  }

  // The port suspends after 3 ms without a host's frames. VUSB is cut off, so it cannot tell.
  bool plugged_in() override {
    return (USB1_PORTSC1 & (USB_PORTSC1_CCS | USB_PORTSC1_SUSP)) == USB_PORTSC1_CCS;
  }

  // Tap water is a few kΩ against the pull-down's 100, and a broken wire reads dry. The pulse is
  // short, so that the electrodes do not corrode.
  bool wet() override {
    digitalWrite(pins::kWaterDrive, HIGH);
    delayMicroseconds(kWaterPulse);
    const bool conducts = digitalRead(pins::kWaterSense);
    digitalWrite(pins::kWaterDrive, LOW);
    return conducts;
  }

 private:
  static constexpr uint32_t kWaterPulse = 20;  // µs
  static constexpr int kPwmBits = 10;
  static constexpr float kPwmRate = 20'000;  // Hz
  // Ten bits of the 3.3 V rail, behind the divider. The step-up converter holds that rail steady.
  static constexpr float kVoltsPerCount = 2 * 3.3f / 1024;
};

}  // namespace carl
