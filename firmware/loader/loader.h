// The kernel loader: the only way into the device. It has MMIO, memory that the device can reach, and an interrupt.
#pragma once

#include "firmware/interface/launch_check.h"
#include "firmware/loader/memory_manager.h"

namespace heddle::firmware {

/// A ring of commands, run in order. Its commands count from 1: the nth is done once completed() reaches n.
class Queue {
 public:
  [[nodiscard]] uint32_t number() const { return number_; }
  [[nodiscard]] uint64_t submitted() const { return submitted_; }
  [[nodiscard]] uint64_t completed() const { return state_->completed; }
  [[nodiscard]] bool idle() const { return completed() == submitted_; }
  /// It stands at a pause command, and has not been resumed.
  [[nodiscard]] bool paused() const { return state_->paused > resumed_; }

 private:
  friend class Loader;
  friend struct QueueAccess;
  volatile QueueState* state_ = nullptr;
  uint8_t* ring_ = nullptr;
  uint32_t number_ = 0;
  uint64_t submitted_ = 0;
  uint64_t resumed_ = 0;
};

/// For the two ends of a Call.
struct QueueAccess {
  [[nodiscard]] static const volatile QueueState* state(const Queue& queue) { return queue.state_; }
  static void mirror(Queue& queue, QueueState* state, uint32_t number) {
    queue = {};
    queue.state_ = state;
    queue.number_ = number;
  }
  static void note_submission(Queue& queue) { ++queue.submitted_; }
  static void note_resumption(Queue& queue) { queue.resumed_ = queue.state_->paused; }
};

struct RunningKernel {
  uint32_t handle = 0;  ///< 0 if none runs.
  uint32_t blocks = 0;
  uint32_t finished_blocks = 0;
};

/// Calls must not overlap. No call waits without a bound, and those that submit do not wait at all. The
/// virtual ones are those that can be passed to a loader on the GPU's own core.
class Loader {
 public:
  /// Holds about 1,500 launches with a few arguments each, or 7 with the most there can be.
  static constexpr uint32_t kRingBytes = 1U << 18;
  /// How long the device may take over a control block.
  static constexpr uint32_t kControlCycles = 1U << 24;

  Loader(Platform& platform, Console& console) : platform_(platform), memory_(platform), console_(console) {}
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  virtual ~Loader();

  /// Identifies the device, reads its capabilities and enables its interrupts.
  virtual Status start();
  /// Drops every allocation, kernel and queue, and any fault. The device must be idle or faulted.
  virtual Status reset();
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  virtual Status allocate(uint64_t bytes, uint64_t& address);
  /// Lets kernels reach host memory, with its bus address as their address.
  virtual Status map(uint64_t bus_address, uint64_t bytes, MemoryKind kind);
  /// Undoes either of the above. Nothing that is queued may still need the memory.
  virtual Status release(uint64_t address);
  /// Fills memory that nothing uses yet, at once.
  virtual Status write(uint64_t address, const void* data, size_t bytes);
  [[nodiscard]] const MemoryManager& memory() const { return memory_; }

  virtual Status load(const void* image, size_t bytes, Kernel& kernel);

  /// Memory that the device can reach, for data on its way; null if the platform has not that much. It lasts until the
  /// next call of this, write() or load().
  [[nodiscard]] void* bounce_buffer(size_t bytes);

  virtual Status open(Queue& queue);
  /// Frees the ring of an idle queue, or of any after a fault. No command of another queue may still wait for it.
  virtual void close(Queue& queue);
  /// `parameters` has as many bytes as the kernel's image says. kRefused fills in `refusal`.
  virtual Status launch(Queue& queue, const Kernel& kernel, LaunchCommand command, const void* parameters,
                        Refusal& refusal);
  virtual Status copy(Queue& queue, const CopyCommand& command);
  virtual Status fill(Queue& queue, const FillCommand& command);
  /// Holds the rest of `queue` until `other` has completed `count` commands, which must have been submitted.
  virtual Status follow(Queue& queue, const Queue& other, uint64_t count);
  /// The device must be able to reach `cycle`.
  Status timestamp(Queue& queue, uint64_t& cycle) { return timestamp_at(queue, platform_.bus_address(&cycle)); }
  virtual Status timestamp_at(Queue& queue, uint64_t bus_address);
  virtual Status pause(Queue& queue);
  virtual void resume(Queue& queue);

  /// Waits for one interrupt and handles it. kTimeout if there was none within `cycles`.
  virtual Status service(uint32_t cycles);
  /// Waits, for `cycles` at most, until the queue has completed `count` commands.
  Status wait(const Queue& queue, uint64_t count, uint64_t cycles);

  [[nodiscard]] FaultCode fault() const { return fault_; }
  [[nodiscard]] uint64_t cycle();
  void set_cycle_limit(uint64_t cycle);
  /// Detailed launches record what this SM issues from `first_cycle` until just before `end_cycle`.
  void set_trace(uint32_t sm, uint64_t first_cycle, uint64_t end_cycle);
  [[nodiscard]] RunningKernel running_kernel();

 protected:
  Platform& platform_;
  MemoryManager memory_;
  Capabilities capabilities_;
  FaultCode fault_ = FaultCode::kNone;

 private:
  /// Not on the stack, which the device may not reach, or may still write to after a timeout.
  struct Mailbox {
    ControlBlock control;
    Array<char, 1024> text;
  };

  template <class Command>
  Status submit(Queue& queue, const Command& command, const void* extra = nullptr, uint32_t extra_bytes = 0) {
    return submit(queue, Command::kOpcode, &command, sizeof command, extra, extra_bytes);
  }
  Status submit(Queue& queue, Opcode opcode, const void* body, uint32_t body_bytes, const void* extra,
                uint32_t extra_bytes);
  Status control(ControlBlock& block, Status if_rejected);
  /// The same for a block that has the device read `data`.
  Status control(ControlBlock& block, const void* data, Status if_rejected);
  Status map_allocation(const Allocation& allocation);
  [[nodiscard]] bool holds(const Surface& surface, const Box& box) const;
  uint32_t acknowledge_interrupts();
  Status read_text();

  Console& console_;
  bool text_waiting_ = false;
  uint64_t tickets_ = 0;
  uint64_t launches_ = 0;
  Mailbox* mailbox_ = nullptr;
  void* bounce_ = nullptr;
  size_t bounce_bytes_ = 0;
};

}  // namespace heddle::firmware
