// Self-contained HTML pages. Their scripts are in page/.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "host/report/run_record.h"

namespace heddle::report {

/// Throws std::runtime_error if the files that pages are made of are missing.
void check_page_parts();

/// A page that runs page/`script` on `json`.
void write_page(std::ostream& out, std::string_view script, std::string_view json);

/// The report of one statistics file; or of the second, with what changed since the first.
void write_report(std::ostream& out, const std::vector<std::string>& statistics_paths);
void write_run_report(std::ostream& out, const RunRecord& run);

}  // namespace heddle::report
