#include "isa/exec/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace heddle::isa {
namespace {

size_t local_bytes_per_warp(const Grid& grid) { return (size_t{grid.local_bytes()} + 3) / 4 * sizeof(Row); }

}  // namespace

void Block::start(Grid& grid, uint64_t index, const BlockSite& site) {
  grid_ = &grid;
  site_ = site;
  const Dim3& extent = grid.shape().grid;
  const uint64_t line = index / extent.x;
  position_ = {static_cast<uint32_t>(index % extent.x), static_cast<uint32_t>(line % extent.y),
               static_cast<uint32_t>(line / extent.y)};
  const Dim3& cluster = grid.shape().cluster;
  rank_ = (position_[2] % cluster.z * cluster.y + position_[1] % cluster.y) * cluster.x + position_[0] % cluster.x;

  const size_t warps = grid.warps_per_block();
  const size_t register_bytes = grid.executable().rows_per_warp() * sizeof(Row);
  const size_t local_bytes = local_bytes_per_warp(grid);
  const size_t storage_bytes = warps * register_bytes + grid.shared_bytes();
  if (warps_.size() < warps) warps_.resize(warps);
  if (storage_bytes_ < storage_bytes) {
    storage_ = grid.device().block_storage.allocate(storage_bytes);
    storage_bytes_ = storage_bytes;
  }
  if (local_.size() < warps * local_bytes) local_ = ZeroedBuffer(warps * local_bytes);

  shared_ = storage_.get() + warps * register_bytes;
  for (unsigned warp = 0; warp < warps; ++warp) {
    warps_[warp].start(grid, *this, warp,
                       {storage_.get() + warp * register_bytes, shared_, local_.data() + warp * local_bytes});
  }
}

void Block::wipe() {
  const size_t warps = grid_->warps_per_block();
  std::fill(storage_.get(), shared_ + grid_->shared_bytes(), std::byte{0});
  std::fill_n(local_.data(), warps * local_bytes_per_warp(*grid_), std::byte{0});
  for (size_t warp = 0; warp < warps; ++warp) {
    for (unsigned predicate = kTruePredicate + 1; predicate < kMaxPredicates; ++predicate)
      warps_[warp].predicate(predicate) = 0;
  }
}

void Block::deliver(const BulkCopy& copy) const {
  for (uint32_t rest = copy.ranks; rest != 0; rest &= rest - 1) peer(std::countr_zero(rest)).receive(copy);
}

std::string Block::name() const {
  return fmt::format("kernel {}, block ({},{},{})", display_name(grid_->program().name), position_[0], position_[1],
                     position_[2]);
}

std::string Block::describe() const {
  std::string text = name();
  for (unsigned warp = 0; warp < grid_->warps_per_block(); ++warp) {
    if (warps_[warp].state() != WarpState::kExited) text += "\n  " + warps_[warp].describe();
  }
  return text;
}

}  // namespace heddle::isa
