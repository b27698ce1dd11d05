// The accesses that feed tensor instructions: ldmatrix, stmatrix and cp.async.
#pragma once

#include "isa/exec/handlers/decode.h"

namespace heddle::isa {

// These set Op::issue and Op::perform, unless the form is unknown.
void decode_matrix_rows(const Decoder& decoder);
void decode_copy(const Decoder& decoder);

}  // namespace heddle::isa
