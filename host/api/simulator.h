// A simulated GPU, ready to use from C++ with no SystemC in sight. See docs/embedding.md.
#pragma once

#include <vector>

#include "configs/load.h"
#include "host/api/driver.h"
#include "host/driver/board.h"

namespace heddle {

using model::CopyRecord;
using model::Fidelity;
using model::KernelRecord;

namespace detail {
/// A base class, so that it is built before the Driver that uses it.
struct RecordingBoard : model::Observer {
  RecordingBoard(const Config& config, Fidelity fidelity) : board(config, fidelity, *this) {}
  void kernel_finished(uint64_t /*index*/, const KernelRecord& record) override { kernel_records.push_back(record); }
  void copy_finished(const CopyRecord& record) override { copy_records.push_back(record); }

  std::vector<KernelRecord> kernel_records;
  std::vector<CopyRecord> copy_records;
  driver::Board board;
};
}  // namespace detail

/// As in `Simulator gpu(load_config("gtx480", {"gpu.sms=4"}))`. A process may have several, but must use them from one
/// thread at a time.
class Simulator final : private detail::RecordingBoard, public Driver {
 public:
  explicit Simulator(const Config& config, Fidelity fidelity = Fidelity::kTimed)
      : RecordingBoard(config, fidelity), Driver(board) {}

  /// Driver::launch, returning the launch's cycles and counters.
  template <class... Arguments>
  KernelRecord launch(const std::string& kernel, const LaunchOptions& options, const Arguments&... arguments) {
    Driver::launch(kernel, options, arguments...);
    return kernel_records.back();
  }

  /// All that have finished, in order.
  [[nodiscard]] const std::vector<KernelRecord>& kernels() const { return kernel_records; }
  [[nodiscard]] const std::vector<CopyRecord>& copies() const { return copy_records; }
};

}  // namespace heddle
