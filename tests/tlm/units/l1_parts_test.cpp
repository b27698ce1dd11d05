#include <gtest/gtest.h>

#include "tlm/sm/constant_fills.h"
#include "tlm/sm/lsu/l1/write_buffer.h"
#include "tlm/sm/lsu/l1_read_port.h"

namespace heddle::model {
namespace {

Config l1_config() {
  Config config{};
  config.l1_read_rate = kLineBytes;
  config.write_buffer_lines = 3;
  config.write_buffer_cycles = 10;
  return config;
}

TEST(ConstantFills, ABlockIsFetchedOnceAndFourMissesWaitAtATime) {
  ConstantFills fills;
  for (const uint32_t line : {0, 64, 128, 192}) EXPECT_EQ(fills.fetch(line, 10, 500), 510);
  EXPECT_EQ(fills.fetch(256, 20, 500), 1010);
  EXPECT_EQ(fills.arrival(300), 1010);
  EXPECT_EQ(fills.fetch(64, 600, 500), 600);
}

TEST(L1ReadPort, AHitWaitsOnlyForTheMissedLoadUnderWay) {
  L1ReadPort port(l1_config());
  EXPECT_EQ(port.read_missed(100, 32), 132);
  EXPECT_EQ(port.read_missed(100, 32), 164);
  EXPECT_EQ(port.read_missed(100, 32), 196);
  EXPECT_EQ(port.read_hit(110, 4), 136);
  EXPECT_EQ(port.read_hit(136, 1), 169);
  EXPECT_EQ(port.read_missed(170, 2), 203) << "every pass takes its cycle";
  EXPECT_EQ(port.read_hit(300, 2), 302);
}

TEST(L1ReadPort, WarpsTakeTurnsAndEachKeepsItsOrder) {
  L1ReadPort port(l1_config());
  std::array<MemoryOp, 4> loads{{{.warp = 1}, {.warp = 1}, {.warp = 5}, {.warp = 5}}};
  for (MemoryOp& load : loads) port.wait_for_turn(load);
  for (const unsigned place : {0, 2, 1, 3}) EXPECT_EQ(&port.take_turn(), &loads[place]);
  EXPECT_FALSE(port.has_waiting());
}

TEST(WriteBuffer, LinesWaitFromTheEndOfTheirInstruction) {
  WriteBuffer buffer(l1_config());
  buffer.push({{.line = 1}, 4});
  buffer.push({{.line = 2}, 4});
  EXPECT_EQ(buffer.next_due(0), kNever);
  buffer.start_waiting(100);
  EXPECT_EQ(buffer.next_due(0), 111);
  EXPECT_EQ(buffer.next_due(120), 120);
  EXPECT_EQ(buffer.next_due(500), 111 + 16);
}

TEST(WriteBuffer, AJoinedLineGoesToTheBackAndWaitsAgain) {
  WriteBuffer buffer(l1_config());
  for (unsigned i = 0; i < 3; ++i) {
    buffer.push({{.line = 1 + i}, 4 + i});
    buffer.start_waiting(100 + i);
  }
  EXPECT_TRUE(buffer.full());
  EXPECT_FALSE(buffer.take(7));
  EXPECT_EQ(buffer.take(2).value_or(WriteBuffer::Entry{}).bytes, 5);
  buffer.push({{.line = 2}, 9});
  buffer.start_waiting(105);
  for (const auto& [line, due] : {std::pair{1, 110}, {3, 112}, {2, 115}}) {
    EXPECT_EQ(buffer.next_due(0), due);
    EXPECT_EQ(buffer.pop().packet.line, line);
  }
  EXPECT_TRUE(buffer.empty());
}

}  // namespace
}  // namespace heddle::model
