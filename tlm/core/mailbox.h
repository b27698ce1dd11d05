// How two processes that run at different times exchange messages without touching each other's units.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tlm/core/prefetch.h"
#include "tlm/core/socket.h"

namespace heddle::model {

/// Keeps what comes `in` during a quantum, and sends it `out` in the same order once that has ended.
template <class Payload>
class Mailbox {
 public:
  InSocket<Payload> in;
  OutSocket<Payload> out;

  explicit Mailbox(const std::string& name) : in(name.c_str()), out((name + "_out").c_str()) {
    in.template deliver_to<&Mailbox::keep>(this);
  }

  void keep(Payload& payload) { prefetch(&kept_.emplace_back(std::move(payload)) + 1, 2 * kHostLineBytes); }
  void send_all() {
    send_sealed();
    send(kept_);
  }
  void clear() {
    sealed_.clear();
    kept_.clear();
  }
  void prefetch_kept() const { prefetch(kept_.data(), kept_.size() * sizeof(Payload)); }

  /// Sets what it has aside, so that one thread can send that while another brings more. It must be sent before the
  /// next seal().
  void seal() { std::swap(sealed_, kept_); }
  void send_sealed() { send(sealed_); }
  [[nodiscard]] std::span<const Payload> sealed() const { return sealed_; }

 private:
  void send(std::vector<Payload>& payloads) {
    for (Payload& payload : payloads) out.send(payload);
    payloads.clear();
  }

  std::vector<Payload> sealed_;
  alignas(kHostLineBytes) std::vector<Payload> kept_;
};

}  // namespace heddle::model
