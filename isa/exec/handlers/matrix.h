// How 8x8 matrices of 16-bit elements lie in registers: lane 4r + c holds elements 2c and 2c + 1 of row r.
#pragma once

#include "isa/exec/handlers/decode.h"

namespace heddle::isa {

/// `memory_rows` holds the 16 bytes that each lane addresses: lanes 8m to 8m + 7 have the rows of matrix m.
void distribute_matrices(const std::array<Row, 4>& memory_rows, unsigned matrices, bool transposed, Row* fragments);
/// The reverse.
void collect_matrices(const Row* fragments, unsigned matrices, bool transposed, std::array<Row, 4>& memory_rows);

/// For mma.m8n8k4 on halves.
[[nodiscard]] Handler decode_quad_pairs(const Decoder& decoder);

}  // namespace heddle::isa
