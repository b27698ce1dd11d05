// Calls whose signatures differ between CUDA 12 and 13.
#pragma once

#include <cuda_runtime_api.h>

namespace heddle::runtime {

/// Checks a hint about managed memory. Pages never migrate in the model, so a valid one changes nothing.
cudaError_t take_hint(const void* pointer, size_t bytes, cudaStream_t stream);

}  // namespace heddle::runtime
