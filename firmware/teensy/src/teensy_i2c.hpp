// The IMU's bus, through the FIFOs of LPI2C1. Wire would wait up to 50 ms for a stuck chip.
#pragma once

#include <Arduino.h>
#include <Wire.h>

#include <array>

#include "../../core/bus_clear.hpp"
#include "../../core/ports.hpp"
#include "pins.hpp"

namespace carl {

class TeensyI2c final : public I2cBus {
 public:
  void begin() {
    Lines lines;
    clear_bus(lines);
    Wire.begin();  // for its pins and timing only; it leaves a held bus as it is
    Wire.setClock(400'000);
  }

  void begin_write(uint8_t address, uint8_t reg, uint8_t value) override {
    start({call(address), LPI2C_MTDR_CMD_TRANSMIT | reg, LPI2C_MTDR_CMD_TRANSMIT | value,
           LPI2C_MTDR_CMD_STOP},
          nullptr, 0);
  }

  void begin_read(uint8_t address, uint8_t reg, uint8_t* into, size_t count) override {
    start({call(address), LPI2C_MTDR_CMD_TRANSMIT | reg, call(address) | kRead,
           LPI2C_MTDR_CMD_RECEIVE | (count - 1), LPI2C_MTDR_CMD_STOP},
          into, count);
  }

  // The master holds the clock while its FIFO is full, so nothing is lost between two calls.
  Progress poll() override {
    const uint32_t status = LPI2C1_MSR;
    if (status & (LPI2C_MSR_NDF | LPI2C_MSR_ALF | LPI2C_MSR_FEF | LPI2C_MSR_PLTF))
      return Progress::kFailed;
    while (sent_ < words_ && (LPI2C1_MFSR & 7) < kFifo) LPI2C1_MTDR = script_[sent_++];
    for (; unread_ > 0 && (LPI2C1_MFSR >> 16 & 7); --unread_)
      *into_++ = static_cast<uint8_t>(LPI2C1_MRDR);
    clean_ = sent_ == words_ && unread_ == 0 && status & LPI2C_MSR_SDF;
    return clean_ ? Progress::kDone : Progress::kBusy;
  }

 private:
  struct Lines {
    void set(bool scl, bool sda) {
      drive(pins::kScl, scl);
      drive(pins::kSda, sda);
      delayMicroseconds(5);
    }
    bool sda() { return digitalRead(pins::kSda); }

    static void drive(uint8_t pin, bool released) {
      pinMode(pin, released ? INPUT_PULLUP : OUTPUT_OPENDRAIN);
      if (!released) digitalWrite(pin, LOW);
    }
  };

  static constexpr uint32_t kFifo = 4, kRead = 1, kEveryFlag = 0x7F00;

  static uint32_t call(uint8_t address) { return LPI2C_MTDR_CMD_START | address << 1; }

  void start(std::initializer_list<uint32_t> script, uint8_t* into, size_t count) {
    if (!clean_) begin();  // which frees the bus and resets the master
    LPI2C1_MSR = kEveryFlag;
    std::copy(script.begin(), script.end(), script_.begin());
    words_ = script.size();
    sent_ = 0;
    into_ = into;
    unread_ = count;
    clean_ = false;
  }

  std::array<uint32_t, 5> script_{};
  size_t words_ = 0, sent_ = 0, unread_ = 0;
  uint8_t* into_ = nullptr;
  bool clean_ = true;  // the last transfer ran to its end
};

}  // namespace carl
