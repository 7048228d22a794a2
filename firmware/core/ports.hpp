// All that the core asks of a board. Nothing here waits for a chip, apart from the card.
#pragma once

#include <cstddef>
#include <cstdint>

namespace carl {

class SpiBus {
 public:
  // Selects one sensor, sends a command, and returns the next `bytes` bytes, first byte highest.
  virtual uint32_t exchange(size_t sensor, uint8_t command, size_t bytes) = 0;

 protected:
  ~SpiBus() = default;
};

class I2cBus {
 public:
  enum class Progress { kBusy, kDone, kFailed };

  // Each abandons any transfer that is under way. `into` must last until the transfer ends.
  virtual void begin_write(uint8_t address, uint8_t reg, uint8_t value) = 0;
  virtual void begin_read(uint8_t address, uint8_t reg, uint8_t* into, size_t count) = 0;
  virtual Progress poll() = 0;

 protected:
  ~I2cBus() = default;
};

class PowerPins {
 public:
  // The fraction of each PWM period for which a bridge's inputs are high.
  virtual void set_inputs(size_t motor, float in1, float in2) = 0;
  virtual void set_awake(bool awake) = 0;  // nSLEEP of every driver
  virtual float battery_volts() = 0;
  virtual bool plugged_in() = 0;  // to a computer that is awake, whatever runs on it
  virtual bool wet() = 0;         // water joins the electrodes under the hull

 protected:
  ~PowerPins() = default;
};

// These may block, so they are called from the main loop only.
class Card {
 public:
  virtual bool mount() = 0;
  virtual bool exists(const char* name) = 0;
  virtual bool create(const char* name) = 0;
  virtual bool write(const void* data, size_t size) = 0;  // false unless all was written
  virtual bool sync() = 0;
  virtual void close() = 0;

 protected:
  ~Card() = default;
};

}  // namespace carl
