#include "isa/exec/handlers/texture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isa/exec/handlers/addresses.h"
#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

using Addressing = TextureDescriptor::Addressing;
using Format = TextureDescriptor::Format;
using Texel = std::array<uint32_t, 4>;
using Position = std::array<int64_t, 3>;

constexpr int64_t kOutside = -1;
/// The filter's weights have eight fractional bits.
constexpr int64_t kWeightOne = 256;

/// One lane's fetch.
class Sampler {
 public:
  Sampler(Warp& warp, const Op& op, unsigned lane) {
    find_texels(warp, op, lane);
    const auto geometry = op.instruction->mode_as<TextureGeometry>();
    const Row* coordinates = warp.source(op, 1);
    if (geometry >= TextureGeometry::kLayered1d) {
      position_[2] = std::min((*coordinates++)[lane], texture_.extent[2] - 1);
      dimensions_ = geometry == TextureGeometry::kLayered1d ? 1 : 2;
    } else {
      dimensions_ = op.instruction->mode + 1U;
    }
    by_index_ = is_integer(op.instruction->source_type);
    filtered_ = texture_.linear_filter && !by_index_ && gives_floats();
    for (unsigned axis = 0; axis < dimensions_; ++axis) place(axis, coordinates[axis][lane]);
  }

  [[nodiscard]] uint64_t first_physical_address() const {
    const int64_t offset = offset_of(position_);
    return physical_ + (offset == kOutside ? 0 : offset);
  }

  [[nodiscard]] Texel sample() const {
    if (!filtered_) return read(position_);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << dimensions_; ++corner) {
      Position position = position_;
      double weight = 1;
      for (unsigned axis = 0; axis < dimensions_; ++axis) {
        const bool far = has_lane(corner, axis);
        position[axis] += far ? 1 : 0;
        weight *= far ? weights_[axis] : 1 - weights_[axis];
      }
      if (weight == 0) continue;
      const Texel texel = read(position);
      for (unsigned channel = 0; channel < sums.size(); ++channel)
        sums[channel] += weight * std::bit_cast<float>(texel[channel]);
    }
    Texel result;
    std::ranges::transform(sums, result.begin(),
                           [](double sum) { return std::bit_cast<uint32_t>(static_cast<float>(sum)); });
    return result;
  }

 private:
  [[nodiscard]] bool gives_floats() const { return texture_.format == Format::kFloat || texture_.normalized_read; }
  [[nodiscard]] int64_t texel_bytes() const { return int64_t{texture_.channels} * texture_.channel_bytes; }

  void find_texels(Warp& warp, const Op& op, unsigned lane) {
    GlobalMemory& memory = warp.grid().device().memory;
    const uint64_t object = read_lane(warp.source(op, 0), 2, lane);
    const Region* region = memory.find(object, sizeof texture_, warp.pc_of(op));
    if (region != nullptr) std::memcpy(&texture_, region->data + (object - region->address), sizeof texture_);
    const bool well_formed = region != nullptr && std::ranges::count(texture_.extent, 0U) == 0 &&
                             texture_.channels - 1U < 4 && std::has_single_bit(texture_.channel_bytes) &&
                             texture_.channel_bytes <= 4;
    if (!well_formed) {
      warp.fail(FaultKind::kIllegalAddress, op, lane,
                fmt::format("{:#x} is not a texture object, or it was destroyed", object));
    }
    const Uint128 rows = Uint128{texture_.extent[1]} * texture_.extent[2];
    const auto bytes = static_cast<uint64_t>(std::min<Uint128>((rows - 1) * texture_.row_pitch, INT64_MAX)) +
                       texture_.extent[0] * texel_bytes();
    region = memory.find(texture_.address, bytes, warp.pc_of(op) + 1);
    if (region == nullptr) {
      warp.fail(FaultKind::kIllegalAddress, op, lane,
                fmt::format("invalid texture of {} bytes at {:#x}: {}", bytes, texture_.address,
                            memory.explain(texture_.address, bytes)));
    }
    data_ = region->data + (texture_.address - region->address);
    physical_ = region->physical + (texture_.address - region->address);
  }

  void place(unsigned axis, uint32_t coordinate) {
    if (by_index_) {
      position_[axis] = static_cast<int32_t>(coordinate);
      return;
    }
    double x = std::bit_cast<float>(coordinate);
    if (texture_.normalized_coordinates) x *= texture_.extent[axis];
    x = std::isnan(x) ? 0 : std::clamp(x, -0x1p48, 0x1p48);
    if (filtered_) x = std::floor((x - 0.5) * kWeightOne + 0.5) / kWeightOne;
    position_[axis] = static_cast<int64_t>(std::floor(x));
    weights_[axis] = x - std::floor(x);
  }

  /// Brings an index into the texture as its addressing mode says.
  [[nodiscard]] int64_t resolve(unsigned axis, int64_t index) const {
    const int64_t extent = texture_.extent[axis];
    if (index >= 0 && index < extent) return index;
    const Addressing mode = texture_.addressing[axis];
    if (mode == Addressing::kBorder || (by_index_ && dimensions_ == 1)) return kOutside;
    if (mode == Addressing::kClamp || !texture_.normalized_coordinates)
      return std::clamp<int64_t>(index, 0, extent - 1);
    const int64_t period = mode == Addressing::kWrap ? extent : 2 * extent;
    const int64_t phase = (index % period + period) % period;
    return phase < extent ? phase : period - 1 - phase;
  }

  [[nodiscard]] int64_t offset_of(Position position) const {
    for (unsigned axis = 0; axis < dimensions_; ++axis) {
      position[axis] = resolve(axis, position[axis]);
      if (position[axis] == kOutside) return kOutside;
    }
    return (position[2] * texture_.extent[1] + position[1]) * static_cast<int64_t>(texture_.row_pitch) +
           position[0] * texel_bytes();
  }

  [[nodiscard]] uint32_t widen(uint32_t raw) const {
    const unsigned bits = 8U * texture_.channel_bytes;
    if (texture_.format == Format::kFloat) return bits == 16 ? std::bit_cast<uint32_t>(f16_to_float(raw)) : raw;
    const bool with_sign = texture_.format == Format::kSigned;
    const auto value = static_cast<int64_t>(extend(raw, bits, with_sign));
    if (!texture_.normalized_read) return static_cast<uint32_t>(value);
    const auto largest = static_cast<float>(low_bits(with_sign ? bits - 1 : bits));
    return std::bit_cast<uint32_t>(std::max(static_cast<float>(value) / largest, -1.0F));
  }

  [[nodiscard]] Texel read(const Position& position) const {
    Texel texel{};
    const int64_t offset = offset_of(position);
    for (unsigned channel = 0; channel < texture_.channels; ++channel) {
      if (offset == kOutside) {
        texel[channel] = std::bit_cast<uint32_t>(texture_.border_color[channel]);
        continue;
      }
      std::memcpy(&texel[channel], data_ + offset + size_t{channel} * texture_.channel_bytes, texture_.channel_bytes);
      texel[channel] = widen(texel[channel]);
    }
    return texel;
  }

  TextureDescriptor texture_;
  const std::byte* data_ = nullptr;
  uint64_t physical_ = 0;
  unsigned dimensions_ = 1;
  bool by_index_ = false;
  bool filtered_ = false;
  Position position_{};
  std::array<double, 3> weights_{};  ///< Of the next texel along each axis.
};

}  // namespace

void issue_texture(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  start_access(access, op.bytes);
  access.global = lanes;
  for (const unsigned lane : EachLane(lanes)) {
    access.physical[lane] = Sampler(warp, op, lane).first_physical_address() & (0 - uint64_t{op.bytes});
  }
}

void perform_texture(Warp& warp, const Op& op, const MemoryAccess& access) {
  for (const unsigned lane : EachLane(access.global)) {
    const Texel texel = Sampler(warp, op, lane).sample();
    for (unsigned word = 0; word < op.words; ++word) warp.destination(op)[word][lane] = texel[word];
  }
}

}  // namespace heddle::isa
