// The device's end of one ring of commands.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "firmware/interface/commands.h"
#include "tlm/frontend/ports.h"

namespace heddle::model {

struct Command {
  firmware::CommandHeader header;
  std::variant<firmware::LaunchCommand, firmware::CopyCommand, firmware::FillCommand, firmware::WaitCommand,
               firmware::TimestampCommand, firmware::PauseCommand>
      body;
  std::vector<std::byte> parameters;  ///< Of a launch.
};

class CommandQueue {
 public:
  CommandQueue(DmaPort& dma, uint64_t state_address, uint64_t ring_bytes)
      : dma_(dma), state_address_(state_address), ring_bytes_(ring_bytes) {}

  /// Looks at the tail again, after a doorbell.
  void read_tail();
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] uint64_t completed() const { return completed_; }

  /// The oldest command that has not completed, fetched on first use. Throws CommandError if it is malformed.
  [[nodiscard]] const Command& front();
  /// The front command is with an engine, or is a pause that the host has been told of.
  [[nodiscard]] bool busy() const { return busy_; }
  [[nodiscard]] bool paused() const { return busy_ && front_ && front_->header.opcode == firmware::Opcode::kPause; }
  void begin() { busy_ = true; }
  void pause();
  void complete();

 private:
  void read_ring(uint64_t position, void* data, uint64_t bytes);
  template <class Body>
  void read_body(Command& command);
  [[nodiscard]] Command fetch();

  DmaPort& dma_;
  uint64_t state_address_;
  uint64_t ring_bytes_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  uint64_t completed_ = 0;
  std::optional<Command> front_;
  bool busy_ = false;
};

}  // namespace heddle::model
