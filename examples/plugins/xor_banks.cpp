// A bank map that swizzles each row of shared memory by its number, so that a column of a tile lies in all the banks.
// See docs/tutorial.md.
#include "host/plugin/plugin.h"

namespace {

struct XorBanks : heddle::model::BankMap {
  [[nodiscard]] unsigned bank_of(uint32_t row, unsigned column, unsigned banks) const override {
    return (column ^ row) % banks;
  }
};

}  // namespace

void heddle_register(const heddle::plugin::Registry& registry) { registry.add_policy<XorBanks>("xor"); }
