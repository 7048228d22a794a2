#include "bench.hpp"

TEST(crc32_gives_its_published_check_value) {
  CHECK(crc32("123456789", 9) == 0xCBF43926);
  CHECK(crc32("6789", 4, crc32("12345", 5)) == 0xCBF43926);
}

TEST(empty_oversized_and_misplaced_pieces_leave_the_orders_alone) {
  static OrdersInbox inbox;
  const OrdersPiece good = piece_of(default_settings(Policy::kGradient));
  inbox.add(good);
  for (const auto& [size, offset, count] : {std::array<uint32_t, 3>{good.size, good.size, 0},
                                            {good.size, good.size, 384},
                                            {good.size, 0, 385},
                                            {good.size, 0, UINT32_MAX},
                                            {UINT32_MAX, 0, 384},
                                            {good.size, UINT32_MAX, 1}}) {
    inbox.add({good.crc, size, offset, count, {}});
    CHECK(inbox.valid() && inbox.received() == good.size);
  }
  inbox.add({1, 0, 0, 0, {}});
  CHECK(!inbox.valid());
}

TEST(full_pieces_fill_the_inbox_and_go_no_further) {
  static OrdersInbox inbox;
  OrdersPiece piece{1, sizeof(Orders), 0, 384, {}};
  for (; piece.offset < 2 * sizeof(Orders); piece.offset += 384) inbox.add(piece);
  CHECK(inbox.received() == sizeof(Orders) / 384 * 384 && !inbox.valid());
}

TEST(orders_that_are_corrupt_or_would_read_past_their_end_are_refused) {
  void (*const changes[])(Settings&) = {
      [](Settings& s) { ++s.version; },
      [](Settings& s) { s.policy = Policy::kNetwork; },
      [](Settings& s) { s.layers = 1, s.widths[0] = 5; },
      [](Settings& s) { s.legs = 1u << 31; },
      [](Settings& s) { s.averaging_steps = 51; },
      [](Settings& s) { s.period_steps = 0; },
  };
  static OrdersInbox inbox;
  for (const auto change : changes) {
    Settings settings = default_settings(Policy::kGradient);
    change(settings);
    inbox.add(piece_of(settings));
    CHECK(!inbox.valid());
  }
  OrdersPiece piece = piece_of(default_settings(Policy::kGradient));
  piece.data[20] ^= 1;
  inbox.add(piece);
  CHECK(!inbox.valid());
}

TEST(orders_do_not_change_while_it_is_armed) {
  Bench bench;
  bench.boot();
  bench.arm();
  bench.rig.robot.mail().pieces.push(piece_of(default_settings(Policy::kRandom)));
  bench.run(0.05f);
  CHECK(bench.rig.robot.inbox().orders().settings.policy == Policy::kTethered);
}

TEST(each_arming_has_a_new_file_of_checksummed_records_from_before_it_until_it_ends) {
  Bench bench;
  bench.card.files = 41;
  bench.boot();
  for (const char* name : {"CARL0042.LOG", "CARL0043.LOG"}) {
    bench.run(1.5f);
    bench.arm();
    bench.drive(kForward, 1);
    bench.send(Command::Kind::kDisarm);
    bench.run(0.1f);
    CHECK(std::strcmp(bench.card.name, name) == 0 && !bench.card.open);

    int at_rest = 0;
    Sample sample{}, before{};
    for (size_t at = 28 + sizeof(Settings); at < bench.card.size; at += 120, before = sample) {
      uint32_t crc;
      std::memcpy(&crc, &bench.card.bytes[at + 4], 4);
      std::memcpy(&sample, &bench.card.bytes[at + 8], sizeof sample);
      CHECK(crc == crc32(&sample, sizeof sample));
      CHECK(before.time == 0 || sample.sequence == before.sequence + 1);
      at_rest += sample.state == State::kDisarmed;
    }
    CHECK(at_rest == 129 && sample.state == State::kDisarmed);
  }
}
