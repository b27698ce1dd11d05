#include "testbench/benches/random_program.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace heddle::testbench {
namespace program_text {

// t is the thread's number in its block. g, s and l point at its own global, shared and local bytes.
constexpr std::string_view kHead = R"(.version 8.0
.target sm_50
.address_size 64
.const .align 16 .b8 table[4096];
.func (.reg .b32 out) mix(.reg .b32 a, .reg .b32 b) {
  .reg .pred p; setp.lt.u32 p, a, b; xor.b32 out, a, b; @p ret; mad.lo.u32 out, a, 3, b; ret; }
.func (.reg .b32 out) climb(.reg .b32 depth, .reg .b32 value) {
  .reg .pred p; .reg .b32 less, more; mov.b32 out, value; setp.eq.u32 p, depth, 0; @p ret;
  and.b32 less, depth, 3; shr.u32 less, less, 1; mul.lo.u32 more, value, 5; call (out), climb, (less, more);
  add.u32 out, out, value; ret; }
.visible .entry random(.param .u64 buffer, .param .align 16 .b8 list[32]) {
.shared .align 16 .b8 tile[4352]; .local .align 16 .b8 frame[32];
.reg .b32 t, n, s, l, a, b, r<6>, i<3>; .reg .b64 base, texture, g, w, v, d<2>; .reg .f32 f<3>; .reg .f64 x; .reg .b16 h;
.reg .pred p<3>, q;
ld.param.u64 base, [buffer]; cvta.to.global.u64 base, base; mov.u64 texture, 0x7d0000000000;
mov.u32 t, %tid.z; mad.lo.u32 t, t, %ntid.y, %tid.y; mad.lo.u32 t, t, %ntid.x, %tid.x;
mov.u32 n, %ntid.x; mul.lo.u32 n, n, %ntid.y; mul.lo.u32 n, n, %ntid.z;
mov.u32 a, %ctaid.z; mad.lo.u32 a, a, %nctaid.y, %ctaid.y; mad.lo.u32 a, a, %nctaid.x, %ctaid.x; mad.lo.u32 a, a, n, t;
mad.wide.u32 g, a, 96, base; add.u64 g, g, 8704; mov.u32 s, tile; mad.lo.u32 s, t, 32, s; mov.u32 l, frame;
ld.global.v4.b32 {r0, r1, r2, r3}, [g]; st.shared.v4.b32 [s], {r0, r1, r2, r3}; st.local.v4.b32 [l+16], {r0, r1, r2, r3};
ld.global.v4.b32 {r4, r5, f0, f1}, [g+16]; st.shared.v4.b32 [s+16], {r4, r5, r1, r0}; st.local.v4.b32 [l], {r5, r4, r3, r1};
ld.global.v2.b64 {d0, d1}, [g+32]; cvt.rn.f32.s32 f2, r0;
and.b32 a, t, 31; shl.b32 a, a, 2; mov.u32 b, tile; add.u32 a, a, b; st.shared.b32 [a+4096], 0;
setp.lt.s32 p0, r0, r1; setp.lt.s32 p1, r2, r3; setp.lt.u32 p2, t, 40; bar.sync 0;
)";

constexpr std::string_view kTail = R"(
selp.b32 a, 1, 0, p0; selp.b32 b, 2, 0, p1; add.u32 a, a, b; selp.b32 b, 4, 0, p2; add.u32 a, a, b;
st.global.v4.b32 [g+32], {r0, r1, r2, r3}; st.global.v4.b32 [g+48], {r4, r5, f0, f1}; st.global.v2.b64 [g+64], {d0, d1};
ld.shared.b32 r0, [s+$W]; ld.local.b32 r1, [l+$W]; st.global.v4.b32 [g+80], {a, f2, r0, r1};
ret; })";

/// Each may stand anywhere. operand() explains the letters after `$`. What differs from run to run, such as a register
/// of an inactive lane, goes to tile+4224, which nothing reads.
constexpr std::array kStatements{
    // For the SP pipe.
    "add.s32 $r, $r, $v;", "sub.s32 $r, $v, $r;", "neg.s32 $r, $r;", "abs.s32 $r, $r;", "mad.lo.s32 $r, $r, $v, $r;",
    "mul.hi.u32 $r, $r, $v;", "mul.hi.s64 $d, $d, $d;", "neg.s64 $d, $d;", "mad.wide.s32 $d, $r, $r, $D;",
    "set.$t.u32.s64 $r, $d, -5000000;", "mad.wide.s32 $d, $r, $v, $d;", "min.s32 $r, $r, $v;", "max.u32 $r, $r, $v;",
    "and.b32 a, $r, $v; xor.b32 $r, a, $r;", "or.b32 $r, $r, $v;", "not.b32 $r, $r;", "shl.b32 $r, $r, $k;",
    "shr.s32 $r, $r, $k;", "shl.b32 a, $r, 3; add.u32 $r, a, $r;", "shf.l.wrap.b32 $r, $r, $r, $r;",
    "shf.r.clamp.b32 $r, $r, $r, $k;", "prmt.b32 $r, $r, $r, $r;", "selp.b32 $r, $v, $r, $q;",
    "setp.$t.s32 $p, $r, $v;", "setp.$t.$c.u32 p0|p1, $r, $r, $q;", "setp.$t.s64 $p, $d, $d;", "$c.pred $p, $q, $q;",
    "not.pred $p, $p;", "add.s64 $d, $d, $D;", "sub.s64 $d, $d, $d;", "mul.lo.s64 $d, $d, $d;", "shr.s64 $d, $d, $k;",
    "shl.b64 w, $d, 2; add.u64 $d, w, $d;", "mov.b64 $d, $D;",
    "cvt.u16.u32 h, $r; mul.lo.s16 h, h, 77; cvt.s32.s16 $r, h;", "div.u32 $r, $r, $r;", "add$R.f32 $f, $f, $f;",
    "sub.ftz.f32 $f, $f, $f;", "mul$R.sat.f32 $f, $f, $f;", "fma$R.f32 $f, $f, $f, 0f3f000000;", "neg.f32 $f, $f;",
    "abs.f32 $f, $f;", "min.f32 $f, $f, $f;", "max.f32 $f, $f, $f;", "setp.$t.f32 $p, $f, $f;", "mov.b32 $f, $r;",
    "mov.u32 a, $s; add.u32 $r, $r, a;",
    "mov.u32 a, %warpid; st.volatile.shared.b32 [tile+4224], a; mov.u32 a, %smid; st.volatile.shared.b32 [tile+4224], "
    "a; "
    "mov.u64 w, %clock64; st.volatile.shared.b64 [tile+4224], w; membar.cta;",
    // For the special unit.
    "ex2.approx.f32 $f, $f;", "rsqrt.approx.f32 $f, $f;", "sin.approx.f32 $f, $f;", "lg2.approx.f32 $f, $f;",
    "sqrt.approx.f32 $f, $f;", "cvt$R.f32.u8 $f, $r;", "cvt$Ri.s16.f32 $r, $f;", "div.rn.f32 $f, $f, $f;",
    "cvt$R.f32.s32 $f, $r;", "cvt$R.f32.u64 $f, $d;", "cvt$R.f32.s64 $f, $d;", "cvt$Ri.s32.f32 $r, $f;",
    "cvt$Ri.ftz.u64.f32 $d, $f;", "cvt$Ri.u16.f32 h, $f; cvt.u32.u16 $r, h;", "cvt$Ri.f32.f32 $f, $f;",
    "cvt.sat.f32.f32 $f, $f;", "cvt.rn.sat.f32.s32 $f, $r;", "cvt.sat.s8.s32 $r, $r;", "cvt.sat.u32.s64 $r, $d;",
    "popc.b32 $r, $r;", "brev.b32 $r, $r;", "bfind.s32 $r, $r;", "bfind.shiftamt.u64 $r, $d;", "cnot.b32 $r, $r;",
    "bfe.s64 $d, $d, $k, $k;", "bfe.u64 $d, $d, $r, $k;", "bfi.b32 $r, $r, $r, $k, $k;", "szext.wrap.s32 $r, $r, $r;",
    "bmsk.clamp.b32 $r, $k, $r;", "prmt.b32.$m $r, $r, $r, $r;", "sad.s32 $r, $r, $r, $r;", "mul24.hi.s32 $r, $r, $r;",
    "mad24.lo.u32 $r, $r, $r, $r;", "mad.hi.sat.s32 $r, $r, $r, $r;", "add.sat.s32 $r, $r, $r;",
    "sub.sat.s32 $r, $r, $r;", "dp4a.s32.u32 $r, $r, $r, $r;", "dp2a.hi.u32.s32 $r, $r, $r, $r;",
    "set.$t.$c.f32.f32 $f, $f, $f, $q;", "set.$t.u32.s64 $r, $d, $d;", "slct.b64.f32 $d, $d, $d, $f;",
    "slct.b32.s32 $r, $r, $r, $r;", "copysign.f32 $f, $f, $f;", "testp.$C.f32 $p, $f;", "min.NaN.f32 $f, $f, $f;",
    "max.xorsign.abs.f32 $f, $f, $f;",
    "and.b32 f0, $r, 0x80000001; and.b32 f1, $r, 0x80000001; set.$t.u32.f32 $r, f0, f1;",
    // For the coprocessor.
    "cvt.rn.f64.s32 x, $r; fma.rn.f64 x, x, x, 0d3ff8000000000000; mov.b64 $d, x;",
    "mov.b64 x, $d; setp.$t.f64 p2|p0, x, 0d4000000000000000;",
    "and.b32 a, $r, 63; mul.lo.u32 b, t, $S; and.b32 b, b, 31; tex.2d.v4.f32.s32 {f0, f1, r0, r1}, [texture, {a, b}];",
    "tex.2d.v4.f32.f32 {r2, a, b, f2}, [texture, {$f, $f}];",
    // Exchanges.
    "shfl.$h.b32 a|$p, $r, $k, 31; st.volatile.shared.b32 [tile+4224], a;",
    "and.b32 a, $r, 31; shfl.$h.b32 a, $r, a, 0x181f; st.volatile.shared.b32 [tile+4224], a;", "vote.$V.pred $p, $q;",
    "vote.ballot.b32 $r, $q;", "activemask.b32 a; vote.sync.any.pred $p, $q, a; xor.b32 $r, $r, a;",
    "{ and.b32 a, t, 1; setp.eq.u32 q, a, 0; @q bra absent; vote.ballot.b32 $r, q; absent: }",
    // A thread's own bytes.
    "ld.$o.b32 $r, [$O+$W];", "st.$o.b32 [$O+$W], $v;", "ld.$o.s8 $r, [$O+$B];", "st.$o.b8 [$O+$B], $r;",
    "ld.$o.u16 $r, [$O+$H];", "ld.$o.s16 $r, [$O+$H];", "st.$o.b16 [$O+$H], $r;", "ld.$o.b64 $d, [$O+$X];",
    "st.$o.b64 [$O+$X], $d;", "ld.$o.v4.b32 {r0, r2, r3, r5}, [$O+16];", "st.$o.v4.b32 [$O], {$r, $r, $r, $r};",
    "st.$o.b32 [$O+8], $r; ld.$o.b32 a, [$O+8]; st.$o.b8 [$O+9], $r; ld.$o.b32 b, [$O+8]; add.u32 $r, a, b;",
    "ld.volatile.global.b32 $r, [g+$W];", "st.volatile.global.b32 [g+$W], $r; membar.gl;",
    "ld.acquire.gpu.global.b32 $r, [g+$W];", "atom.global.$a $r, [g+$W], $r;", "atom.shared.$a $r, [s+$W], $r;",
    "ld.global.b64 w, [g+8]; selp.b64 w, w, 5, $q; atom.global.cas.b64 $d, [g+8], w, $d;",
    "ld.shared.b32 a, [s+4]; selp.b32 a, a, 5, $q; atom.shared.cas.b32 $r, [s+4], a, $r;",
    "atom.shared.add.f32 $f, [s+$W], $f;", "red.global.add.u32 [g+4], $r; ld.global.b32 $r, [g+4];",
    // Each lane in a space of its own.
    "cvt.u64.u32 w, s; cvta.shared.u64 w, w; cvt.u64.u32 v, l; cvta.local.u64 v, v; selp.b64 w, w, v, $q; "
    "selp.b64 w, w, g, $q; st.b64 [w+$X], $d; mov.u64 v, table; cvta.const.u64 v, v; selp.b64 w, w, v, $q; "
    "ld.b64 $d, [w+$X];",
    // What all threads read, or add to.
    "mul.lo.u32 a, t, $S; and.b32 a, a, 511; mad.wide.u32 w, a, 16, base; ld.global.v4.b32 {r1, r2, r3, r4}, [w];",
    "mul.lo.u32 a, t, $S; and.b32 a, a, 2047; mad.wide.u32 w, a, 4, base; ld.global$L.b32 $r, [w];",
    "mad.wide.u32 w, t, 4, base; xor.b64 w, w, 4096; ld.global.b32 $r, [w+-64];",
    "and.b32 a, $r, 8191; mad.wide.u32 w, a, 1, base; ld.global.u8 $r, [w];",
    "and.b32 a, $r, 0x818; mov.u32 b, table; add.u32 a, a, b; ld.const.b64 $d, [a];",
    "and.b32 a, $r, 3; mov.u32 b, table; add.u32 a, a, b; ld.const.s8 $r, [a+70];",
    "ld.const.b32 a, [table+$W]; add.u32 $r, $r, a;",
    "and.b32 a, $r, 28; mov.u64 w, list; mad.wide.u32 w, a, 1, w; ld.param.b32 $r, [w];",
    "and.b32 a, $r, 39; mad.wide.u32 w, a, 4, base; red.global.add.u32 [w+8192], $r;",
    "and.b32 a, $r, 7; mad.wide.u32 w, a, 8, base; red.global.add.u64 [w+8448], $d;",
    "and.b32 a, $r, 28; mov.u32 b, tile; add.u32 a, a, b; red.shared.add.u32 [a+4096], 1;",
    "and.b32 a, $r, 12; mov.u32 b, tile; add.u32 a, a, b; red.shared.add.u32 [a+4096], $r;",
    "and.b32 a, $r, 28; mov.u32 b, tile; add.u32 a, a, b; red.shared.add.f32 [a+4160], 0f3f800000;",
    // Results that come faster than the registers take them.
    "ld.volatile.shared.b32 r0, [tile+4228]; ld.volatile.shared.b32 r1, [tile+4228]; ld.volatile.shared.b32 r2, "
    "[tile+4228]; "
    "ld.volatile.shared.b32 r3, [tile+4228]; st.volatile.shared.v4.b32 [tile+4224], {r0, r1, r2, r3}; ld.global.v4.b32 "
    "{r0, r1, r2, r3}, [g];",
    // A path whose only instruction has to wait.
    "{ ld.volatile.global.b32 a, [g+$W]; and.b32 b, $r, 1; arms: .branchtargets arm, past; brx.idx b, arms; arm: "
    "xor.b32 r0, r0, a; past: }",
    // Calls.
    "call ($r), mix, ($r, $r);", "call ($r), climb, ($r, $r);",
    "{ mov.u64 w, mix; mov.u64 v, climb; selp.b64 w, w, v, $q; any: .callprototype (.reg .b32 _) _ (.reg .b32 _, .reg "
    ".b32 _); "
    "call ($r), w, ($r, $r), any; }"};

/// After one of these, no cycle is compared. A sum becomes a loop unless its space is unknown.
constexpr std::array kSerialAtomics{
    "atom.shared.$A $d, [s+$X], $d;",
    "cvt.u64.u32 w, s; cvta.shared.u64 w, w; selp.b64 w, w, g, p2; atom.add.f32 $f, [w+$W], $f;",
    "cvt.u64.u32 w, s; cvta.shared.u64 w, w; selp.b64 w, w, g, p2; atom.add.u64 $d, [w+$X], $d;",
    "ld.shared.b64 w, [s+8]; selp.b64 w, w, 5, $q; atom.shared.cas.b64 d0, [s+8], w, d1; "
    "ld.volatile.shared.b64 d1, [s+8];",
    "atom.shared.cas.b64 d0, [s+8], 5, $d; ld.volatile.shared.b64 d1, [s+8];"};

/// For where all of a block's threads are together.
constexpr std::array kBarriers{
    "bar.sync 0; mad.lo.u32 a, t, $S, 1; rem.u32 a, a, n; mov.u32 b, tile; mad.lo.u32 a, a, 32, b; "
    "ld.shared.b32 $r, [a+$W]; and.b32 a, t, 7; mad.lo.u32 a, a, 4, b; ld.shared.b32 $r, [a+4096]; bar.sync 0;",
    "bar.red.popc.u32 $r, 1, $q;", "bar.red.and.pred $p, 2, $q;", "bar.red.or.pred $p, 0, $q;",
    "add.u32 a, n, 31; and.b32 a, a, 0xe0; bar.arrive 3, a; bar.sync 0;"};

/// The letters that stand for one of a few words.
const std::map<char, std::vector<std::string>> kChoices{
    {'D', {"-1", "300", "-5000000", "0x80000000", "0x4000000000000000"}},
    {'t', {"eq", "ne", "lt", "le", "gt", "ge"}},
    {'c', {"and", "or", "xor"}},
    {'R', {".rn", ".rz", ".rm", ".rp"}},
    {'m', {"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}},
    {'C', {"finite", "infinite", "number", "notanumber", "normal", "subnormal"}},
    {'h', {"up", "down", "bfly", "idx"}},
    {'V', {"all", "any", "uni"}},
    {'L', {"", ".ca", ".cg", ".nc"}},
    {'S', {"0", "1", "2", "17", "32"}},
    {'s', {"%laneid", "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"}},
    {'A', {"add.u64", "min.s64", "max.u64", "and.b64", "or.b64", "xor.b64", "exch.b64"}},
    {'a', {"add.u32", "min.s32", "max.u32", "and.b32", "or.b32", "xor.b32", "inc.u32", "dec.u32", "exch.b32"}}};

/// The statement with each word that its first such letter can stand for.
std::vector<std::string> forms_of(std::string_view statement) {
  for (size_t at = statement.find('$'); at != std::string_view::npos; at = statement.find('$', at + 1)) {
    if (!kChoices.contains(statement[at + 1])) continue;
    std::vector<std::string> forms;
    for (const std::string& word : kChoices.at(statement[at + 1]))
      forms.push_back(std::string(statement).replace(at, 2, word));
    return forms;
  }
  return {std::string(statement)};
}

class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  std::string finish(std::string_view body) {
    std::string text(kHead);
    const std::string pattern = std::string(body) + std::string(kTail);
    for (size_t at = 0; at < pattern.size(); ++at)
      text += pattern[at] == '$' ? operand(pattern[++at]) : std::string(1, pattern[at]);
    return text;
  }

  /// `depth` counts the branches and loops around it.
  std::string block(unsigned statements, unsigned depth) {
    std::string text;
    for (unsigned done = 0; done < statements;) {
      const unsigned inner = std::min(random_.between(1, 12), statements - done);
      const bool nests = depth < 3 && random_.percent(15);
      text += nests ? control(inner, depth) : depth == 0 && random_.percent(6) ? pick(kBarriers) : statement();
      text += '\n';
      done += nests ? inner : 1;
    }
    return text;
  }

 private:
  template <class List>
  std::string pick(const List& list) {
    return *(list.begin() + random_.below(static_cast<unsigned>(list.size())));
  }
  std::string word(std::initializer_list<const char*> words) { return pick(words); }

  std::string statement() {
    const std::string text = pick(kStatements);
    return text.find(';') + 1 == text.size() && random_.percent(20) ? "@$q " + text : text;
  }

  std::string control(unsigned statements, unsigned depth) {
    const unsigned label = labels_++;
    const std::string first = block((statements + 1) / 2, depth + 1);
    const std::string second = block(statements / 2, depth + 1);
    switch (random_.below(4)) {
      case 0:
        return fmt::format("@$q bra else{0};\n{1}bra end{0};\nelse{0}:\n{2}end{0}:", label, first, second);
      case 1:
        return fmt::format(
            "and.b32 i{3}, $r, 3;\nloop{0}:\n{1}@$q bra end{0};\n{2}sub.s32 i{3}, i{3}, 1; "
            "setp.gt.s32 q, i{3}, 0; @q bra loop{0};\nend{0}:",
            label, first, second, depth);
      case 2:
        return fmt::format(
            "and.b32 a, $r, 3; list{0}: .branchtargets one{0}, two{0}, one{0}, end{0}; brx.idx a, list{0};\n"
            "one{0}:\n{1}@$q bra end{0};\ntwo{0}:\n{2}end{0}:",
            label, first, second);
      default:
        return fmt::format(
            "setp.lt.u32 q, t, 64; @q bra two{0};\n@$q bra two{0};\n{1}@$q bra end{0};\ntwo{0}:\n{2}end{0}:", label,
            first, second);
    }
  }

  /// Seldom the register that was named last, since two equal operands hide much.
  std::string another(char file, unsigned count) {
    unsigned& last = last_named_[file];
    last = (last + (random_.percent(5) ? 0 : random_.between(1, count - 1))) % count;
    return file + std::to_string(last);
  }

  std::string operand(char kind) {
    if (kChoices.contains(kind)) return pick(kChoices.at(kind));
    const auto number = [&](unsigned bound, unsigned step = 1) { return std::to_string(step * random_.below(bound)); };
    switch (kind) {
      case 'r':
        return another('r', 6);
      case 'd':
        return another('d', 2);
      case 'f':
        return another('f', 3);
      case 'p':
        return "p" + number(3);
      case 'q':
        return word({"p", "!p"}) + number(3);
      case 'v':
        return random_.percent(50) ? operand('r') : word({"0", "7", "-1", "-70000", "0x12345678"});
      case 'k':
        return number(36);
      case 'o':
        return std::array{"global", "shared", "local"}[space_ = random_.below(3)];
      case 'O':
        return std::array{"g", "s", "l"}[space_];  // In the space that was named last.
      case 'B':
        return number(32);
      case 'H':
        return number(16, 2);
      case 'W':
        return number(8, 4);
      default:
        return number(4, 8);
    }
  }

  Random& random_;
  std::map<char, unsigned> last_named_;
  unsigned labels_ = 0;
  unsigned space_ = 0;
};

std::string every_form(std::span<const char* const> statements) {
  // Fresh operands, so that no statement's result is lost, or known beforehand.
  constexpr std::string_view kStir =
      "\nxor.b32 a, r0, r1; xor.b32 a, a, r2; xor.b32 a, a, r3; xor.b32 a, a, r4; xor.b32 a, a, r5; "
      "st.volatile.shared.v4.b32 [s], {a, f0, f1, f2}; st.volatile.shared.v2.b64 [s+16], {d0, d1}; "
      "@p0 add.u32 r0, r0, t; @p1 add.u32 r2, r2, t; @p2 add.u32 r4, r4, t; mad.lo.u32 a, a, 0x9e3779b1, t; "
      "mov.b32 $f, a; add.u32 $r, $r, a; mad.wide.u32 $d, a, a, $d;\n";
  std::string body;
  for (const char* statement : statements) {
    for (const std::string& form : forms_of(statement)) body += form + std::string(kStir);
  }
  return body;
}

}  // namespace program_text

std::string RandomProgram::around(Random& random, const std::string& body) {
  return program_text::Writer(random).finish(body);
}

std::string RandomProgram::by_one_thread(const std::string& body) {
  return R"(.version 8.0
.target sm_50
.address_size 64
.visible .entry random(.param .u64 buffer) {
.shared .b32 sink; .reg .b32 t, a, b, c, d; .reg .b64 w, x; .reg .pred q;
mov.u32 t, %tid.x; add.u32 t, t, %tid.y; add.u32 t, t, %tid.z;
add.u32 t, t, %ctaid.x; add.u32 t, t, %ctaid.y; add.u32 t, t, %ctaid.z; setp.gt.u32 q, t, 0; @q exit;
ld.param.u64 w, [buffer]; mov.u32 a, t;
)" + body +
         "st.volatile.shared.b32 [sink], a; ret; }";
}

std::string RandomProgram::any(Random& random, unsigned statements) {
  program_text::Writer writer(random);
  // After the last barrier, some threads leave from within a branch.
  const std::string body = writer.block(statements, 0) + "@$q bra out;\n" + writer.block(3, 1) + "@$q exit;\n";
  return writer.finish(body + writer.block(3, 1) + "out:");
}

std::string RandomProgram::every_statement(Random& random) {
  return around(
      random, program_text::every_form(program_text::kStatements) + program_text::every_form(program_text::kBarriers));
}

std::string RandomProgram::serial_atomics(Random& random) {
  return around(random, program_text::every_form(program_text::kSerialAtomics));
}

}  // namespace heddle::testbench
