// The two lines of an I²C chip whose master was reset while reading from it.
#pragma once

#include <cstdint>

namespace carl::model {

class InterruptedRead {
 public:
  // It sends `byte` over and over. Slot 0 is its acknowledgement of its address, 1 to 8 are the
  // bits, and 9 is the master's acknowledgement.
  InterruptedRead(uint8_t byte, int slot) : byte_(byte), slot_(slot) {}

  void set(bool scl, bool master_sda) {
    const bool before = sda();
    master_sda_ = master_sda;
    if (scl_ && scl && sda() != before) idle = true;                   // a start or a stop
    if (scl_ && !scl && slot_ == kMastersSlot && before) idle = true;  // not acknowledged
    if (scl_ && !scl) slot_ = slot_ % kMastersSlot + 1;
    scl_ = scl;
  }

  bool sda() const {
    return master_sda_ &&
           (idle || slot_ == kMastersSlot || (slot_ > 0 && byte_ >> (8 - slot_) & 1));
  }

  bool idle = false;

 private:
  static constexpr int kMastersSlot = 9;

  uint8_t byte_;
  int slot_;
  bool scl_ = true, master_sda_ = true;
};

}  // namespace carl::model
