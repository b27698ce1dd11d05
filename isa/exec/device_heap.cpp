#include "isa/exec/device_heap.h"

#include <algorithm>

namespace heddle::isa {
namespace {

constexpr uint64_t kGranule = 16;

}  // namespace

void DeviceHeap::use(uint64_t address, uint64_t bytes) {
  if (range_.address == address && range_.bytes == bytes) return;
  range_ = {address, bytes};
  const uint64_t padding = std::min(bytes, (0 - address) % kGranule);
  free_.assign(1, {address + padding, bytes - padding});
  used_.clear();
  released_ = 0;
}

uint64_t DeviceHeap::allocate(uint64_t bytes) {
  if (bytes > range_.bytes) return 0;
  bytes = (std::max<uint64_t>(bytes, 1) + kGranule - 1) / kGranule * kGranule;
  const auto hole = std::ranges::find_if(free_, [&](const Extent& extent) { return extent.bytes >= bytes; });
  if (hole == free_.end()) return 0;
  const uint64_t address = hole->address;
  *hole = {address + bytes, hole->bytes - bytes};
  if (hole->bytes == 0) free_.erase(hole);

  const auto place = std::ranges::lower_bound(used_, address, {}, &Extent::address);
  if (place != used_.end() && place->bytes == 0) {
    *place = {address, bytes};
    --released_;
  } else {
    used_.insert(place, {address, bytes});
  }
  return address;
}

bool DeviceHeap::release(uint64_t address) {
  const auto used = std::ranges::lower_bound(used_, address, {}, &Extent::address);
  if (used == used_.end() || used->address != address || used->bytes == 0) return false;

  auto hole = free_.insert(std::ranges::lower_bound(free_, address, {}, &Extent::address), *used);
  const auto absorb_next = [&](auto first) {
    const auto next = first + 1;
    if (next == free_.end() || first->address + first->bytes != next->address) return;
    first->bytes += next->bytes;
    free_.erase(next);
  };
  absorb_next(hole);
  if (hole != free_.begin()) absorb_next(hole - 1);

  used->bytes = 0;
  if (++released_ > used_.size() / 2) {
    std::erase_if(used_, [](const Extent& extent) { return extent.bytes == 0; });
    released_ = 0;
  }
  return true;
}

}  // namespace heddle::isa
