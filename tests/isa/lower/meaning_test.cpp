// What linking, calls and the less usual forms mean. The programs of tests/silicon cover the rest.
#include <bit>

#include "isa/machine/address_map.h"
#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {
namespace {

Buffer initial_words(const Module& module, size_t variable) {
  const std::vector<std::byte> bytes = module.initial_value(variable, placement_of(module));
  Buffer words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

TEST(Variables, AreInitialisedFromExpressionsRowsAndAddresses) {
  const Module module = module_of(R"(
    .global .s32 rows[][3] = {{1 + 2 * 3, -(1 << 4) / 2}, {010, 0b11, 1 < 2 ? 0x10 : 0}};
    .const .b8 pad[3]; .const .f32 half[2] = {0.5, 0f3f800000};
    .global .u64 pointers[3] = {generic(rows) + 4, half, generic(half)};
    .global .u8 packed[4] = {9, 0xFF(generic(half)), 0xFF0000000000(generic(half)), 0xFF00(0x1234)};)");
  EXPECT_THAT(initial_words(module, 0), ElementsAre(7, -8, 0, 8, 3, 16));
  EXPECT_EQ(module.variables()[0].bytes, 24U);
  EXPECT_THAT(initial_words(module, 2), ElementsAre(0x3f000000, 0x3f800000));
  EXPECT_THAT(initial_words(module, 3), ElementsAre(4, 0x7100, 4, 0, 4, kConstantWindow >> 32));
  EXPECT_THAT(initial_words(module, 4), ElementsAre(0x12'10'04'09));
}

// The values are those in the cubin that ptxas 13 makes of the same initialiser.
TEST(Variables, AreInitialisedWithTheSignsThatPtxasGivesExpressions) {
  const Module module = module_of(R"(.global .s32 x[] = {
    (-8 >> 1U) < 0, (-1 << 1U) < 0, (-8 & -1) < 0, (-8 & -1U) < 0, (5 % 3) - 3 < 0, -7 % 3, ~0 < 0, -7 / 2};)");
  EXPECT_THAT(initial_words(module, 0), ElementsAre(1, 1, 1, 0, 0, 0, 0, -3));
}

TEST(Linking, SharesVisibleNamesAndKeepsOthersApart) {
  const std::string library = kHeader + R"(
    .visible .global .u32 common = 100; .global .u32 own = 20;
    .visible .func (.reg .b32 out) get() { ld.global.u32 out, [own]; ret; })";
  const std::string user = kHeader +
                           ".extern .global .u32 common; .global .u32 own = 3; .extern .func (.reg .b32 out) get();" +
                           kernel_with(
                               "call (r0), get; ld.global.u32 r1, [common]; ld.global.u32 r2, [own];"
                               "add.u32 r0, r0, r1; add.u32 r0, r0, r2; st.global.u32 [slot], r0;");
  EXPECT_THAT(run(Module(Sources{{"user.ptx", user}, {"library.ptx", library}})), Each(123));
  EXPECT_THAT(error_of([&] {
                Module(Sources{{"a.ptx", library}, {"b.ptx", library}});
              }),
              HasSubstr("is defined twice"));
}

TEST(Layout, PadsParametersAndSharedMemory) {
  const Program program = lower_k(module_of(R"(
    .extern .shared .align 32 .b8 dynamic[]; .shared .b8 unused[4096];
    .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u16 c, .param .u64 .ptr .global .align 64 d) .maxntid 8, 4, 2 {
      .shared .b8 small[3]; .shared .u64 wide[2];
      st.shared.u8 [small], 0; st.shared.u64 [wide], 0; st.shared.u8 [dynamic], 0; })"));
  EXPECT_THAT(buffer_of(4, [&](uint32_t index) { return program.parameters[index].offset; }),
              ElementsAre(0, 16, 36, 40));
  EXPECT_EQ(program.parameter_bytes, 48U);
  EXPECT_EQ(program.dynamic_shared_offset, 32U);
  EXPECT_EQ(program.max_threads, 64U);
}

// ptxas warns that it ignores the `.extern`.
TEST(Layout, AnExternalSharedArrayWithASizeIsStatic) {
  const std::string text = ".extern .shared .align 4 .b8 sized[16]; .extern .shared .align 4 .b8 dynamic[];" +
                           kernel_with(
                               "st.shared.u32 [sized], 5; st.shared.u32 [dynamic], 9; ld.shared.u32 r0, [sized];"
                               "st.global.u32 [slot], r0;");
  EXPECT_THAT(run_text(text), Each(5));
  EXPECT_EQ(lower_k(module_of(text)).static_shared_bytes, 16U);
}

TEST(Calls, PassStructsDirectlyAndThroughPointers) {
  const std::string callee = R"(
    .func (.param .align 4 .b8 out[8]) turn(.param .align 4 .b8 in[12]) {
      .reg .b32 a, b, c; .reg .b64 at;
      mov.b64 at, in; ld.local.u32 a, [at+8]; ld.param.s8 b, [in+1]; ld.param.u16 c, [in+2];
      add.u32 a, a, b; st.param.u32 [out], a; st.param.u16 [out+6], c; ret; })";
  for (const std::string call :
       {"call (result), turn, (s);",
        "mov.u64 d0, turn; P: .callprototype (.param .b8 _[8]) _ (.param .b8 _[12]); call (result), d0, (s), P;"}) {
    const Buffer result = run_text(
        callee +
        kernel_with(
            ".param .align 4 .b8 s[12], result[8]; st.param.u8 [s+1], -2; st.param.u16 [s+2], 1000; st.param.u32 "
            "[s+8], t;" +
            call +
            "ld.param.u32 r0, [result]; ld.param.u16 r1, [result+6]; add.u32 r0, r0, r1; st.global.u32 [slot], r0;"));
    EXPECT_EQ(result, buffer_of(kWarpSize, [](uint32_t t) { return t + 998; })) << call;
  }
}

TEST(Calls, RecursionKeepsEachFramesAllocaApart) {
  const Buffer sums = run_text(R"(
    .func (.reg .b32 out) sum(.reg .b32 n) {
      .reg .b64 cell; .reg .b32 less; .reg .pred p;
      mov.u32 out, 0; setp.eq.u32 p, n, 0; @p ret;
      alloca.u64 cell, 4; st.local.u32 [cell], n; sub.u32 less, n, 1; call (out), sum, (less);
      ld.local.u32 less, [cell]; add.u32 out, out, less; ret; })" +
                               kernel_with("call (r0), sum, (t); st.global.u32 [slot], r0;"));
  EXPECT_EQ(sums, buffer_of(kWarpSize, [](uint32_t t) { return t * (t + 1) / 2; }));
}

TEST(Divergence, LanesMeetAgainDespiteAnEarlyReturn) {
  const Buffer masks = run_text(kernel_with(R"(
    setp.ge.u32 p0, t, 16; @p0 bra JOIN;
    setp.ne.u32 p1, t, 3; @p1 bra STAY; st.global.u32 [slot], 7; ret;
    STAY: bar.warp.sync 0xfff7;
    JOIN: activemask.b32 r0; st.global.u32 [slot], r0;)"));
  EXPECT_EQ(masks, buffer_of(kWarpSize, [](uint32_t t) { return t == 3 ? 7U : ~8U; }));
}

TEST(Fusion, HappensOnlyWithoutARoundingSuffix) {
  // (1 + 2^-12)^2 = 1 + 2^-11 + 2^-24, whose last term survives only if the product is not rounded.
  const auto excess = [](const std::string& multiply) {
    return run_text(kernel_with("mov.f32 f0, 0f3f800800;" + multiply +
                                " f1, f0, f0; sub.f32 f1, f1, 0f3f801000; st.global.f32 [slot], f1;"))[0];
  };
  EXPECT_EQ(excess("mul.f32"), std::bit_cast<uint32_t>(0x1p-24F));
  EXPECT_EQ(excess("mul.rn.f32"), 0U);
}

// PTX: for a floating-point result, .sat clamps to [0, 1], and NaN gives 0.
TEST(Conversions, SaturateADoubleToTheUnitInterval) {
  const auto converted = [](const std::string& instruction) {
    const Buffer words = run_text(kernel_with(instruction + "; st.global.b64 [buffer], d0;"));
    return std::bit_cast<double>(uint64_t{words[1]} << 32 | words[0]);
  };
  EXPECT_EQ(converted("cvt.sat.f64.f32 d0, 2.5"), 1);
  EXPECT_EQ(converted("cvt.sat.f64.f32 d0, 0.25"), 0.25);
  EXPECT_EQ(converted("cvt.sat.f64.f32 d0, -2.5"), 0);
  EXPECT_EQ(converted("cvt.ftz.sat.f64.f32 d0, 0f00000001"), 0);
  EXPECT_EQ(converted("cvt.sat.f64.f32 d0, 0f7fc00000"), 0);
  EXPECT_EQ(converted("cvt.sat.f64.f64 d0, 2.5"), 1);
  EXPECT_EQ(converted("cvt.rn.sat.f64.s32 d0, 7"), 1);
  EXPECT_EQ(converted("cvt.rn.sat.f64.s32 d0, -7"), 0);
  EXPECT_EQ(converted("cvt.rn.sat.f64.u64 d0, 7"), 1);
}

TEST(Video, WorksOnEachByteOrHalf) {
  const auto result_of = [](const std::string& instruction) {
    return run_text(kernel_with(instruction + " r0, 0x80ff0110, 0x7f020320, 100; st.global.u32 [slot], r0;"))[0];
  };
  EXPECT_EQ(result_of("vadd4.u32.u32.u32"), 0xff010430);
  EXPECT_EQ(result_of("vadd4.u32.u32.u32.sat"), 0xffff0430);
  EXPECT_EQ(result_of("vsub4.s32.s32.s32.sat"), 0x80fdfef0);
  EXPECT_EQ(result_of("vabsdiff4.u32.u32.u32.add"), 100U + 1 + 253 + 2 + 16);
  EXPECT_EQ(result_of("vavrg4.s32.s32.s32"), 0xff010218);
  EXPECT_EQ(result_of("vmax2.s32.s32.s32"), 0x7f020320U);
  EXPECT_EQ(result_of("vset4.u32.u32.gt"), 0x01010000U);
  EXPECT_EQ(result_of("vshr.u32.u32.u32.wrap.add"), 0x80ff0110 + 100);
  EXPECT_EQ(result_of("vabsdiff.u32.u32.u32.add"), 0x80ff0110 - 0x7f020320 + 100);
}

TEST(Registers, SpillWhenThereAreTooManyWordsOrPredicates) {
  std::string body = "mov.u32 r39, 0;";
  for (int index = 0; index < 80; ++index)
    body += "ld.volatile.global.u32 r0, [slot]; setp.gt.u32 p" + std::to_string(index) + ", r0, " +
            std::to_string(index) + ";";
  for (int index = 0; index < 39; ++index) body += "ld.volatile.global.u32 r" + std::to_string(index) + ", [slot];";
  body += "nanosleep.u32 0;";
  for (int index = 0; index < 80; ++index) body += "@p" + std::to_string(index) + " add.u32 r39, r39, 1;";
  for (int index = 0; index < 39; ++index) body += "add.u32 r39, r39, r" + std::to_string(index) + ";";
  const std::string text = kernel_with(body + "st.global.u32 [slot], r39;", ".maxnreg 24");
  EXPECT_EQ(run_text(text, {buffer_of(kWarpSize, [](uint32_t t) { return 2 * t; })}),
            buffer_of(kWarpSize, [](uint32_t t) { return 80 * t; }));
  const Program program = lower_k(module_of(text));
  EXPECT_LE(program.registers_per_thread, 24U);
  EXPECT_GT(program.local_bytes, 0U);
}

struct WmmaCase {
  std::string factor, sum;
  unsigned m, n, k, factor_bytes, a_registers, b_registers;
};

/// A small whole number in a matrix's format.
uint64_t encode_element(const std::string& type, unsigned value) {
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == "f64") return std::bit_cast<uint64_t>(static_cast<double>(value));
  if (type == "f16") return value == 0 ? 0 : (single >> 13) - ((127 - 15) << 10);
  if (type == "bf16") return single >> 16;
  return type == "f32" || type == "tf32" ? single : value;
}

/// A, B, C and D lie 4 KiB apart, with lines 32 elements apart. Bits 0 to 2 of `columns` make A, B and C column-major.
void check_wmma(const WmmaCase& test, unsigned columns, const std::string& space) {
  const unsigned sum_bytes = test.sum == "f64" ? 8 : test.sum == "f16" ? 2 : 4;
  Launch launch{Buffer(4096)};
  const auto put = [&](Buffer& buffer, unsigned matrix, unsigned row, unsigned column, unsigned value) {
    const unsigned bytes = matrix < 2 ? test.factor_bytes : sum_bytes;
    const unsigned index = (columns >> std::min(matrix, 2U) & 1) != 0 ? column * 32 + row : row * 32 + column;
    const uint64_t bits = encode_element(matrix < 2 ? test.factor : test.sum, value);
    std::memcpy(reinterpret_cast<char*>(buffer.data()) + 4096 * matrix + bytes * index, &bits, bytes);
  };
  const auto element = [](unsigned matrix, unsigned row, unsigned column) {
    return (row * row + 3 * column + row * column / 3 + matrix) % 7;
  };
  for (unsigned matrix = 0; matrix < 3; ++matrix) {
    for (unsigned row = 0; row < (matrix == 1 ? test.k : test.m); ++row) {
      for (unsigned column = 0; column < (matrix == 0 ? test.k : test.n); ++column)
        put(launch.buffer, matrix, row, column, element(matrix, row, column));
    }
  }
  Buffer expected = launch.buffer;
  for (unsigned cell = 0; cell < test.m * test.n; ++cell) {
    unsigned sum = element(2, cell / test.n, cell % test.n);
    for (unsigned k = 0; k < test.k; ++k) sum += element(0, cell / test.n, k) * element(1, k, cell % test.n);
    put(expected, 3, cell / test.n, cell % test.n, sum);
  }

  const auto registers = [&](unsigned first, unsigned count) {
    std::string list;
    for (unsigned index = 0; index < count; ++index)
      list += (sum_bytes == 8 ? ",d" + std::to_string(first / 4 + index) : ",r" + std::to_string(first + index));
    return " {" + list.substr(1) + "}";
  };
  const auto layout = [&](unsigned matrix) { return std::string((columns >> matrix & 1) != 0 ? ".col" : ".row"); };
  const std::string shape = ".m" + std::to_string(test.m) + "n" + std::to_string(test.n) + "k" + std::to_string(test.k);
  const std::string a = registers(0, test.a_registers);
  const std::string b = registers(8, test.b_registers);
  const std::string c = registers(16, sum_bytes == 8 ? 2 : 2 * sum_bytes);
  const std::string from = space == ".shared" ? ", [copy+" : ", [buffer+";
  const std::string types =
      "." + test.sum + (test.factor == "f16" ? "" : "." + test.factor + "." + test.factor) + "." + test.sum;
  const std::string body =
      ".shared .align 32 .b8 copy[12288]; mov.u32 r30, copy; mad.lo.u32 r30, t, 4, r30;"
      "COPY: mad.wide.u32 d7, r30, 1, buffer; ld.global.u32 r31, [d7]; st.shared.u32 [r30], r31; add.u32 r30, r30, 128;"
      "setp.lt.u32 p0, r30, 12288; @p0 bra COPY; bar.sync 0;"
      "wmma.load.a.sync.aligned" +
      layout(0) + shape + space + "." + test.factor + a + from + "0], 32;" + "wmma.load.b.sync.aligned" + layout(1) +
      shape + space + "." + test.factor + b + from + "4096], 32;" + "wmma.load.c.sync.aligned" + layout(2) + shape +
      space + "." + test.sum + c + from + "8192], 32;" + "wmma.mma.sync.aligned" + layout(0) + layout(1) + shape +
      types + c + "," + a + "," + b + "," + c + ";" + "wmma.store.d.sync.aligned" + layout(2) + shape + "." + test.sum +
      " [buffer+12288]," + c + ", 32;";
  EXPECT_TRUE(run_text(kernel_with(body), launch) == expected) << body;
}

/// The layouts are those of the PTX manual. Each lane's A, B and C are words 0, 2 and 4 on of its twelve; D replaces C.
void check_quad_pairs(bool a_by_rows, bool b_by_rows, const std::string& sum, const std::string& addend) {
  const auto element = [](unsigned matrix, unsigned lane, unsigned row, unsigned column) {
    return (row * row + 3 * column + row * column / 3 + matrix + lane / 4 % 4 * 2) % 7;
  };
  const auto put = [](Buffer& buffer, unsigned word, unsigned index, const std::string& type, unsigned value) {
    const unsigned bytes = type == "f16" ? 2 : 4;
    const uint64_t bits = encode_element(type, value);
    std::memcpy(reinterpret_cast<char*>(&buffer[word]) + bytes * index, &bits, bytes);
  };
  const auto cell = [](const std::string& type, unsigned lane, unsigned i) {
    return type == "f16" ? std::pair(lane % 4 + lane / 16 * 4, i)
                         : std::pair((lane & 1) + (i & 2) + lane / 16 * 4, (i & 4) + (lane & 2) + (i & 1));
  };
  Launch launch{Buffer(size_t{12} * kWarpSize)};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned own = lane % 4;
    const unsigned upper = lane / 16 * 4;
    for (unsigned i = 0; i < 4; ++i) {
      put(launch.buffer, 12 * lane, i, "f16",
          a_by_rows ? element(0, lane, own + upper, i) : element(0, lane, i + upper, own));
      put(launch.buffer, 12 * lane + 2, i, "f16",
          b_by_rows ? element(1, lane, own, i + upper) : element(1, lane, i, own + upper));
    }
    for (unsigned i = 0; i < 8; ++i) {
      const auto [row, column] = cell(addend, lane, i);
      put(launch.buffer, 12 * lane + 4, i, addend, element(2, lane, row, column));
    }
  }
  Buffer expected = launch.buffer;
  for (unsigned place = 0; place < 8 * kWarpSize; ++place) {
    const unsigned lane = place / 8;
    const auto [row, column] = cell(sum, lane, place % 8);
    unsigned total = element(2, lane, row, column);
    for (unsigned k = 0; k < 4; ++k) total += element(0, lane, row, k) * element(1, lane, k, column);
    put(expected, 12 * lane + 4, place % 8, sum, total);
  }
  const auto accumulator = [](const std::string& type) {
    return type == "f16" ? "{r4,r5,r6,r7}" : "{r4,r5,r6,r7,r8,r9,r10,r11}";
  };
  const std::string mma = std::string("mma.sync.aligned.m8n8k4") + (a_by_rows ? ".row" : ".col") +
                          (b_by_rows ? ".row." : ".col.") + sum + ".f16.f16." + addend;
  const std::string body =
      "mad.wide.u32 d0, t, 48, buffer; ld.global.v4.b32 {r0,r1,r2,r3}, [d0];"
      "ld.global.v4.b32 {r4,r5,r6,r7}, [d0+16]; ld.global.v4.b32 {r8,r9,r10,r11}, [d0+32];" +
      mma + accumulator(sum) + ", {r0,r1}, {r2,r3}, " + accumulator(addend) +
      "; st.global.v4.b32 [d0+16], {r4,r5,r6,r7}; st.global.v4.b32 [d0+32], {r8,r9,r10,r11};";
  EXPECT_EQ(run_text(kernel_with(body), launch), expected) << mma;
}

TEST(Mma, VoltasShapeMakesFourProductsInEveryLayout) {
  for (unsigned layouts = 0; layouts < 4; ++layouts) {
    for (const auto& [sum, addend] : {std::pair("f16", "f16"), {"f32", "f32"}, {"f32", "f16"}}) {
      check_quad_pairs(layouts % 2 != 0, layouts / 2 != 0, sum, addend);
    }
  }
}

// As the code that nvcc makes for a 128-bit division expects.
TEST(Carry, AfterASubtractionMeansThatNothingWasBorrowed) {
  const std::string body =
      "sub.cc.u32 r0, t, 5; addc.u32 r1, 0, 0; cvt.u64.u32 d0, t; sub.cc.u64 d0, d0, 9; addc.u32 r1, r1, 0;"
      "add.cc.u32 r0, t, -20; subc.u32 r1, r1, 0; st.global.u32 [slot], r1;";
  EXPECT_EQ(run_text(kernel_with(body)),
            buffer_of(kWarpSize, [](uint32_t t) { return (t >= 5 ? 1U : 0) + (t >= 9 ? 1 : 0) - (t < 20 ? 1 : 0); }));
}

TEST(Calls, PassTheUnalignedFieldsOfAPackedStruct) {
  const std::string text =
      ".func (.param .align 1 .b8 out[11]) swap(.param .align 1 .b8 in[11]) { .reg .b64 d; .reg .b32 r;"
      "ld.param.b64 d, [in+1]; ld.param.s16 r, [in+9]; st.param.b8 [out], 7; st.param.b64 [out+3], d;"
      "shr.s32 r, r, 12; st.param.b16 [out+1], r; ret; }\n" +
      kernel_with(
          "{ .param .align 1 .b8 given[11]; .param .align 1 .b8 got[11]; st.param.b16 [given+9], 0x8001;"
          "st.param.b64 [given+1], 0x8877665544332211; call (got), swap, (given);"
          "ld.param.b32 r0, [got]; ld.param.b32 r1, [got+4]; ld.param.u16 r2, [got+9]; }"
          "st.global.u32 [buffer], r0; st.global.u32 [buffer+4], r1; st.global.u32 [buffer+8], r2;");
  EXPECT_THAT(run_text(text, {Buffer(3), 1}), ElementsAre(0x11'fff8'07, 0x5544'3322, 0x8877));
}

TEST(MemoryBarrier, OrdersEachPhaseAndForgetsThreadsThatDrop) {
  // Each round passes a number on from the other warp; then only the first warp is left to arrive.
  const auto meet = [](const std::string& label, const std::string& state) {
    return "mbarrier.arrive.shared.b64 d0, [gate];" + label + ": mbarrier." + state + "; @!p0 bra " + label + ";";
  };
  const std::string body =
      ".shared .align 8 .b64 gate; .shared .align 4 .b32 posts[64];"
      "setp.eq.u32 p0, t, 0; @p0 mbarrier.init.shared.b64 [gate], 64; bar.sync 0;"
      "mov.u32 r0, posts; mad.lo.u32 r1, t, 4, r0; xor.b32 r2, t, 32; mad.lo.u32 r2, r2, 4, r0; mov.u32 r3, t; mov.u32 "
      "r4, 0;"
      "ROUND: st.shared.u32 [r1], r3;" +
      meet("FULL", "test_wait.shared.b64 p0, [gate], d0") + "ld.shared.u32 r3, [r2]; add.u32 r3, r3, 100;" +
      meet("EMPTY", "try_wait.parity.shared::cta.b64 p0, [gate], 1") +
      "add.u32 r4, r4, 1; setp.lt.u32 p1, r4, 3; @p1 bra ROUND; st.global.u32 [slot], r3;"
      "setp.ge.u32 p1, t, 32; @p1 mbarrier.arrive_drop.shared.b64 _, [gate]; @p1 exit;" +
      meet("LAST", "test_wait.shared.b64 p0, [gate], d0") + meet("ALONE", "test_wait.shared.b64 p0, [gate], d0");
  EXPECT_EQ(run_text(kernel_with(body), {Buffer(64), 64}), buffer_of(64, [](uint32_t t) { return (t ^ 32) + 300; }));
}

TEST(SharedMemory, TheScratchOfCooperativeGroupsIsApartFromVariables) {
  const std::string body =
      ".shared .align 4 .b32 own; st.shared.u32 [own], 5; mov.u32 r0, %reserved_smem_offset_1; st.shared.u32 [r0+284], "
      "9;"
      "atom.shared.add.u32 r1, [r0], 1; ld.shared.u32 r2, [own]; add.u32 r1, r1, r2; st.global.u32 [slot], r1;";
  EXPECT_EQ(run_text(kernel_with(body)), buffer_of(kWarpSize, [](uint32_t t) { return t + 5; }));
}

TEST(Wmma, MultipliesEveryShapeInEveryLayout) {
  const std::vector<WmmaCase> cases{
      {"f16", "f32", 16, 16, 16, 2, 8, 8}, {"f16", "f16", 32, 8, 16, 2, 8, 8},  {"f16", "f16", 8, 32, 16, 2, 8, 8},
      {"bf16", "f32", 32, 8, 16, 2, 8, 2}, {"bf16", "f32", 8, 32, 16, 2, 2, 8}, {"s8", "s32", 32, 8, 16, 1, 4, 1},
      {"u8", "s32", 8, 32, 16, 1, 1, 4},   {"tf32", "f32", 16, 16, 8, 4, 4, 4}, {"f64", "f64", 8, 8, 4, 8, 1, 1}};
  for (const WmmaCase& test : cases) {
    for (const unsigned columns : {0, 2, 5, 7}) {
      for (const char* space : {".global", ".shared"}) check_wmma(test, columns, space);
    }
  }
}

TEST(Names, AreShownAsTheirAuthorWroteThem) {
  EXPECT_EQ(display_name("_Z12matmul_tiledILi16EEvPKfS1_Pfi"), "matmul_tiled<16>");
  EXPECT_EQ(display_name("_Z3runPKjPFjjEPj"), "run");
  EXPECT_EQ(display_name("_ZN2ns1kIjEEvv"), "ns::k<unsigned int>");
  EXPECT_EQ(display_name("plain"), "plain");
}

TEST(SourceLines, OfInlinedHeaderCodeAreTheCallers) {
  const Program program = lower_k(module_of(kernel_with(R"(.loc 1 14 3
    .loc 2 900 1, function_name F, inlined_at 1 14 3
    .loc 2 70 1, function_name G, inlined_at 2 900 1
    red.global.max.u32 [slot], t;)") + R"(.file 1 "/home/me/app.cu" .file 2 "/usr/local/cuda/include/atomic.hpp")"));
  EXPECT_EQ(locate(program, find_all(program, "atom").at(0)), "app.cu:14 (PTX line 8)");
}

}  // namespace
}  // namespace heddle::isa::test
