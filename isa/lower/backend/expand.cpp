// Each recipe has the units and dependences of the usual path through ptxas's code for sm_90. One step is the PTX
// instruction itself, which gives the exact result; the others only take time.
//
// A recipe is a list of steps `r=unit(sources)`, with an optional `@p` in front. Names are single letters: a and b are
// the instruction's sources, p, q and s are predicates, X is the exact step and Y a last step that passes X on.
#include <algorithm>
#include <string_view>
#include <utility>

#include "isa/lower/backend/passes.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

struct Unit {
  std::string_view name;
  Pipeline pipeline;
  uint8_t passes = 1;
  uint8_t mode = 0;
};

/// A `jump` is a branch that is taken. A `sync` and the `join` that closes it exist only from Volta on.
constexpr std::array<Unit, 11> kUnits{{{"fp", Pipeline::kFloat},
                                       {"dp", Pipeline::kDouble},
                                       {"int", Pipeline::kInteger},
                                       {"mul", Pipeline::kIntegerMultiply},
                                       {"mulhi", Pipeline::kIntegerMultiply, 2},
                                       {"sfu", Pipeline::kSpecial},
                                       {"cvt64", Pipeline::kSpecial, 2},
                                       {"jump", Pipeline::kBranch, 1, 1},
                                       {"flow", Pipeline::kBranch},
                                       {"sync", Pipeline::kBranch},
                                       {"join", Pipeline::kBranch, 1, 1}}};

// The reciprocal of b as a fixed-point number. A loop that divides by one value finds it once.
#define HEDDLE_RECIPROCAL "r=sfu(b) r=sfu(r) r=int(r) r=sfu(r) n=mul(b) n=mul(n,r) z=mul(b) r=mulhi(r,n,z) s=int(b) "
#define HEDDLE_UNSIGNED_ESTIMATE \
  HEDDLE_RECIPROCAL "t=mulhi(r,a) e=int(t) e=mul(b,e,a) p=int(e,b) @p e=mul(e,b) q=int(e,b) "
#define HEDDLE_SIGNED_ESTIMATE \
  "c=int(a) b=int(b) m=int(b) " HEDDLE_RECIPROCAL "t=mulhi(r,c) e=mul(t,m,c) p=int(e,b) @p e=mul(e,b) q=int(e,b) "

std::string_view integer_division(const Inst& inst) {
  const bool wants_quotient = inst.opcode == kDiv;
  if (bits_of(inst.type) == 64) {
    // Operands that fit in 32 bits never get here: the front end tests for them.
    return "m=int() jump() r=cvt64(b) r=sfu(r) r=int(r) r=cvt64(r) "
           "w=mulhi(r,b) e=mul(r,b,w) n=int(w) e=mul(r,b,e) t=mulhi(r,n) e=int(e) z=mul(r) t=mulhi(r,e,t) u=mul(r,e) "
           "t=mulhi(r,n,t) z=mulhi(r,e,z) r=int(u,t) r=int(r,z) "
           "w=mulhi(r,b) z=int(r) e=mul(r,b,w) n=int(w) e=mul(z,b,e) t=mulhi(r,n) e=mul(e) z=mul(z) t=mulhi(r,e,t) "
           "u=mul(r,e) t=mulhi(r,n,t) z=mulhi(r,e,z) r=int(u,t) t=int(r,z) "
           "r=mulhi(r,a) z=int(t) r=mulhi(r,a,z) u=mul(t,a) r=mulhi(t,a,r) z=mulhi(t,a) t=int(u,r) z=int(z,t) "
           "w=mulhi(t,b) z=mul(z) e=int(w,a) w=mul(t,b,w) p=int(e,b) w=mul(z,b,w) w=int(w,a) u=int(e,b) n=int(t) "
           "p=int(w,b,p) v=mul(w,b) z=int(z,n) e=int(e,u,p) t=int(t,n,p) w=int(w,v,p) z=int(z,p) p=int(e,b) m=mul(m) "
           "n=int(t) p=int(w,b,p) s=int(b) v=mul(z,n) t=int(t,n,p) s=int(b,s) z=int(z,v,p) m=int(m) z=int(z,s,m) "
           "X=int(t,z) jump()";
  }
  if (is_signed(inst.type)) {
    return wants_quotient ? HEDDLE_SIGNED_ESTIMATE
               "y=mul(c) @p t=int(t) @q t=mul(t) x=int(a,b) p=int(x) @p t=int(t) X=int(t,y,s)"
                          : HEDDLE_SIGNED_ESTIMATE "@q e=mul(e,b) p=int(a) @p e=int(e) X=int(e,s)";
  }
  return wants_quotient ? HEDDLE_UNSIGNED_ESTIMATE "@p t=int(t) @q t=mul(t) X=int(t,s)"
                        : HEDDLE_UNSIGNED_ESTIMATE "@q e=int(e,b) X=int(e,s)";
}

#undef HEDDLE_RECIPROCAL
#undef HEDDLE_UNSIGNED_ESTIMATE
#undef HEDDLE_SIGNED_ESTIMATE

std::string_view double_recipe(const Inst& inst) {
  switch (inst.opcode) {
    case kDiv:
      return "sync() z=mul() r=sfu(b) e=dp(b,r,z) e=dp(e) r=dp(r,e) e=dp(b,r) r=dp(r,e) t=dp(a,r) q=int(a) e=dp(b,t,a) "
             "X=dp(r,e,t) c=fp(b,X) p=int(c) @p jump(q) join()";
    case kRcp:
      if (inst.has(kApprox)) return {};
      return "sync() r=sfu(a) z=int(a) p=int(z) e=dp(a,r,z) e=dp(e) r=dp(r,e) e=dp(a,r) X=dp(r,e) @p jump() join()";
    case kSqrt:
      return "sync() h=mul() k=mul() r=sfu(a) z=int(a) p=int(z) e=dp(r,z) e=dp(a,e) t=dp(e,h,k) e=dp(r,e) r=dp(t,e,r) "
             "t=dp(a,r) h=int(r) k=mul(r) e=dp(t,a) X=dp(e,h,k) @p jump() join()";
    case kRsqrt:
      if (inst.has(kFtz)) return {};
      return "sync() z=mul() h=mul() k=mul() r=sfu(a) c=int(a) p=int(c) e=dp(r,z) e=dp(a,e) t=dp(e,h,k) e=dp(r,e) "
             "X=dp(t,e) @p jump() join()";
    case kMin:
    case kMax:
      return "p=dp(a,b) m=mul(a) h=int(m,b,p) l=int(a,b,p) X=int(h,l)";
    default:
      return {};
  }
}

/// Without .ftz, the approximate functions scale a subnormal argument up and the result back down.
std::string_view float_recipe(const Inst& inst) {
  const bool flushes = inst.has(kFtz);
  switch (inst.opcode) {
    case kDiv:
      if (!inst.has(kApprox | kFull)) {
        return "r=sfu(b) sync() p=sfu(a,b) e=fp(b,r) r=fp(r,e) t=fp(a,r) e=fp(b,t,a) X=fp(r,e,t) @p jump() join()";
      }
      if (flushes) return inst.has(kFull) ? "p=int(b) @p b=fp(b) @p a=fp(a) r=sfu(b) X=fp(a,r)" : "r=sfu(b) X=fp(r)";
      return inst.has(kFull) ? "p=int(b) q=int(b) @p b=fp(b) @p a=fp(a) @q b=fp(b) @q a=fp(a) r=sfu(b) X=fp(a,r)"
                             : "p=int(b) @p b=fp(b) @p a=fp(a) r=sfu(b) X=fp(a,r)";
    case kRcp:
      if (!inst.has(kApprox))
        return "sync() c=int(a) c=int(c) p=int(c) @p jump() r=sfu(a) e=fp(a,r) e=fp(e) X=fp(r,e) join()";
      return flushes ? "" : "k=mul() p=int(a) q=int(a) k=int(k,p) k=int(k,q) t=fp(a,k) X=sfu(t) Y=fp(X)";
    case kSqrt:
      if (!inst.has(kApprox))
        return "sync() c=int(a) r=sfu(a) p=int(c) @p jump() t=fp(a,r) h=fp(r) e=fp(t,a) X=fp(e,h) join()";
      [[fallthrough]];
    case kRsqrt:
    case kEx2:
    case kLg2:
      return flushes ? "" : "p=int(a) @p t=fp(a) X=sfu(t) Y=fp(X)";
    case kSin:
    case kCos:
      return "t=fp(a) X=sfu(t)";
    default:
      return {};
  }
}

std::string_view integer_recipe(const Inst& inst) {
  const bool is_wide = bits_of(inst.type) == 64;
  switch (inst.opcode) {
    case kDiv:
    case kRem:
      // By a constant it is a multiplication and shifts.
      if (inst.src[1].bits())
        return is_wide ? "t=mulhi(a) t=mulhi(a,t) u=mulhi(a) t=int(t,u) t=mulhi(a,t) t=int(t) X=int(t)"
                       : "t=mulhi(a) t=int(t) X=int(t)";
      return integer_division(inst);
    case kShl:
    case kShr:
    case kShiftAdd:
      return is_wide ? "l=int(a,b) X=int(l)" : "";
    case kClz:
      return is_wide ? "p=int(a) t=int(a,p) X=sfu(t) Y=int(X)" : "X=sfu(a) Y=int(X)";
    case kPopc:
    case kBrev:
      return is_wide ? "l=sfu(a) X=sfu(l)" : "";
    case kBfe:
      return "t=int(a,b) X=int(t)";
    default:
      return {};
  }
}

std::string_view recipe_for(const Inst& inst, const Target& target) {
  // Two error barriers and an invalidation of L1 follow a fence beyond the block.
  if (inst.opcode == kFence) return inst.scope == Scope::kBlock ? "" : "X=flow() sync() sync() sync()";
  if (!inst.dst[0].present() || inst.pipeline) return {};
  if (inst.opcode == kSetp)
    return is_integer(inst.source_type) && bits_of(inst.source_type) == 64 ? "p=int(a,b) X=int(p)" : "";
  if (inst.opcode == kMul24 || inst.opcode == kMad24)
    return target.compute_capability >= 20 ? "a=int(a) b=int(b) X=mul(a,b)" : "";
  if (inst.type == Type::kF64) return double_recipe(inst);
  if (inst.type == Type::kF32) return float_recipe(inst);
  return is_integer(inst.type) ? integer_recipe(inst) : "";
}

class Expander {
 public:
  Expander(Function& function, Code& code, Code::iterator inst, const Target& target)
      : function_(function), code_(code), inst_(inst), next_(std::next(inst)), target_(target) {
    const auto last_word = [](const Operand& source) { return source[source[1].is_value() ? 1 : 0]; };
    named('a') = last_word(inst->src[0]);
    named('b') = last_word(inst->src[1]);
  }

  void expand(std::string_view recipe) {
    // ptxas's own passes run before it writes out a sequence with a branch in it.
    flags_ = recipe.find("jump") != std::string_view::npos ? kPinned : 0;
    const bool is_passed_on = recipe.find("Y=") != std::string_view::npos;
    result_ = inst_->dst[0];
    if (is_passed_on) inst_->dst[0] = function_.new_values(result_.size);
    Operand guard;
    while (!recipe.empty()) {
      const std::string_view step = recipe.substr(0, recipe.find(' '));
      recipe.remove_prefix(std::min(step.size() + 1, recipe.size()));
      if (step[0] == '@') {
        guard = named(step[1]);
      } else {
        add_step(step, std::exchange(guard, {}));
      }
    }
  }

 private:
  Word& named(char letter) { return names_.at(static_cast<size_t>(letter - 'A')); }

  void add_step(std::string_view step, const Operand& guard) {
    const char name = step[1] == '=' ? step[0] : '\0';
    if (name != '\0') step.remove_prefix(2);
    const size_t open = step.find('(');
    const Unit& unit = *std::ranges::find(kUnits, step.substr(0, open), &Unit::name);
    if ((unit.name == "sync" || unit.name == "join") && target_.compute_capability < 70) return;
    std::vector<Word> sources;
    for (size_t at = open + 1; at + 1 < step.size(); at += 2) sources.push_back(named(step[at]));

    Inst* inst = &*inst_;
    Builder builder(function_, code_, past_exact_ ? next_ : inst_, inst->origin);
    if (name == 'X') {
      link_exact_step(sources);
    } else if (name == 'Y') {
      inst = &builder.copy(result_, inst->dst[0]);
    } else {
      // The offset tells steps apart, so that only the same step of two sequences is ever shared.
      inst =
          &builder.emit({.opcode = kTimingOnly, .mode = unit.mode, .flags = kOverwrites, .offset = ++steps_}, {}, {});
      std::ranges::copy(sources, inst->src.begin());
      inst->guard = guard;
      const bool is_predicate = name == 'p' || name == 'q' || name == 's';
      if (name != '\0')
        inst->dst[0] = named(name) = function_.new_value(is_predicate ? Bank::kPredicate : Bank::kVector);
      last_steps_.push_back(inst);
    }
    inst->flags |= flags_;
    inst->pipeline = unit.pipeline;
    inst->passes = unit.passes;
  }

  /// The exact step can wait for one more operand. The step that makes it waits for the others.
  void link_exact_step(std::vector<Word> sources) {
    past_exact_ = true;
    named('X') = inst_->dst[0][0];
    for (auto step = last_steps_.rbegin(); step != last_steps_.rend(); ++step) {
      const Word latest = (*step)->dst[0][0];
      if (std::erase(sources, latest) == 0) continue;
      if (function_.is_predicate(latest)) (*step)->dst[0] = function_.new_value();
      inst_->src[3] = (*step)->dst[0];
      for (Operand& source : (*step)->src) {
        if (source.present() || sources.empty()) continue;
        source = sources.back();
        sources.pop_back();
      }
      return;
    }
  }

  Function& function_;
  Code& code_;
  Code::iterator inst_, next_;
  const Target& target_;
  std::array<Word, 'z' - 'A' + 1> names_{};
  std::vector<Inst*> last_steps_;
  Operand result_;
  uint32_t flags_ = 0;
  int32_t steps_ = 0;
  bool past_exact_ = false;
};

/// Ampere's consumer parts added a conversion from 32-bit and unsigned 16-bit integers that runs on the integer
/// pipeline.
bool is_quick_conversion(const Inst& inst, const Target& target) {
  return inst.opcode == kCvt && inst.type == Type::kF32 && is_integer(inst.source_type) &&
         (bits_of(inst.source_type) == 32 || inst.source_type == Type::kU16) && inst.rounding <= Rounding::kZero &&
         target.compute_capability >= 86;
}

/// A barrier's result is fetched as a special register is.
void fetch_result(Function& function, Code& code, Code::iterator barrier) {
  const Operand result = barrier->dst[0];
  const bool is_predicate = function.is_predicate(result[0]);
  barrier->dst[0] = function.new_value(is_predicate ? Bank::kPredicate : Bank::kVector);
  Builder(function, code, std::next(barrier), barrier->origin)
      .emit({kMov, is_predicate ? Type::kPred : Type::kB32}, result, {barrier->dst[0]})
      .pipeline = Pipeline::kSpecialRegister;
}

}  // namespace

void expand_sequences(Function& function, const Target& target) {
  for (Block& block : function.blocks) {
    for (auto next = block.code.begin(); next != block.code.end();) {
      const auto inst = next++;
      if (is_quick_conversion(*inst, target)) inst->pipeline = Pipeline::kInteger;
      if (inst->opcode == kBarrier && inst->dst[0].present()) fetch_result(function, block.code, inst);
      const std::string_view recipe = recipe_for(*inst, target);
      if (!recipe.empty()) Expander(function, block.code, inst, target).expand(recipe);
    }
  }
}

}  // namespace heddle::isa::ir
