// mma and movmatrix.
#include "isa/exec/handlers/matrix.h"

#include <algorithm>
#include <cmath>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

constexpr unsigned kSide = 8;  ///< Rows of a fragment, and columns of B, C and D.
constexpr unsigned kLanesPerRow = kWarpSize / kSide;

Row transposed_fragment(const Row& fragment) {
  Row result;
  HEDDLE_ALL_LANES(lane) {
    const unsigned row = lane / kLanesPerRow;
    const unsigned above = lane % kLanesPerRow * 2 * kLanesPerRow + row / 2;
    const unsigned shift = row % 2 * 16;
    result[lane] = (fragment[above] >> shift & 0xffffU) | fragment[above + kLanesPerRow] >> shift << 16;
  }
  return result;
}

void move_matrix(Warp& warp, const Op& op, LaneMask lanes) {
  lanes = warp.converge(op, lanes);
  write_row(*warp.destination(op), transposed_fragment(*warp.source(op, 0)), lanes);
}

// Each of these reads element `index` of a register of A or B.
struct F16Factors {
  using Sum = float;
  static constexpr unsigned kPerWord = 2;
  static float element(uint32_t word, unsigned index, Type /*type*/) { return f16_to_float(word >> 16 * index); }
};
struct Bf16Factors {
  using Sum = float;
  static constexpr unsigned kPerWord = 2;
  static float element(uint32_t word, unsigned index, Type /*type*/) { return bf16_to_float(word >> 16 * index); }
};
struct Tf32Factors {
  using Sum = float;
  static constexpr unsigned kPerWord = 1;
  static float element(uint32_t word, unsigned /*index*/, Type /*type*/) {
    return std::bit_cast<float>(word & 0xffff'e000);
  }
};
template <unsigned kBits>
struct IntegerFactors {
  using Sum = int32_t;
  static constexpr unsigned kPerWord = 32 / kBits;
  static int32_t element(uint32_t word, unsigned index, Type type) {
    const int32_t sign = is_signed(type) ? 1 << (kBits - 1) : 0;
    return (static_cast<int32_t>(word >> kBits * index & ((1U << kBits) - 1)) ^ sign) - sign;
  }
};

/// Eight rows of D, which are also two elements of each lane in turn.
template <class Sum>
using Tile = std::array<std::array<Sum, kSide>, kSide>;

/// Adds the product of one register of A and one of B, which cover the same stretch of k.
template <class Factors, class Sum = typename Factors::Sum>
[[gnu::always_inline]] inline void add_product(const Row& a, Type a_type, const Row& b_by_column, Type b_type,
                                               Tile<Sum>& sums) {
  for (unsigned index = 0; index < Factors::kPerWord; ++index) {
    alignas(32) std::array<Sum, kWarpSize> left;
    alignas(32) std::array<Sum, kWarpSize> right;
    HEDDLE_ALL_LANES(lane) left[lane] = Factors::element(a[lane], index, a_type);
    HEDDLE_ALL_LANES(lane) right[lane] = Factors::element(b_by_column[lane], index, b_type);
    for (unsigned row = 0; row < kSide; ++row) {
      const Sum* const factors = &left[row * kLanesPerRow];
      for (unsigned column = 0; column < kSide; ++column) {
        sums[row][column] += (factors[0] * right[column] + factors[1] * right[kSide + column]) +
                             (factors[2] * right[2 * kSide + column] + factors[3] * right[3 * kSide + column]);
      }
    }
  }
}

/// Adds C's element to the sum of products, and gives D's.
uint32_t finish_element(float products, float addend) {
  const float sum = products + addend;
  return __builtin_isnan(sum) ? kF32Nan : std::bit_cast<uint32_t>(sum);
}

[[gnu::always_inline]] inline void finish_tile(const Instruction& instruction, const Tile<float>& tile, const Row* c,
                                               Row* d) {
  const auto* const sums = reinterpret_cast<const float*>(tile.data());
  if (is_half(instruction.type)) {
    HEDDLE_ALL_LANES(lane) {
      d[0][lane] = float_to_f16(sums[2 * lane] + f16_to_float(c[0][lane])) |
                   float_to_f16(sums[2 * lane + 1] + f16_to_float(c[0][lane] >> 16)) << 16;
    }
    return;
  }
  HEDDLE_ALL_LANES(lane) {
    d[0][lane] = finish_element(sums[2 * lane], std::bit_cast<float>(c[0][lane]));
    d[1][lane] = finish_element(sums[2 * lane + 1], std::bit_cast<float>(c[1][lane]));
  }
}

void finish_tile(const Instruction& instruction, const Tile<int32_t>& tile, const Row* c, Row* d) {
  for (unsigned element = 0; element < 2 * kWarpSize; ++element) {
    int64_t sum = int64_t{tile[element / kSide][element % kSide]} + static_cast<int32_t>(c[element % 2][element / 2]);
    if (instruction.has(kSatFinite)) sum = std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX);
    d[element % 2][element / 2] = static_cast<uint32_t>(sum);
  }
}

/// Register r of A has the rows of tile r % tiles, and the stretch of k that register r / tiles of B has.
template <class Factors>
void multiply_matrices(Warp& warp, const Op& op, LaneMask lanes) {
  lanes = warp.converge(op, lanes);
  const Instruction& instruction = *op.instruction;
  const unsigned stretches = instruction.src[1].words;
  const unsigned tiles = instruction.src[0].words / stretches;
  alignas(32) std::array<Tile<typename Factors::Sum>, 2> sums{};
  for (unsigned stretch = 0; stretch < stretches; ++stretch) {
    const Row& b = warp.source(op, 1)[stretch];
    Row b_by_column;
    for (unsigned column = 0; column < kSide; ++column) {
      for (unsigned k = 0; k < kLanesPerRow; ++k) b_by_column[k * kSide + column] = b[column * kLanesPerRow + k];
    }
    for (unsigned tile = 0; tile < tiles; ++tile) {
      add_product<Factors>(warp.source(op, 0)[stretch * tiles + tile], instruction.source_type, b_by_column,
                           instruction.second_source_type, sums[tile]);
    }
  }
  std::array<Row, 4> result;
  const size_t words_per_tile = op.words / tiles;
  for (unsigned tile = 0; tile < tiles; ++tile) {
    finish_tile(instruction, sums[tile], warp.source(op, 2) + tile * words_per_tile, &result[tile * words_per_tile]);
  }
  for (unsigned word = 0; word < op.words; ++word) write_row(warp.destination(op)[word], result[word], lanes);
}

/// The same layout with two registers an element, summed by fused multiply-adds in order of k.
void multiply_doubles(Warp& warp, const Op& op, LaneMask lanes) {
  lanes = warp.converge(op, lanes);
  const HostRounding rounding(op.instruction->rounding);
  const unsigned elements = op.words / 2U;
  const auto read = [&](unsigned source, size_t element, unsigned lane) {
    return std::bit_cast<double>(read_lane(warp.source(op, source) + 2 * element, 2, lane));
  };
  std::array<Row, 8> result;
  for (size_t element = 0; element < elements; ++element) {
    HEDDLE_ALL_LANES(lane) {
      const unsigned column = lane % kLanesPerRow * 2 + element % 2;
      double sum = read(2, element, lane);
      for (unsigned k = 0; k < op.instruction->src[1].words / 2 * kLanesPerRow; ++k) {
        const double left = read(0, k / kLanesPerRow * (elements / 2) + element / 2,
                                 lane / kLanesPerRow * kLanesPerRow + k % kLanesPerRow);
        sum = std::fma(left, read(1, k / kLanesPerRow, column * kLanesPerRow + k % kLanesPerRow), sum);
      }
      result[2 * element][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(sum));
      result[2 * element + 1][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(sum) >> 32);
    }
  }
  for (unsigned word = 0; word < op.words; ++word) write_row(warp.destination(op)[word], result[word], lanes);
}

bool operands_fit_shape(const Instruction& instruction) {
  constexpr std::array<unsigned, 6> kDepths{4, 16, 4, 8, 16, 32};  // By MmaShape.
  if (instruction.mode >= kDepths.size()) return false;
  const unsigned rows = instruction.mode_as<MmaShape>() <= MmaShape::kM8N8K16 ? kSide : 2 * kSide;
  const auto has = [](const Operand& operand, unsigned elements, Type type) {
    return operand.words * 32U * kWarpSize == elements * element_bits(type);
  };
  return has(instruction.src[0], rows * kDepths[instruction.mode], instruction.source_type) &&
         has(instruction.src[1], kSide * kDepths[instruction.mode], instruction.source_type) &&
         has(instruction.src[2], rows * kSide, instruction.type) &&
         has(instruction.dst[0], rows * kSide, instruction.type);
}

}  // namespace

void distribute_matrices(const std::array<Row, 4>& memory_rows, unsigned matrices, bool transposed, Row* fragments) {
  for (unsigned matrix = 0; matrix < matrices; ++matrix) {
    HEDDLE_ALL_LANES(lane)
    fragments[matrix][lane] = memory_rows[lane % kLanesPerRow][matrix * kSide + lane / kLanesPerRow];
    if (transposed) fragments[matrix] = transposed_fragment(fragments[matrix]);
  }
}

void collect_matrices(const Row* fragments, unsigned matrices, bool transposed, std::array<Row, 4>& memory_rows) {
  for (unsigned matrix = 0; matrix < matrices; ++matrix) {
    const Row fragment = transposed ? transposed_fragment(fragments[matrix]) : fragments[matrix];
    HEDDLE_ALL_LANES(lane) memory_rows[lane % kLanesPerRow][matrix * kSide + lane / kLanesPerRow] = fragment[lane];
  }
}

Handler decode_matrix(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.opcode == Opcode::kMoveMatrix) return move_matrix;
  if (instruction.opcode != Opcode::kMma || !operands_fit_shape(instruction)) return nullptr;
  const Type factors = instruction.source_type;
  if (instruction.type == Type::kF64) return factors == Type::kF64 ? multiply_doubles : nullptr;
  if (instruction.type == Type::kS32) {
    if (!is_integer(factors)) return nullptr;
    if (element_bits(factors) == 4) return multiply_matrices<IntegerFactors<4>>;
    return element_bits(factors) == 8 ? decoder.vectorised<multiply_matrices<IntegerFactors<8>>>() : nullptr;
  }
  if (instruction.type != Type::kF32 && !is_half(instruction.type)) return nullptr;
  switch (factors) {
    case Type::kF16:
      return decoder.vectorised<multiply_matrices<F16Factors>>();
    case Type::kBf16:
      return decoder.vectorised<multiply_matrices<Bf16Factors>>();
    case Type::kTf32:
      return decoder.vectorised<multiply_matrices<Tf32Factors>>();
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
