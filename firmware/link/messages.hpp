// Between the core's structures and the link's messages.
#pragma once

#include <neuromast/msg/board_command.h>
#include <neuromast/msg/board_frame.h>
#include <neuromast/msg/board_orders.h>

#include "../core/robot.hpp"

namespace carl {

// A best-effort message is never fragmented, so one over the MTU is silently lost. These have no
// strings or sequences, so none is longer on the wire than in memory.
constexpr size_t kLargestMessage = 480;  // the MTU of 512, less XRCE's headers
static_assert(sizeof(neuromast__msg__BoardFrame) <= kLargestMessage);
static_assert(sizeof(neuromast__msg__BoardCommand) <= kLargestMessage);
static_assert(sizeof(neuromast__msg__BoardOrders) <= kLargestMessage);

template <typename Item, size_t kCount>
void copy_array(const std::array<Item, kCount>& from, Item (&to)[kCount]) {
  std::copy(from.begin(), from.end(), to);
}

inline neuromast__msg__BoardFrame as_frame(const Sample& sample, const Mailboxes& mail,
                                           int64_t clock_offset) {
  neuromast__msg__BoardFrame frame{};
  frame.stamp = sample.time * 1000 + clock_offset;
  frame.sequence = sample.sequence;
  copy_array(sample.pressure, frame.pressure);
  copy_array(sample.inertial.rate, frame.rate);
  copy_array(sample.inertial.force, frame.force);
  frame.velocity[0] = sample.velocity.x;
  frame.velocity[1] = sample.velocity.y;
  frame.normal_bearing = sample.normal_bearing;
  frame.battery = sample.battery;
  frame.arming = sample.arming;
  frame.orders_crc = sample.orders_crc;
  frame.orders_received = sample.orders_received;
  frame.faults = sample.faults;
  frame.state = static_cast<uint8_t>(sample.state);
  frame.touching = sample.touching;
  frame.bad_proms = sample.bad_proms;
  frame.failed_sensors = sample.failed_sensors;
  copy_array(sample.duty, frame.duty);
  frame.wet = mail.wet;
  frame.unknown_imu = mail.unknown_imu;
  return frame;
}

// A kind that this firmware does not know disarms it.
inline Command as_command(const neuromast__msg__BoardCommand& message, int64_t clock_offset) {
  const Command::Kind kind = message.kind == neuromast__msg__BoardCommand__ARM ? Command::Kind::kArm
                             : message.kind == neuromast__msg__BoardCommand__DRIVE
                                 ? Command::Kind::kDrive
                                 : Command::Kind::kDisarm;
  const Twist twist{{message.twist[0], message.twist[1]}, message.twist[2], message.twist[3]};
  const Micros time = message.stamp / 1000 - clock_offset / 1000;
  return {kind, time, clock_offset, message.token, message.orders_crc, twist};
}

inline OrdersPiece as_piece(const neuromast__msg__BoardOrders& message) {
  OrdersPiece piece{message.crc, message.size, message.offset, message.count, {}};
  static_assert(sizeof piece.data == sizeof message.data);
  std::memcpy(piece.data.data(), message.data, sizeof message.data);
  return piece;
}

}  // namespace carl
