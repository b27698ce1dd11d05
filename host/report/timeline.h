// A run in the trace format that Perfetto opens.
#pragma once

#include <iosfwd>

#include "host/report/run_record.h"

namespace heddle::report {

/// Kernels and copies on their streams, and blocks on their SMs.
void write_timeline(std::ostream& out, const RunRecord& run);

}  // namespace heddle::report
