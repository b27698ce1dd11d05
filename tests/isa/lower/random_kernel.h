// Random race-free kernels with loops, divergence, guards, calls and memory.
#pragma once

#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

#include "tests/isa/lower/harness.h"

namespace heddle::isa::test {

/// Each thread works in its own kWordsPerThread words of the buffer. One more row follows theirs, for atomics.
class RandomKernel {
 public:
  static constexpr uint32_t kThreads = 40;
  static constexpr uint32_t kWordsPerThread = 64;

  /// ptxas counts a loop's trips as if no number wrapped round, and writes one predicate twice in its own order.
  enum class Corners : uint8_t { kAll, kThatPtxasKeeps };

  explicit RandomKernel(uint32_t seed, Corners corners = Corners::kAll) : random_(seed), corners_(corners) {}

  std::string text() { return std::string(kFunctions) + kernel(); }

  /// Without the functions that it calls.
  std::string kernel() {
    add(".shared .align 16 .b8 tile[2560]; .local .align 16 .b8 frame[64]; .reg .b32 s, l, a, i<4>, e<4>;"
        ".reg .b64 g, w; .reg .f64 x, y; .reg .b16 h, j; .reg .pred q;"
        "mad.wide.u32 g, t, 256, buffer; mov.u32 s, tile; mad.lo.u32 s, t, 64, s; mov.u32 l, frame;");
    for (int word = 0; word < 16; ++word) {
      const std::string at = std::to_string(4 * word);
      add("ld.global.u32 a, [g+" + at + "]; st.shared.u32 [s+" + at + "], a; st.local.u32 [l+" + at + "], a;");
    }
    for_each_register([&](const std::string& name, const std::string& type, const std::string& at) {
      add(below(4) == 0 ? "mov" + type + name + ", $c;" : "ld.global" + type + name + ", [g+" + at + "];");
    });
    for (int index = 0; index < 4; ++index) add("setp.lt.s32 p" + std::to_string(index) + ", $r, $v;");
    add_block(0, 24);
    add("done:");
    for (int index = 0; index < 4; ++index)
      add("selp.b32 a, 1, 0, p" + std::to_string(index) + "; mad.lo.u32 r0, r0, 3, a;");
    for_each_register([&](const std::string& name, const std::string& type, const std::string& at) {
      if (below(4) != 0) add("st.global" + type + "[g+" + at + "], " + name + ";");
    });
    add("ld.shared.v4.b32 {r0, r1, r2, r3}, [s+$V]; st.global.v4.b32 [g+224], {r0, r1, r2, r3};"
        "ld.local.v4.b32 {r0, r1, r2, r3}, [l+$V]; st.global.v4.b32 [g+240], {r0, r1, r2, r3};");
    return kernel_with(body_);
  }

  static constexpr std::string_view kFunctions = R"(
    .func (.reg .b32 out) mix(.reg .b32 a, .reg .b32 b) {
      .reg .pred p; setp.lt.u32 p, a, b; xor.b32 out, a, b; @p ret; mad.lo.u32 out, a, 3, b; ret; }
    .func (.reg .b32 out) climb(.reg .b32 depth, .reg .b32 value) {
      .reg .pred p; .reg .b32 less, more; mov.b32 out, value; setp.eq.u32 p, depth, 0; @p ret;
      sub.u32 less, depth, 1; mul.lo.u32 more, value, 5; call (out), climb, (less, more); add.u32 out, out, value; ret; }
  )";

 private:
  /// `$` and a letter is a random operand: see operand().
  static constexpr std::array kInstructions{"mov.b32 $r, $v;",
                                            "add.s32 $r, $r, $v;",
                                            "sub.s32 $r, $v, $v;",
                                            "neg.s32 $r, $r;",
                                            "mul.lo.s32 $r, $r, $v;",
                                            "mul.hi.u32 $r, $r, $v;",
                                            "mad.lo.s32 $r, $v, $v, $v;",
                                            "and.b32 $r, $r, $v;",
                                            "or.b32 $r, $v, $v;",
                                            "xor.b32 $r, $r, $v;",
                                            "not.b32 $r, $r;",
                                            "shl.b32 $r, $r, $k;",
                                            "shr.u32 $r, $v, $k;",
                                            "shr.s32 $r, $v, $k;",
                                            "min.s32 $r, $v, $v;",
                                            "max.u32 $r, $v, $v;",
                                            "div.s32 $r, $r, $v;",
                                            "rem.u32 $r, $r, $v;",
                                            "clz.b32 $r, $r;",
                                            "bfe.u32 $r, $r, $k, $k;",
                                            "selp.b32 $r, $v, $v, $q;",
                                            "setp.$t.s32 $p, $v, $v;",
                                            "setp.$t.u32 $p|$p, $r, $v;",
                                            "setp.$t.and.u32 $p, $r, $v, $q;",
                                            "and.pred $p, $q, $q;",
                                            "or.pred $p, $q, $q;",
                                            "xor.pred $p, $q, $q;",
                                            "not.pred $p, $p;",
                                            "mov.pred $p, $p;",
                                            "mov.b64 $d, {$r, $v};",
                                            "mov.b64 {$r, $r}, $d;",
                                            "mov.b64 $d, $w;",
                                            "cvt.s64.s32 $d, $r;",
                                            "cvt.u64.u32 $d, $r;",
                                            "cvt.u32.u64 $r, $d;",
                                            "add.s64 $d, $d, $w;",
                                            "sub.s64 $d, $w, $w;",
                                            "mul.lo.s64 $d, $d, $w;",
                                            "mul.hi.u64 $d, $d, $w;",
                                            "mad.hi.s64 $d, $w, $w, $w;",
                                            "mul.wide.s32 $d, $r, $v;",
                                            "mad.wide.u32 $d, $r, $v, $w;",
                                            "shl.b64 $d, $d, $k;",
                                            "shr.s64 $d, $d, $k;",
                                            "shr.u64 $d, $w, $k;",
                                            "and.b64 $d, $d, $w;",
                                            "min.s64 $d, $d, $w;",
                                            "abs.s64 $d, $d;",
                                            "rem.u64 $d, $d, $w;",
                                            "div.s64 $d, $w, $w;",
                                            "rem.s32 $r, $v, $v;",
                                            "setp.$t.s64 $p, $d, $w;",
                                            "setp.$t.u64 $p, $d, $w;",
                                            "cvt.rn.f32.s32 $f, $r;",
                                            "cvt.rzi.s32.f32 $r, $f;",
                                            "add.f32 $f, $f, $f;",
                                            "sub.f32 $f, $f, $f;",
                                            "mul.f32 $f, $f, $f;",
                                            "fma.rn.f32 $f, $f, $f, 0f3f000000;",
                                            "neg.f32 $f, $f;",
                                            "abs.f32 $f, $f;",
                                            "div.rn.f32 $f, $f, $f;",
                                            "div.full.f32 $f, 0f41200000, $f;",
                                            "rcp.rz.f32 $f, $f;",
                                            "sqrt.rn.ftz.f32 $f, $f;",
                                            "ex2.approx.f32 $f, $f;",
                                            "cvt.sat.f32.f32 $f, $f;",
                                            "setp.$t.f32 $p, $f, $f;",
                                            "ld.global.u32 $r, [g+$W];",
                                            "st.global.u32 [g+$W], $v;",
                                            "ld.global.s8 $d, [g+$W];",
                                            "ld.global.v2.u32 {$r, $r}, [g+$V];",
                                            "st.global.v4.u32 [g+$V], {$r, $v, $r, $v};",
                                            "ld.shared.u32 $r, [s+$W];",
                                            "st.shared.u32 [s+$W], $v;",
                                            "st.shared.u8 [s+$W], $r;",
                                            "ld.shared.u64 $d, [s+$V];",
                                            "ld.local.u32 $r, [l+$W];",
                                            "st.local.u64 [l+$V], $d;",
                                            "red.global.add.u32 [buffer+10240], $v;",
                                            "call ($r), mix, ($r, $r);",
                                            "ld.shared.v4.u32 {$r, $r, $r, $r}, [s+$V];"};

  /// The shapes that passes look for.
  static constexpr std::array kIdioms{
      "shl.b32 a, $r, $k; add.s32 $r, a, $v;",
      "shl.b32 a, $r, $k; sub.s32 $r, $v, a;",
      "mul.lo.s32 a, $r, $v; sub.s32 $r, $r, a;",
      "add.s32 a, $r, $v; sub.s32 $r, $v, a;",
      "neg.s32 a, $r; mad.lo.s32 $r, $r, $r, a;",
      "and.b32 a, $r, $v; xor.b32 a, a, $v; not.b32 $r, a;",
      "and.b32 a, $r, $v; setp.$t.s32 $p, a, 0;",
      "setp.$t.f32 q, $f, $f; not.pred q, q; or.pred $p, q, $q;",
      "selp.b32 a, $c, $c, $q; setp.$t.s32 $p, a, $c;",
      "cvt.s64.s32 w, $r; shl.b64 w, w, $k; add.s64 $d, $w, w;",
      "cvt.u64.u32 w, $r; shl.b64 w, w, 3; add.s64 $d, w, $w;",
      "cvt.s64.s32 w, $r; add.s64 $d, $w, w;",
      "cvt.s64.s32 w, $r; cvt.s64.s32 $d, $r; setp.$t.u64 $p, w, $d;",
      "mul.wide.u32 w, $r, $v; shr.u64 w, w, 33; cvt.u32.u64 $r, w;",
      "mul.lo.s64 w, $d, $w; add.s64 w, w, $w; cvt.u32.u64 $r, w;",
      "mul.f32 f15, $f, $f; sub.f32 $f, $f, f15;",
      "abs.f32 f15, $f; neg.f32 f15, f15; sub.f32 $f, $f, f15;",
      "add.f32 f15, $f, $f; cvt.sat.f32.f32 $f, f15;",
      "cvt.rn.f64.s32 x, $r; neg.f64 y, x; mul.f64 y, y, 0d3fe8000000000000; add.f64 x, y, x; cvt.rzi.s64.f64 $d, x;",
      "mov.b32 {h, j}, $r; add.s16 h, h, j; and.b16 j, j, $c; mov.b32 $r, {j, h}; cvt.s32.s16 $r, h;",
      "add.cc.u32 $r, $r, $v; addc.u32 $r, $r, $v;",
      "mad.lo.cc.u64 $d, $d, $w, $w; madc.hi.s64 $d, $d, $w, $w;",
      "and.b32 a, $r, 28; add.u32 a, a, s; add.u32 a, a, 16; ld.shared.u32 $r, [a+4];",
      "and.b32 a, $r, 60; cvt.u64.u32 w, a; add.s64 w, w, g; st.u32 [w], $r;",
      "cvt.u64.u32 w, s; cvta.shared.u64 w, w; and.b32 a, $r, 7; mad.wide.u32 w, a, 4, w; ld.u32 $r, [w+8];",
      "ld.shared.u32 $r, [s+20]; ld.shared.u32 $r, [s+16]; ld.shared.u32 $r, [s+28]; ld.shared.u32 $r, [s+$W];",
      "st.shared.u32 [s+4], $r; st.shared.u32 [s+$W], $r; st.shared.u32 [s], $v; st.shared.u64 [s+8], $d;",
      "mov.b32 a, r0; mov.b32 r0, r1; mov.b32 r1, r2; mov.b32 r2, a;"};

  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  std::string one_of(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
  std::string new_label() { return "L" + std::to_string(labels_++); }

  std::string operand(char letter) {
    switch (letter) {
      case 'r':
        return "r" + std::to_string(below(12));
      case 'd':
        return "d" + std::to_string(below(4));
      case 'f':
        return "f" + std::to_string(below(4));
      case 'p':
        return "p" + std::to_string(below(4));
      case 'q':
        return one_of({"", "!"}) + operand('p');
      case 'c':
        return one_of({"0", "1", "-1", "2", "4", "7", "255", "-16", "0x7fffffff", "0x80000000"});
      case 'v':
        return below(8) == 0 ? one_of({"n", "t"}) : operand(below(3) == 0 ? 'c' : 'r');
      case 'w':
        return below(8) == 0 ? "buffer" : operand(below(3) == 0 ? 'c' : 'd');
      case 'k':
        return below(5) == 0 ? operand('r') : one_of({"0", "1", "2", "5", "31", "32", "40", "64"});
      case 't':
        return one_of({"eq", "ne", "lt", "le", "gt", "ge"});
      case 'W':
        return std::to_string(4 * below(16));
      default:
        return std::to_string(16 * below(4));
    }
  }

  void add(std::string pattern) {
    if (const size_t at = pattern.find("$p|$p"); at != std::string::npos && corners_ != Corners::kAll)
      pattern.replace(at, 5, one_of({"p0|p1", "p3|p2"}));
    for (size_t at = 0; at < pattern.size(); ++at)
      body_ += pattern[at] == '$' ? operand(pattern[++at]) : std::string(1, pattern[at]);
    body_ += '\n';
  }

  void for_each_register(const auto& visit) {
    for (int index = 0; index < 12; ++index)
      visit("r" + std::to_string(index), ".b32 ", std::to_string(64 + 4 * index));
    for (int index = 0; index < 4; ++index)
      visit("f" + std::to_string(index), ".b32 ", std::to_string(112 + 4 * index));
    for (int index = 0; index < 4; ++index)
      visit("d" + std::to_string(index), ".b64 ", std::to_string(128 + 8 * index));
  }

  void add_block(unsigned depth, unsigned most) {
    for (uint32_t count = 1 + below(most); count > 0; --count) {
      const uint32_t choice = below(depth < 3 ? 40 : 32);
      if (choice < 22) {
        add((choice < 4 ? "@$q " : "") + std::string(kInstructions[below(kInstructions.size())]));
      } else if (choice < 31) {
        add(kIdioms[below(kIdioms.size())]);
      } else if (choice == 31) {
        add("setp.eq.u32 q, $r, $v; " +
            one_of({"@q ret;", "@q bra done;", "and.b32 a, $r, 3; call ($r), climb, (a, $r);", "", "", ""}));
      } else if (choice < 36) {
        add_choice(depth, choice == 35);
      } else {
        add_loop(depth);
      }
    }
  }

  void add_choice(unsigned depth, bool by_table) {
    const std::string other = new_label();
    const std::string end = new_label();
    if (by_table) {
      add(other + "T: .branchtargets " + other + ", " + end + ", " + other + "F, " + other +
          "; and.b32 a, $v, 3; brx.idx a, " + other + "T; " + other + "F:");
    } else {
      add(one_of({"@$q", "setp.$t.u32 q, n, 5; @q"}) + " bra " + other + ";");
    }
    add_block(depth + 1, 4);
    const bool has_else = below(2) == 0;
    add((has_else ? "bra " + end + "; " : "") + other + ":");
    if (has_else) add_block(depth + 1, 4);
    add(end + ":");
  }

  /// Counts up or down, near zero or near where the numbers wrap round, a constant, uniform or divergent number of
  /// times.
  void add_loop(unsigned depth) {
    const std::string head = new_label();
    const std::string i = "i" + std::to_string(depth);
    const std::string e = "e" + std::to_string(depth);
    const int step = below(2) == 0 ? 1 + static_cast<int>(below(3)) : -1 - static_cast<int>(below(3));
    const bool is_inclusive = below(4) == 0;  // Such a loop might never end if it wrapped round.
    const auto start = [&] {
      return corners_ == Corners::kAll ? one_of({"0", "3", "-5", "0x7ffffff9", "0x80000004"}) : one_of({"40", "-50"});
    };
    add("mov.b32 " + i + ", " + (is_inclusive ? "-2" : start()) + "; " +
        one_of({"mov.b32 a, 6;", "and.b32 a, n, 7;", "rem.u32 a, t, 11;", "and.b32 a, $r, 7;"}));
    add("add.u32 a, a, 1; mad.lo.s32 " + e + ", a, " + std::to_string(step) + ", " + i + "; " + head + ":");
    add_block(depth + 1, 5);
    if (below(5) == 0) add("@$q bra " + head + "X;");
    const std::string strict = (below(3) == 0 ? "ne" : step > 0 ? "lt" : "gt") + one_of({".s32", ".u32"});
    const std::string test = !is_inclusive ? strict : step > 0 ? "le.s32" : "ge.s32";
    add("add.s32 " + i + ", " + i + ", " + std::to_string(step) + "; setp." + test + " q, " + i + ", " + e +
        "; @q bra " + head + "; " + head + "X: add.s32 $r, $r, " + i + ";");
  }

  std::mt19937 random_;
  Corners corners_;
  std::string body_;
  unsigned labels_ = 0;
};

/// HEDDLE_TEST_SEEDS asks for a longer search.
inline uint32_t seed_count(uint32_t usual) {
  const char* asked = std::getenv("HEDDLE_TEST_SEEDS");
  return asked != nullptr ? static_cast<uint32_t>(std::strtoul(asked, nullptr, 10)) : usual;
}

inline Launch random_launch(uint32_t seed) {
  std::mt19937 random(seed);
  const auto word = [&](uint32_t) { return random() % 2 == 0 ? random() : random() % 8; };
  return {buffer_of((RandomKernel::kThreads + 1) * RandomKernel::kWordsPerThread, word), RandomKernel::kThreads,
          seed % 11};
}

}  // namespace heddle::isa::test
