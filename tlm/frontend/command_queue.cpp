#include "tlm/frontend/command_queue.h"

#include <algorithm>
#include <array>

namespace heddle::model {

using firmware::QueueState;

void CommandQueue::read_tail() {
  dma_.read(state_address_ + offsetof(QueueState, tail), &tail_, sizeof tail_);
  if (tail_ - head_ > ring_bytes_) throw CommandError("a queue's tail is more than a ring ahead of its head");
}

const Command& CommandQueue::front() {
  if (!front_) front_ = fetch();
  return *front_;
}

void CommandQueue::pause() {
  busy_ = true;
  const uint64_t count = completed_ + 1;
  dma_.write(state_address_ + offsetof(QueueState, paused), &count, sizeof count);
}

void CommandQueue::complete() {
  head_ += front().header.bytes;
  ++completed_;
  front_.reset();
  busy_ = false;
  static_assert(offsetof(QueueState, completed) == offsetof(QueueState, head) + sizeof head_);
  const std::array progress{head_, completed_};
  dma_.write(state_address_ + offsetof(QueueState, head), progress.data(), sizeof progress);
}

void CommandQueue::read_ring(uint64_t position, void* data, uint64_t bytes) {
  if (position + bytes > tail_) throw CommandError("a command runs past its queue's tail");
  const uint64_t ring = state_address_ + sizeof(QueueState);
  const uint64_t offset = position % ring_bytes_;
  const uint64_t before_end = std::min(bytes, ring_bytes_ - offset);
  dma_.read(ring + offset, data, before_end);
  dma_.read(ring, static_cast<std::byte*>(data) + before_end, bytes - before_end);
}

template <class Body>
void CommandQueue::read_body(Command& command) {
  Body& body = command.body.emplace<Body>();
  read_ring(head_ + sizeof command.header, &body, sizeof body);
  const uint64_t fixed_bytes = sizeof command.header + sizeof body;
  uint64_t parameter_bytes = 0;
  if constexpr (std::is_same_v<Body, firmware::LaunchCommand>) parameter_bytes = body.parameter_bytes;
  if (command.header.bytes != fixed_bytes + parameter_bytes || command.header.bytes > ring_bytes_) {
    throw CommandError("a command's size does not suit its opcode");
  }
  command.parameters.resize(parameter_bytes);
  read_ring(head_ + fixed_bytes, command.parameters.data(), parameter_bytes);
}

Command CommandQueue::fetch() {
  using firmware::Opcode;
  Command command;
  read_ring(head_, &command.header, sizeof command.header);
  switch (command.header.opcode) {
    case Opcode::kLaunch:
      read_body<firmware::LaunchCommand>(command);
      return command;
    case Opcode::kCopy:
      read_body<firmware::CopyCommand>(command);
      return command;
    case Opcode::kFill:
      read_body<firmware::FillCommand>(command);
      return command;
    case Opcode::kWait:
      read_body<firmware::WaitCommand>(command);
      return command;
    case Opcode::kTimestamp:
      read_body<firmware::TimestampCommand>(command);
      return command;
    case Opcode::kPause:
      read_body<firmware::PauseCommand>(command);
      return command;
  }
  throw CommandError("unknown command opcode " + std::to_string(static_cast<uint32_t>(command.header.opcode)));
}

}  // namespace heddle::model
