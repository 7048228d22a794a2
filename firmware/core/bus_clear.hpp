// Frees an I²C bus from a chip that was left in mid-transfer: NXP's UM10204, "Bus clear".
#pragma once

namespace carl {

// Such a chip holds SDA low until it is clocked, and a master's controller will not start
// meanwhile. `lines` drives the pins by hand: set(scl, sda) releases or pulls them for half a
// period, and sda() reads. At 100 kHz this takes 105 µs at most.
template <typename Lines>
void clear_bus(Lines& lines) {
  constexpr int kMostClocks = 9;  // the chip's own acknowledgement, and then a byte of zeros
  lines.set(true, true);
  for (int clocks = 0; clocks < kMostClocks && !lines.sda(); ++clocks) {
    lines.set(false, true);
    lines.set(true, true);
  }
  // A start and a stop with the clock kept high, since another pulse could bring out another zero.
  lines.set(true, false);
  lines.set(true, true);
}

}  // namespace carl
