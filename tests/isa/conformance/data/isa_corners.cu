// Corners that PTX leaves open: underflow under .ftz, division by zero, NaN payloads and oversized operands.
#include "../../../silicon/programs/isa.h"

// clang-format off

// Within a few last places of `Center`, with either sign.
template <class F, uint64_t Center, int Spread = 4>
struct Around : Kind<F::bits> {
  static uint64_t random(Random& source) {
    const uint64_t value = Center + source.next() % (2 * Spread + 1) - Spread;
    return value | (source.next() % 2 ? F::sign : 0);
  }
};

// Products and quotients on either side of the smallest normal number.
#define UNDERFLOW(op, F) FORM(op "/underflow", op " d, a, b;", F, Around<F, F::one>, Around<F, F::unit + 4>)
#define FUSED_UNDERFLOW(op, F)                                                                 \
  FORM(op "/underflow", op " d, a, b, c;", F, Around<F, F::quarter_ulp>, Around<F, F::unit + 4>, \
       OneOf<F::bits, F::unit, F::sign | F::unit>)
struct S : F32 { static constexpr uint64_t quarter_ulp = one - 25 * unit; };
struct H : F16 { static constexpr uint64_t quarter_ulp = one - 12 * unit; };
#define QUOTIENT_UNDERFLOW(op, F) FORM(op "/underflow", op " d, a, b;", F, Around<F, F::unit + 4>, Around<F, F::one>)
EACH_ROUNDING(UNDERFLOW, "mul", ".ftz.f32", S) EACH_ROUNDING(FUSED_UNDERFLOW, "fma", ".ftz.f32", S)
EACH_ROUNDING(QUOTIENT_UNDERFLOW, "div", ".ftz.f32", S)
UNDERFLOW("mul.rn.ftz.f16", H) FUSED_UNDERFLOW("fma.rn.ftz.f16", H)
#define ONE_UNDERFLOW(op, ...) FORM(op "/underflow", op " d, a;", F32, __VA_ARGS__)
EACH_ROUNDING(ONE_UNDERFLOW, "rcp", ".ftz.f32", Around<F32, 0x7e800000>)
EACH_ROUNDING(ONE_UNDERFLOW, "cvt", ".ftz.f32.f64", Around<F64, 0x3810000000000000, 0x30000000>)

#define BY_ZERO(op, T) FORM(op "/zero", op " d, a, b;", T, T, OneOf<T::bits, 0, T::all>)
#define DIVISIONS(width, T) \
  BY_ZERO("div.u" width, T) BY_ZERO("div.s" width, T) BY_ZERO("rem.u" width, T) BY_ZERO("rem.s" width, T)
DIVISIONS("16", I16) DIVISIONS("32", I32) DIVISIONS("64", I64)

// These keep every bit of a NaN in the digest. Sums and products of two NaNs are left out: which one survives
// depends on the order in which the assembler puts the operands.
template <class F>
struct Nans : F {
  static Values edges() {
    constexpr uint64_t quiet = F::infinity | F::unit / 2;
    return {F::one, F::sign | F::one, 0, F::infinity,
            F::infinity | 5, F::sign | F::infinity | 6, quiet | 7, F::sign | quiet | F::unit / 8};
  }
};
using D = Float<11, 52>;
#define NAN1(op, R, A) FORM(op "/nan", op " d, a;", R, Nans<A>)
#define NAN2(op, T) FORM(op "/nan", op " d, a, b;", T, Nans<T>, Nans<T>)
NAN2("div.rn.f64", D) NAN2("min.f64", D) NAN2("max.f64", D)

NAN1("sqrt.rn.f64", D, D) NAN1("rcp.rn.f64", D, D) NAN1("neg.f64", D, D) NAN1("abs.f64", D, D)
NAN1("neg.f32", F32, F32) NAN1("abs.f32", F32, F32) NAN1("neg.f16", F16, F16) NAN1("abs.f16", F16, F16)
NAN1("cvt.f64.f32", D, F32) NAN1("cvt.rn.f32.f64", F32, D) NAN1("cvt.f32.f16", F32, F16) NAN1("cvt.f32.bf16", F32, BF16)
NAN1("cvt.rn.f16.f64", F16, D) NAN1("cvt.f64.f16", D, F16) NAN1("cvt.rni.f32.f32", F32, F32) NAN1("cvt.rni.f64.f64", D, D)

#define OVERSIZED(op, ...) FORM(op "/oversized", op " d, a, b, c;", __VA_ARGS__)
OVERSIZED("mad24.lo.u32", I32, I32, I32, I32) OVERSIZED("mad24.hi.s32", I32, I32, I32, I32)
OVERSIZED("bfe.u32", I32, I32, I32, I32) 

int main(int argc, char** argv) { return run_forms(argc, argv); }
