// The link to the host: it finds an agent, keeps time with it, and starts again when it is lost.
#pragma once

#include "../core/robot.hpp"
#include "session.hpp"

namespace carl {

class Link {
 public:
  enum class Phase { kSearching, kOpening, kSynchronising, kConnected };

  Link(Agent& agent, Mailboxes& mail, const char* robot, size_t domain)
      : agent_(agent), mail_(mail), robot_(robot), domain_(domain) {}

  // From the main loop. Its time is that of the latest sample.
  void spin() {
    for (Sample sample; mail_.to_link.pop(sample);) {
      now_ = sample.time;
      if (phase_ != Phase::kConnected) continue;
      offset_ += std::clamp(measured_offset_ - offset_, -kSlew, kSlew);
      session_.publish(as_frame(sample, mail_, offset_));
    }
    switch (phase_) {
      case Phase::kSearching:
        if (due(ping_at_, kPingPeriod) && agent_.ping()) phase_ = Phase::kOpening;
        return;
      case Phase::kOpening:
        return proceed(session_.open(robot_, domain_), Phase::kSynchronising);
      case Phase::kSynchronising:
        proceed(synchronise(), Phase::kConnected);
        offset_ = measured_offset_;
        missed_ = 0;
        return;
      case Phase::kConnected:
        receive();
        if (due(sync_at_, kSyncPeriod)) synchronise();
        if (due(ping_at_, kPingPeriod)) missed_ = agent_.ping() ? 0 : missed_ + 1;
        if (missed_ == kMostMissed) close();
    }
  }

  void close() {
    if (phase_ == Phase::kConnected)
      mail_.commands.push({Command::Kind::kLinkLost, now_, 0, 0, 0, {}});
    session_.close(agent_);
    phase_ = Phase::kSearching;
  }

  Phase phase() const { return phase_; }

 private:
  static constexpr Micros kPingPeriod = 250'000, kSyncPeriod = 5'000'000;
  static constexpr int kMostMissed = 3;
  static constexpr int kMostAtOnce = 8;  // messages, so that a flood cannot starve the log
  // Stamps must not jump back, since that resets every node. So the offset moves by 0.1% of a
  // sample at most, unless the host's clock has itself been set.
  static constexpr int64_t kSlew = 10'000, kClockWasSet = 200'000'000;  // ns

  bool due(Micros& next, Micros period) const {
    if (now_ < next) return false;
    next = now_ + period;
    return true;
  }

  void proceed(bool succeeded, Phase next) {
    if (!succeeded) return close();
    phase_ = next;
  }

  bool synchronise() {
    const std::optional<Agent::Clocks> clocks = agent_.synchronise();
    if (!clocks) return false;
    measured_offset_ = clocks->host - unwrapped(clocks->board, now_) * 1000;
    if (std::abs(measured_offset_ - offset_) > kClockWasSet) offset_ = measured_offset_;
    return true;
  }

  void receive() {
    neuromast__msg__BoardCommand command;
    neuromast__msg__BoardOrders orders;
    for (int count = 0; count < kMostAtOnce && session_.receive(); ++count) {
      if (session_.take(command)) mail_.commands.push(as_command(command, offset_));
      if (session_.take(orders)) mail_.pieces.push(as_piece(orders));
    }
  }

  Agent& agent_;
  Mailboxes& mail_;
  const char* robot_;
  size_t domain_;
  Session session_;
  Phase phase_ = Phase::kSearching;
  Micros now_ = -1, ping_at_ = 0, sync_at_ = 0;
  int64_t offset_ = 0, measured_offset_ = 0;  // ns from the board's clock to the host's
  int missed_ = 0;
};

}  // namespace carl
