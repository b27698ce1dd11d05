// mbarrier, which cuda::barrier is made of, as atomics on the object's two words of shared memory. The first holds the
// arrivals still pending, and the phase in its top bit; the second, the arrivals that each phase expects.
#include "isa/lower/select/selector.h"

namespace heddle::isa::select {
namespace {

using enum Type;

constexpr uint32_t kPhaseBit = 1U << 31;
constexpr int32_t kPending = 0;
constexpr int32_t kExpected = 4;

class MemoryBarrier {
 public:
  /// Takes the instruction's suffixes, and the address in operand `index`.
  MemoryBarrier(Selector& selector, size_t index) : selector_(selector) {
    Suffixes& suffixes = selector.suffixes();
    // An SM keeps its accesses to shared memory in order, so these ask for nothing more.
    suffixes.take_one_of({"relaxed", "acquire", "release"});
    suffixes.take("cta");
    address_ = selector.read_address(selector.operand(index), suffixes.take_space());
    if (address_.space != Space::kShared && address_.space != Space::kGeneric)
      selector.refuse("it needs shared memory");
    selector.take_type({kB64});
  }

  void initialise(const Value& count) {
    for (const int32_t field : {kPending, kExpected}) {
      selector_.build().emit(form(Opcode::kStore, field), {}, {address_.base, count});
    }
  }

  /// Returns the first word as it was before.
  Value arrive(const Value& count, bool drops) {
    const Value decrement = compute(Opcode::kSub, kU32, {ir::kZero, count});
    if (drops) add(kExpected, decrement);
    const Value before = add(kPending, decrement);
    const Word completes =
        selector_.build().test(ir::comparison(Comparison::kEq, kU32), {pending(selector_, before), count});
    const Value refill = compute(Opcode::kOr, kB32, {load(kExpected), Word::literal(kPhaseBit)});
    add(kPending, compute(Opcode::kSelp, kB32, {refill, ir::kZero, completes}));
    return before;
  }

  /// Says whether the phase is no longer the one in the top bit of `state`.
  void test(const Value& state, const Value& result) {
    const Value change = compute(Opcode::kXor, kB32, {load(kPending), state});
    selector_.build().emit(ir::comparison(Comparison::kLt, kS32), result, {change, ir::kZero});
  }

  static Value pending(Selector& selector, const Value& state) {
    return selector.build().compute(Opcode::kAnd, kB32, {state, Word::literal(~kPhaseBit)});
  }

 private:
  [[nodiscard]] Form form(Opcode opcode, int32_t field) const {
    return {.opcode = opcode,
            .type = opcode == Opcode::kAtomic ? kU32 : kB32,
            .space = address_.space,
            .scope = Scope::kBlock,
            .flags = kStrong,
            .offset = static_cast<int32_t>(static_cast<uint32_t>(address_.offset) + field)};
  }
  Value compute(Opcode opcode, Type type, std::initializer_list<Value> sources) {
    return selector_.build().compute(opcode, type, sources);
  }
  Value load(int32_t field) { return selector_.build().compute(form(Opcode::kLoad, field), 1, {address_.base}); }
  Value add(int32_t field, const Value& addend) {
    static_assert(Form{}.mode == ir::mode_of(AtomicOp::kAdd));
    return selector_.build().compute(form(Opcode::kAtomic, field), 1, {address_.base, addend});
  }

  Selector& selector_;
  Address address_;
};

void select_arrive(Selector& selector, bool drops) {
  if (selector.suffixes().take("expect_tx")) selector.refuse("bulk and tensor copies (TMA) are not supported");
  selector.suffixes().take("noComplete");
  const Value count = selector.operand_count() > 2 ? selector.read(2, kU32) : Word::literal(1);
  const Value before = MemoryBarrier(selector, 1).arrive(count, drops);
  selector.write(selector.operand(0), {before[0], ir::kZero}, kB64, true);
}

/// try_wait may give up at any time, so it is test_wait.
void select_wait(Selector& selector) {
  const Value state = selector.suffixes().take("parity")
                          ? selector.build().compute(Opcode::kShl, kB32, {selector.read(2, kU32), Word::literal(31)})
                          : selector.read(2, kB64)[0];
  if (selector.operand_count() > 3) selector.read(3, kU32);
  const Value result = selector.destination(0, kPred);
  MemoryBarrier(selector, 1).test(state, result);
}

void select_mbarrier(Selector& selector) {
  Suffixes& suffixes = selector.suffixes();
  if (suffixes.take("init")) return MemoryBarrier(selector, 0).initialise(selector.read(1, kU32));
  if (suffixes.take("inval")) return MemoryBarrier(selector, 0).initialise(ir::kZero);
  if (const auto kind = suffixes.take_one_of({"arrive", "arrive_drop"})) return select_arrive(selector, kind == 1);
  if (suffixes.take_one_of({"test_wait", "try_wait"})) return select_wait(selector);
  if (!suffixes.take("pending_count")) selector.refuse("bulk and tensor copies (TMA) are not supported");
  const Value state = selector.read(1, selector.take_type({kB64}))[0];
  selector.write(selector.operand(0), MemoryBarrier::pending(selector, state), kU32, true);
}

}  // namespace

void select_arrival_after_copies(Selector& selector) {
  if (!selector.suffixes().take("arrive")) selector.refuse("this instruction is not supported");
  const bool counts = selector.suffixes().take("noinc");
  MemoryBarrier barrier(selector, 0);
  // The thread waits for its copies here, where a GPU would let it go on and hold back only the phase.
  selector.build().emit({Opcode::kCommitAsync}, {}, {});
  selector.build().emit({Opcode::kWaitAsync}, {}, {});
  if (counts) barrier.arrive(Word::literal(1), false);
}

void add_memory_barriers(Handlers& handlers) { handlers["mbarrier"] = select_mbarrier; }

}  // namespace heddle::isa::select
