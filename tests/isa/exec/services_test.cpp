#include "tests/isa/exec/bench.h"

namespace heddle::isa::test {
namespace {

/// Puts bytes in the buffer, and returns a pointer to them.
template <class T>
Operand place(Bench& bench, size_t offset, const T& value) {
  std::memcpy(bench.buffer() + offset, &value, sizeof value);
  return bench.literal(Bench::kBuffer + offset, 2);
}

TEST(Printf, ReadsEachArgumentAtItsOwnAlignmentAndCountsThem) {
  Bench bench;
  place(bench, 400, "text");
  const struct {
    int32_t small = -3;
    double real = 2.5;
    int32_t width = 6;
    uint64_t text = Bench::kBuffer + 400;
    int32_t narrow = 0x1'0007;
    int64_t wide = -(int64_t{1} << 40);
  } arguments;
  bench.emit(Opcode::kService, Service::kPrintf, Type::kS32, reg(0),
             {place(bench, 100, "%+d|%.2f|%*.3s|%hd|%lld|100%%|%n|%"), place(bench, 200, arguments)});
  bench.report_and_exit(bench.literal(0), reg(0));
  bench.run(1);
  EXPECT_EQ(bench.printed, "-3|2.50|   tex|7|-1099511627776|100%|%n|%");
  EXPECT_EQ(bench.word(0), 6);
}

TEST(Printf, AMissingArgumentIsAFault) {
  Bench bench;
  bench.emit(Opcode::kService, Service::kPrintf, Type::kS32, {}, {place(bench, 0, "%d"), bench.literal(0, 2)});
  EXPECT_THAT(fault_of(FaultKind::kIllegalAddress, [&] { bench.run(1); }), HasSubstr("null pointer"));
}

TEST(Assert, PrintsALineForEachThreadAndStops) {
  Bench bench;
  bench.emit(Opcode::kService, Service::kAssertFail, Type::kNone, {},
             {place(bench, 0, "n > 0"), place(bench, 16, "a.cu"), bench.literal(12), place(bench, 32, "void f()")});
  EXPECT_THAT(fault_of(FaultKind::kAssertion, [&] { bench.run(2); }), HasSubstr("n > 0"));
  EXPECT_EQ(bench.printed,
            "a.cu:12: void f(): block: [0,0,0], thread: [0,0,0] Assertion `n > 0` failed.\n"
            "a.cu:12: void f(): block: [0,0,0], thread: [1,0,0] Assertion `n > 0` failed.\n");
}

TEST(Malloc, GivesNullWhenFullAndRefusesASecondFree) {
  Bench bench;
  bench.shape.heap_address = Bench::kBuffer;
  bench.shape.heap_bytes = 64;
  bench.emit(Opcode::kService, Service::kMalloc, Type::kU64, reg(0, 2), {bench.literal(20, 2)});
  bench.emit(Opcode::kService, Service::kFree, Type::kNone, {}, {reg(0, 2)});
  bench.emit(Opcode::kService, Service::kFree, Type::kNone, {}, {reg(0, 2)});
  const Warp& warp = bench.start(3);
  bench.step(2);
  EXPECT_THAT(std::span(warp.read(reg(0)).data(), 3), testing::ElementsAre(0, 32, 0));
  EXPECT_THAT(std::span(warp.read(reg(1)).data(), 3), testing::ElementsAre(0x7000, 0x7000, 0));
  EXPECT_THAT(fault_of(FaultKind::kIllegalAddress, [&] { bench.step(); }), HasSubstr("already freed"));
}

/// Samples the one-dimensional texture {10, 20, 30, 40}.
float sample(TextureDescriptor::Addressing addressing, bool linear, float x) {
  Bench bench;
  place(bench, 0, std::array{10.0F, 20.0F, 30.0F, 40.0F});
  const TextureDescriptor texture{.address = Bench::kBuffer,
                                  .row_pitch = 16,
                                  .extent = {4, 1, 1},
                                  .border_color = {7},
                                  .addressing = {addressing},
                                  .linear_filter = linear,
                                  .normalized_coordinates = true};
  bench.emit(Opcode::kTexture, TextureGeometry::k1d, Type::kF32, reg(0, 4),
             {place(bench, 64, texture), bench.literal(std::bit_cast<uint32_t>(x / 4))});
  const Warp& warp = bench.start(1);
  bench.step();
  return std::bit_cast<float>(warp.read(reg(0))[0]);
}

TEST(Texture, AddressesAndFiltersAsTheProgrammingGuideSays) {
  using enum TextureDescriptor::Addressing;
  EXPECT_EQ(sample(kClamp, false, 2.9F), 30);
  EXPECT_EQ(sample(kClamp, false, 5.5F), 40);
  EXPECT_EQ(sample(kBorder, false, -0.5F), 7);
  EXPECT_EQ(sample(kWrap, false, -0.5F), 40);
  EXPECT_EQ(sample(kMirror, false, 5.5F), 30);
  EXPECT_EQ(sample(kClamp, true, 1.75F), 22.5F);
  EXPECT_EQ(sample(kWrap, true, 0), 25);
  EXPECT_EQ(sample(kClamp, true, 1.501F), 20) << "weights have eight fractional bits";
}

TEST(Texture, AnUnknownObjectIsAFault) {
  Bench bench;
  bench.emit(Opcode::kTexture, TextureGeometry::k1d, Type::kF32, reg(0, 4), {bench.literal(Bench::kBuffer, 2), reg(4)});
  EXPECT_THAT(fault_of(FaultKind::kIllegalAddress, [&] { bench.run(); }), HasSubstr("not a texture object"));
}

}  // namespace
}  // namespace heddle::isa::test
