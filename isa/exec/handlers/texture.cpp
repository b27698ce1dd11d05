// tex: addressing modes, formats and filtering.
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

/// The fetches of one instruction, a lane at a time.
class Sampler {
 public:
  /// Moves on to a lane's texture and coordinates.
  void aim(Warp& warp, const Op& op, unsigned lane) {
    const uint64_t object = read_lane(warp.source(op, 0), op.instruction->src[0].words, lane);
    if (data_ == nullptr || object != object_) find_texels(warp, op, lane, object);
    position_ = {};
    weights_ = {};
    const auto geometry = op.instruction->mode_as<TextureGeometry>();
    auto next_coordinate = [&, taken = 0U, first_words = op.instruction->src[1].words]() mutable {
      const bool in_second = op.instruction->has(kPacked) && taken >= first_words;
      return (in_second ? warp.source(op, 2) - first_words : warp.source(op, 1))[taken++][lane];
    };
    if (geometry >= TextureGeometry::kLayered1d) {
      position_[2] = std::min(next_coordinate(), texture_.extent[2] - 1);
      dimensions_ = geometry == TextureGeometry::kLayered1d ? 1 : 2;
    } else {
      dimensions_ = op.instruction->mode + 1U;
    }
    by_index_ = is_integer(op.instruction->source_type);
    filtered_ = texture_.linear_filter && !by_index_ && gives_floats();
    for (unsigned axis = 0; axis < dimensions_; ++axis) place(axis, next_coordinate());
    // A line of texels is filtered as a plane at y = 0, so half of the result may come from the border.
    if (filtered_ && dimensions_ == 1) place(dimensions_++, 0);
  }

  [[nodiscard]] uint64_t first_address() const { return first_word_from(texture_.address); }
  [[nodiscard]] uint64_t first_physical_address() const { return first_word_from(physical_); }

  [[nodiscard]] Texel sample() const {
    if (!filtered_) return read(position_);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << dimensions_; ++corner) {
      // The weights of the corners have eight fractional bits too, and still add up to one.
      Position position = position_;
      int64_t weight = kWeightOne;
      for (const unsigned axis : {2, 0, 1}) {
        // Along y, ties go opposite ways at the two values of x, which keeps each row's total as well.
        const int64_t half = kWeightOne / 2 - (axis == 1 && !has_lane(corner, 0) ? 1 : 0);
        const int64_t far_share = (weight * weights_[axis] + half) / kWeightOne;
        weight = has_lane(corner, axis) ? far_share : weight - far_share;
        position[axis] += has_lane(corner, axis) ? 1 : 0;
      }
      if (weight == 0) continue;
      const Texel texel = read(position);
      for (unsigned channel = 0; channel < sums.size(); ++channel) {
        sums[channel] += static_cast<double>(weight) * std::bit_cast<float>(texel[channel]) / kWeightOne;
      }
    }
    Texel result;
    std::ranges::transform(sums, result.begin(), [&](double sum) { return filtered_result(sum); });
    return result;
  }

 private:
  [[nodiscard]] uint64_t first_word_from(uint64_t base) const {
    const int64_t offset = offset_of(position_);
    return (base + (offset == kOutside ? 0 : offset)) & ~uint64_t{3};
  }
  [[nodiscard]] bool gives_floats() const { return texture_.format == Format::kFloat || texture_.normalized_read; }
  [[nodiscard]] int64_t texel_bytes() const { return int64_t{texture_.channels} * texture_.channel_bytes; }

  [[gnu::noinline]] void find_texels(Warp& warp, const Op& op, unsigned lane, uint64_t object) {
    const GlobalMemory& memory = warp.grid().device().memory;
    object_ = object;
    if (op.instruction->has(kPacked)) object = memory.complete_address(static_cast<uint32_t>(object), sizeof texture_);
    const Region* region = warp.find_region(object, sizeof texture_, warp.pc_of(op));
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
    region = warp.find_region(texture_.address, bytes, warp.pc_of(op) + 1);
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
    const bool distinct = filtered_ && (texture_.addressing[axis] != Addressing::kClamp ||
                                        resolve(axis, position_[axis]) != resolve(axis, position_[axis] + 1));
    weights_[axis] = distinct ? static_cast<int64_t>((x - std::floor(x)) * kWeightOne) : 0;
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

  /// Integers are filtered with 16 bits.
  [[nodiscard]] uint32_t filtered_result(double sum) const {
    if (texture_.format != Format::kFloat) {
      constexpr double kSlack = 0x1p-9 + 0x1p-10;  // Covers what making floats of the texels took from a tie.
      const double largest = texture_.format == Format::kSigned ? INT16_MAX : UINT16_MAX;
      sum = std::floor(sum * largest + 0.5 + kSlack) / largest;
    }
    return std::bit_cast<uint32_t>(static_cast<float>(sum));
  }

  /// The border is stored in the texture's own format.
  [[nodiscard]] uint32_t border(unsigned channel) const {
    const float color = texture_.border_color[channel];
    const unsigned bits = 8U * texture_.channel_bytes;
    if (texture_.format == Format::kFloat && bits == 16) return float_to_f16(color);
    if (texture_.format == Format::kFloat || !texture_.normalized_read) return std::bit_cast<uint32_t>(color);
    const bool with_sign = texture_.format == Format::kSigned;
    const double scaled =
        std::fmin(std::fmax(color, with_sign ? -1 : 0), 1) * static_cast<double>(low_bits(with_sign ? bits - 1 : bits));
    return static_cast<uint32_t>(static_cast<int64_t>(std::ceil(scaled - 0.5)));
  }

  [[nodiscard]] Texel read(const Position& position) const {
    Texel texel{};
    const int64_t offset = offset_of(position);
    for (unsigned channel = 0; channel < texture_.channels; ++channel) {
      if (offset == kOutside) {
        texel[channel] = by_index_ && dimensions_ == 1 ? 0 : border(channel);
      } else {
        const std::byte* const cell = data_ + offset + size_t{channel} * texture_.channel_bytes;
        // The usual size gets a copy of a length that the compiler knows.
        texture_.channel_bytes == 4 ? std::memcpy(&texel[channel], cell, 4)
                                    : std::memcpy(&texel[channel], cell, texture_.channel_bytes);
      }
      texel[channel] = widen(texel[channel]);
    }
    return texel;
  }

  uint64_t object_ = 0;
  TextureDescriptor texture_;
  const std::byte* data_ = nullptr;
  uint64_t physical_ = 0;
  unsigned dimensions_ = 1;
  bool by_index_ = false;
  bool filtered_ = false;
  Position position_{};
  std::array<int64_t, 3> weights_{};  ///< Of the next texel along each axis.
};

void issue(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  start_access(access, op.bytes);
  access.global = lanes;
  Sampler sampler;
  for (const unsigned lane : EachLane(lanes)) {
    sampler.aim(warp, op, lane);
    access.physical[lane] = sampler.first_physical_address();
  }
}

void fetch(Warp& warp, const Op& op, LaneMask lanes) {
  Sampler sampler;
  for (const unsigned lane : EachLane(lanes)) {
    sampler.aim(warp, op, lane);
    const Texel texel = sampler.sample();
    const Instruction& instruction = *op.instruction;
    unsigned word = 0;
    for (const unsigned channel :
         EachLane(instruction.has(kPacked) ? instruction.offset & 0xfU : (1U << op.words) - 1)) {
      const unsigned row = word < op.words ? word : instruction.dst[1].index - op.destination + word - op.words;
      if (word++ < op.words + instruction.dst[1].words)
        warp.destination(op)[static_cast<int>(row)][lane] = texel[channel];
    }
  }
}

void perform(Warp& warp, const Op& op, const MemoryAccess& access) { op.execute(warp, op, access.global); }

}  // namespace

uint64_t first_texel_address(Warp& warp, const Op& op, unsigned lane) {
  Sampler sampler;
  sampler.aim(warp, op, lane);
  return sampler.first_address();
}

Handler decode_texture(const Decoder& decoder) {
  Op& op = decoder.op;
  const Instruction& instruction = decoder.instruction;
  if (instruction.opcode != Opcode::kTexture || op.words > 4) return nullptr;
  if (instruction.mode_as<TextureGeometry>() > TextureGeometry::kLayered2d) return nullptr;
  op.bytes = 4;
  op.issue = decoder.vectorised<issue>();
  op.perform = perform;
  return decoder.vectorised<fetch>();
}

}  // namespace heddle::isa
