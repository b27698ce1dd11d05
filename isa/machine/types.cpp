#include "isa/machine/types.h"

#include <array>

#include "isa/machine/formats.h"

namespace heddle::isa {
namespace {

struct TypeFacts {
  std::string_view name;
  unsigned bits;
};

// clang-format off
constexpr std::array<TypeFacts, kTypeCount> kTypeFacts{{
    {"", 0}, {"pred", 1},
    {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u2", 2}, {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"u16x2", 32},
    {"s2", 2}, {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64}, {"s16x2", 32},
    {"f16", 16}, {"f16x2", 32}, {"bf16", 16}, {"bf16x2", 32}, {"tf32", 32}, {"f32", 32}, {"f64", 64},
    {"e4m3x2", 16}, {"e5m2x2", 16},
}};
// clang-format on

}  // namespace

unsigned bits_of(Type type) { return kTypeFacts[static_cast<size_t>(type)].bits; }
std::string_view name_of(Type type) { return kTypeFacts[static_cast<size_t>(type)].name; }
std::string_view name_of(Opcode opcode) { return spec_of(opcode).mnemonic; }

std::optional<Type> type_named(std::string_view name) {
  for (size_t index = 1; index < kTypeCount; ++index) {
    if (kTypeFacts[index].name == name) return static_cast<Type>(index);
  }
  return std::nullopt;
}

}  // namespace heddle::isa
