// What the host tells the board before arming it. carl_nav/board/orders.py writes these.
#pragma once

#include <cstring>

#include "crc32.hpp"
#include "pid.hpp"
#include "sample.hpp"

namespace carl {

enum class Policy : uint32_t { kTethered, kRandom, kGradient, kNetwork, kSurvey };

constexpr uint32_t kOrdersVersion = 2;
constexpr size_t kMostLayers = 4, kWidestLayer = 128, kMostNumbers = 16'000;

// Each is the scenario's parameter of the same name, which docs/reference.md explains.
struct Settings {
  uint32_t version;
  Policy policy;
  uint32_t seed;
  // board
  float depth, max_depth, min_battery, watchdog, delay, mission_time, top_speed, coasting, impact;
  Gains depth_gains, yaw_gains;
  uint32_t await_unplugging;
  // pitot
  float density, surface_pressure, tare_tolerance, drift_allowance;
  uint32_t averaging_steps;
  // navigator
  float swimming_noise, signal_to_noise, speed, turn_rate, turn_spread, release_heading;
  uint32_t period_steps, pause_periods;
  // What `numbers` holds.
  uint32_t legs, layers;
  std::array<uint32_t, kMostLayers> widths;  // the outputs of each layer
};

struct Orders {
  Settings settings;
  // A survey's legs as x, y. Or each layer's weights and biases, and then each output's direction.
  // The host's own note follows, which the board only copies into its log.
  std::array<float, kMostNumbers> numbers;
};

struct OrdersPiece {
  uint32_t crc, size, offset, count;
  std::array<uint8_t, 384> data;
};

// Puts pieces together. They come by best effort, so the host repeats any that is not counted.
class OrdersInbox {
 public:
  static constexpr uint32_t kMostAveragingSteps = 50;

  void add(const OrdersPiece& piece) {
    if (piece.size > sizeof orders_ || piece.count > piece.data.size()) return;
    if (piece.offset == 0 && !(valid_ && piece.crc == crc_)) {
      crc_ = piece.crc;
      size_ = piece.size;
      received_ = running_crc_ = 0;
      valid_ = false;
    }
    if (piece.crc != crc_ || piece.offset != received_ || piece.count > size_ - received_) return;
    std::memcpy(reinterpret_cast<uint8_t*>(&orders_) + received_, piece.data.data(), piece.count);
    running_crc_ = crc32(piece.data.data(), piece.count, running_crc_);
    received_ += piece.count;
    valid_ = received_ == size_ && running_crc_ == crc_ && can_follow();
  }

  bool valid() const { return valid_; }
  const Orders& orders() const { return orders_; }
  uint32_t crc() const { return crc_; }
  uint32_t received() const { return received_; }

 private:
  // The host bounds every value. These are the ones that index memory.
  bool can_follow() const {
    const Settings& s = orders_.settings;
    if (size_ < sizeof s || s.version != kOrdersVersion || s.policy > Policy::kSurvey) return false;
    if (s.averaging_steps < 1 || s.averaging_steps > kMostAveragingSteps) return false;
    if (s.period_steps < 1 || s.layers > kMostLayers || s.legs > kMostNumbers) return false;
    if (s.policy == Policy::kSurvey && s.legs < 2) return false;
    if (s.policy == Policy::kNetwork && s.layers < 1) return false;
    size_t numbers = 2 * s.legs, width = kPairs;
    for (size_t layer = 0; layer < s.layers; ++layer) {
      if (s.widths[layer] < 1 || s.widths[layer] > kWidestLayer) return false;
      numbers += (width + 1) * s.widths[layer];
      width = s.widths[layer];
    }
    return sizeof s + sizeof(float) * (numbers + (s.layers ? width : 0)) <= size_;
  }

  Orders orders_{};
  uint32_t crc_ = 0, size_ = 0, received_ = 0, running_crc_ = 0;
  bool valid_ = false;
};

}  // namespace carl
