#include "tlm/controller/hart.h"

#include <cstring>

namespace heddle::model {
namespace {

enum MajorOpcode : uint8_t {
  kLoad = 0x03,
  kFence = 0x0f,
  kImmediate = 0x13,
  kAddUpperToPc = 0x17,
  kStore = 0x23,
  kRegister = 0x33,
  kLoadUpper = 0x37,
  kBranch = 0x63,
  kJumpRegister = 0x67,
  kJump = 0x6f,
  kSystem = 0x73,
};

constexpr uint32_t kEnabled = 1U << 3;  // Bits of mstatus.
constexpr uint32_t kWasEnabled = 1U << 7;
constexpr uint32_t kWasInMachineMode = 3U << 11;
constexpr uint32_t kIsInterrupt = 1U << 31;

constexpr uint32_t field(uint32_t word, unsigned first, unsigned bits) { return word >> first & ((1U << bits) - 1); }
constexpr int32_t as_signed(uint32_t value) { return static_cast<int32_t>(value); }
constexpr uint32_t extended(uint32_t value, unsigned bits) {
  return static_cast<uint32_t>(as_signed(value << (32 - bits)) >> (32 - bits));
}

constexpr uint32_t immediate(uint32_t word) { return extended(word >> 20, 12); }
constexpr uint32_t store_offset(uint32_t word) { return extended(word >> 25 << 5 | field(word, 7, 5), 12); }
constexpr uint32_t branch_offset(uint32_t word) {
  return extended(word >> 31 << 12 | field(word, 7, 1) << 11 | field(word, 25, 6) << 5 | field(word, 8, 4) << 1, 13);
}
constexpr uint32_t jump_offset(uint32_t word) {
  return extended(word >> 31 << 20 | field(word, 12, 8) << 12 | field(word, 20, 1) << 11 | field(word, 21, 10) << 1,
                  21);
}

void require_legal(bool legal, uint32_t word) {
  if (!legal) throw Hart::Trap{Hart::Cause::kIllegalInstruction, word};
}

}  // namespace

std::string_view Hart::Trap::name() const {
  constexpr std::array<std::string_view, 8> kNames{
      "a misaligned jump", "a fetch outside memory", "an illegal instruction", "a breakpoint",
      "a misaligned load", "a load from nowhere",    "a misaligned store",     "a store to nowhere"};
  return cause == Cause::kEnvironmentCall ? "an environment call" : kNames.at(static_cast<size_t>(cause));
}

std::optional<Hart::Trap> Hart::step() {
  ++cycles;
  if ((mstatus_ & kEnabled) != 0) {
    const uint32_t pending = devices_.interrupts() & mie_;
    for (const unsigned number : {11U, 3U, 7U}) {  // External, software and timer: the order of their priority.
      if ((pending >> number & 1U) == 0) continue;
      enter_handler(kIsInterrupt | number, 0);
      return std::nullopt;
    }
  }
  try {
    const std::byte* const code = in_memory(pc, 4);
    if (code == nullptr) throw Trap{Cause::kFetchFault, pc};
    uint32_t word = 0;
    std::memcpy(&word, code, sizeof word);
    pc = execute(word);
    x[0] = 0;
    ++instructions;
  } catch (const Trap& trap) {
    if (in_memory(mtvec_, 4) == nullptr) return trap;
    enter_handler(static_cast<uint32_t>(trap.cause), trap.value);
  }
  return std::nullopt;
}

void Hart::enter_handler(uint32_t cause, uint32_t value) {
  mepc_ = pc;
  mcause_ = cause;
  mtval_ = value;
  mstatus_ = (mstatus_ & kEnabled) != 0 ? kWasEnabled : 0;
  const bool vectored = (mtvec_ & 1U) != 0 && (cause & kIsInterrupt) != 0;
  pc = (mtvec_ & ~3U) + (vectored ? 4 * (cause & ~kIsInterrupt) : 0);
}

uint32_t Hart::execute(uint32_t word) {
  const unsigned function = field(word, 12, 3);
  const uint32_t a = x[field(word, 15, 5)];
  const uint32_t b = x[field(word, 20, 5)];
  uint32_t& result = x[field(word, 7, 5)];
  uint32_t next = pc + 4;
  switch (word & 0x7fU) {
    case kLoadUpper:
      result = word & ~0xfffU;
      break;
    case kAddUpperToPc:
      result = pc + (word & ~0xfffU);
      break;
    case kJump:
    case kJumpRegister:
      require_legal((word & 0x7fU) == kJump || function == 0, word);
      next = jump((word & 0x7fU) == kJump ? pc + jump_offset(word) : (a + immediate(word)) & ~1U);
      result = pc + 4;
      break;
    case kBranch: {
      require_legal(function / 2 != 1, word);
      const bool holds = function < 2 ? a == b : function < 6 ? as_signed(a) < as_signed(b) : a < b;
      if (holds != (function % 2 != 0)) next = jump(pc + branch_offset(word));
      break;
    }
    case kLoad: {
      require_legal(function % 4 != 3 && function != 6, word);
      const uint32_t value = load(a + immediate(word), 1U << function % 4);
      result = function < 4 ? extended(value, 8U << function) : value;
      break;
    }
    case kStore:
      require_legal(function < 3, word);
      store(a + store_offset(word), 1U << function, b);
      break;
    case kImmediate:
    case kRegister:
      result = compute(word);
      break;
    case kFence:
      require_legal(function < 2, word);
      break;
    case kSystem:
      return run_system(word);
    default:
      require_legal(false, word);
  }
  return next;
}

uint32_t Hart::jump(uint32_t target) {
  if (target % 4 != 0) throw Trap{Cause::kMisalignedFetch, target};
  ++cycles;
  return target;
}

uint32_t Hart::compute(uint32_t word) {
  constexpr unsigned kAlternative = 0x20;  // Subtracts, or shifts the sign in.
  const bool has_register = (word & 0x7fU) == kRegister;
  const unsigned function = field(word, 12, 3);
  const unsigned variant = has_register || function % 4 == 1 ? word >> 25 : 0;
  const uint32_t a = x[field(word, 15, 5)];
  const uint32_t b = has_register ? x[field(word, 20, 5)] : immediate(word);
  if (has_register && variant == 1) return multiply_or_divide(function, a, b);
  require_legal(variant == 0 || (variant == kAlternative && function % 5 == 0), word);
  switch (function) {
    case 0:
      return variant != 0 ? a - b : a + b;
    case 1:
      return a << b % 32;
    case 2:
      return as_signed(a) < as_signed(b) ? 1 : 0;
    case 3:
      return a < b ? 1 : 0;
    case 4:
      return a ^ b;
    case 5:
      return variant != 0 ? static_cast<uint32_t>(as_signed(a) >> b % 32) : a >> b % 32;
    case 6:
      return a | b;
    default:
      return a & b;
  }
}

uint32_t Hart::multiply_or_divide(unsigned function, uint32_t a, uint32_t b) {
  const auto widened = [](uint32_t value, bool with_sign) {
    return with_sign ? int64_t{as_signed(value)} : int64_t{value};
  };
  if (function < 4) {
    cycles += 2;
    const uint64_t product =
        static_cast<uint64_t>(widened(a, function != 3)) * static_cast<uint64_t>(widened(b, function < 2));
    return static_cast<uint32_t>(function == 0 ? product : product >> 32);
  }
  cycles += 36;
  const int64_t dividend = widened(a, function % 2 == 0);
  const int64_t divisor = widened(b, function % 2 == 0);
  if (function < 6) return static_cast<uint32_t>(divisor == 0 ? -1 : dividend / divisor);
  return static_cast<uint32_t>(divisor == 0 ? dividend : dividend % divisor);
}

uint32_t Hart::load(uint32_t address, unsigned bytes) {
  if (address % bytes != 0) throw Trap{Cause::kMisalignedLoad, address};
  ++cycles;
  if (const std::byte* const data = in_memory(address, bytes)) {
    uint32_t value = 0;
    std::memcpy(&value, data, bytes);
    return value;
  }
  const std::optional<uint32_t> value = bytes == 4 ? devices_.read(address) : std::nullopt;
  if (!value) throw Trap{Cause::kLoadFault, address};
  return *value;
}

void Hart::store(uint32_t address, unsigned bytes, uint32_t value) {
  if (address % bytes != 0) throw Trap{Cause::kMisalignedStore, address};
  ++cycles;
  if (std::byte* const data = in_memory(address, bytes)) {
    std::memcpy(data, &value, bytes);
  } else if (bytes != 4 || !devices_.write(address, value)) {
    throw Trap{Cause::kStoreFault, address};
  }
}

uint32_t Hart::run_system(uint32_t word) {
  constexpr uint32_t kEcall = 0x0000'0073, kEbreak = 0x0010'0073, kMret = 0x3020'0073, kWfi = 0x1050'0073;
  if (word == kEcall) throw Trap{Cause::kEnvironmentCall};
  if (word == kEbreak) throw Trap{Cause::kBreakpoint, pc};
  if (word == kMret) {
    mstatus_ = kWasEnabled | ((mstatus_ & kWasEnabled) != 0 ? kEnabled : 0);
    return jump(mepc_);
  }
  if (word == kWfi) {
    devices_.sleep(mie_);
  } else {
    require_legal(field(word, 12, 2) != 0, word);
    x[field(word, 7, 5)] = exchange_csr(word);
  }
  return pc + 4;
}

uint32_t Hart::exchange_csr(uint32_t word) {
  constexpr uint32_t kRv32im = 1U << 30 | 1U << ('I' - 'A') | 1U << ('M' - 'A');
  constexpr uint32_t kInterrupts = 1U << 3 | 1U << 7 | 1U << 11;
  const unsigned number = word >> 20;
  const unsigned source = field(word, 15, 5);
  const unsigned operation = field(word, 12, 2);  // Write, set or clear, from 1.
  const uint32_t operand = field(word, 14, 1) != 0 ? source : x[source];
  const bool is_read_only = number >= 0xc00;
  require_legal(!is_read_only || (operation != 1 && source == 0), word);

  const auto exchange = [&](uint32_t& csr, uint32_t writable = ~0U) {
    const uint32_t old = csr;
    csr = (operation == 1 ? operand : operation == 2 ? old | operand : old & ~operand) & writable;
    return old;
  };
  const unsigned half = (number & 0x80U) != 0 ? 32 : 0;
  switch (number) {
    case 0x300:
      return exchange(mstatus_, kEnabled | kWasEnabled) | kWasInMachineMode;
    case 0x301:
      return kRv32im;
    case 0x304:
      return exchange(mie_, kInterrupts);
    case 0x305:
      return exchange(mtvec_, ~2U);
    case 0x340:
      return exchange(mscratch_);
    case 0x341:
      return exchange(mepc_, ~3U);
    case 0x342:
      return exchange(mcause_);
    case 0x343:
      return exchange(mtval_);
    case 0x344:
      return devices_.interrupts();
    case 0xb00:  // mcycle and minstret, their high halves, and their aliases. Writes are ignored.
    case 0xb80:
    case 0xc00:
    case 0xc80:
      return static_cast<uint32_t>(cycles >> half);
    case 0xb02:
    case 0xb82:
    case 0xc02:
    case 0xc82:
      return static_cast<uint32_t>(instructions >> half);
    default:
      require_legal(number >= 0xf11 && number <= 0xf14, word);  // The identities, which may be 0.
      return 0;
  }
}

}  // namespace heddle::model
