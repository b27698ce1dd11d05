// Volta's mma.m8n8k4 on halves: four separate products, each held by lanes 4q to 4q + 3 and the four 16 above them.
// An instruction is one of four steps, and makes two of each lane's eight elements of D. Its `offset` is 4 * step, plus
// 1 if A is column-major, plus 2 if B is row-major. It reads the same two elements of a C of floats, or all of one of
// halves.
#include <cmath>

#include "isa/exec/handlers/formats.h"
#include "isa/exec/handlers/matrix.h"

namespace heddle::isa {
namespace {

constexpr unsigned kDepth = 4;
constexpr unsigned kUpperQuad = 16;

float half_at(const Row* fragment, unsigned element, unsigned lane) {
  return f16_to_float(fragment[element / 2][lane] >> element % 2 * 16);
}

/// The lane that stands for row or column `index`, among those that share a product with `lane`.
unsigned holder(unsigned lane, unsigned index) { return (lane & 12U) + index % 4 + index / 4 * kUpperQuad; }

/// `outer` is a row of A or a column of B. A lane holds either all of one, or one k of four of them.
float factor(const Row* fragment, bool along_k, unsigned lane, unsigned outer, unsigned k) {
  return along_k ? half_at(fragment, k, holder(lane, outer))
                 : half_at(fragment, outer % 4, holder(lane, outer / 4 * 4 + k));
}

void multiply(Warp& warp, const Op& op, LaneMask lanes) {
  lanes = warp.converge(op, lanes);
  const Instruction& instruction = *op.instruction;
  const bool gives_halves = is_half(instruction.type);
  const bool adds_halves = instruction.src[2].words == 4;
  const Row* const c = warp.source(op, 2);
  std::array<Row, 2> d{};
  HEDDLE_ALL_LANES(lane) {
    for (unsigned index = 0; index < 2; ++index) {
      const unsigned element = (instruction.offset & 12U) / 2 + index;
      const unsigned row = lane / kUpperQuad * 4 + (gives_halves ? lane % 4 : (lane & 1U) + (element & 2U));
      const unsigned column = gives_halves ? element : (lane & 2U) + (element & 5U);
      float sum = 0;
      for (unsigned k = 0; k < kDepth; ++k) {
        sum = std::fma(factor(warp.source(op, 0), (instruction.offset & 1) == 0, lane, row, k),
                       factor(warp.source(op, 1), (instruction.offset & 2) == 0, lane, column, k), sum);
      }
      sum += adds_halves ? half_at(c, column, holder(lane, row)) : std::bit_cast<float>(c[index][lane]);
      if (gives_halves) {
        d[0][lane] |= float_to_f16(sum) << index * 16;
      } else {
        d[index][lane] = std::isnan(sum) ? kF32Nan : std::bit_cast<uint32_t>(sum);
      }
    }
  }
  for (unsigned word = 0; word < op.words; ++word) write_row(warp.destination(op)[word], d[word], lanes);
}

}  // namespace

Handler decode_quad_pairs(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool gives_halves = is_half(instruction.type);
  const bool fits = instruction.src[0].words == kDepth / 2 && instruction.src[1].words == kDepth / 2 &&
                    (instruction.src[2].words == 4 || (instruction.src[2].words == 2 && !gives_halves)) &&
                    decoder.op.words == (gives_halves ? 1 : 2);
  return fits ? multiply : nullptr;
}

}  // namespace heddle::isa
