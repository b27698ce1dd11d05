// First-in first-out queues.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "tlm/core/branchless.h"
#include "tlm/core/cycle.h"
#include "tlm/core/prefetch.h"

namespace heddle::model {

/// Assigns to an item that owns nothing, as after a move, without waiting to read it first.
template <class T>
void refill(T& spent, std::type_identity_t<T>&& value) {
  std::construct_at(&spent, std::move(value));
}

/// Its user bounds it, usually by credits. Storage grows to the most it has held, and is then reused.
template <class T>
class Ring {
 public:
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] uint32_t size() const { return tail_ - head_; }
  [[nodiscard]] T& front() { return items_[head_ & mask_]; }
  [[nodiscard]] const T& front() const { return items_[head_ & mask_]; }
  /// Counting from the front.
  [[nodiscard]] const T& operator[](uint32_t place) const { return items_[(head_ + place) & mask_]; }
  [[nodiscard]] T& back() { return items_[(tail_ - 1) & mask_]; }

  void push(T item) {
    if (size() == mask_ + 1) [[unlikely]] {
      grow();
    }
    prefetch_after(tail_);
    refill(items_[tail_++ & mask_], std::move(item));
  }
  T pop() {
    prefetch_after(head_);
    return std::move(items_[head_++ & mask_]);
  }
  void clear() {
    while (!empty()) pop();
  }

 private:
  void prefetch_after(uint32_t place) const {
    if constexpr (2 * sizeof(T) > kHostLineBytes) prefetch(&items_[(place + 3) & mask_]);
  }
  [[gnu::noinline]] void grow() {
    const uint32_t count = size();
    std::vector<T> larger(count == 0 ? 4 : size_t{2} * count);
    for (uint32_t i = 0; i < count; ++i) larger[i] = pop();
    items_ = std::move(larger);
    mask_ = static_cast<uint32_t>(items_.size() - 1);
    head_ = 0;
    tail_ = count;
  }

  std::vector<T> items_;
  uint32_t mask_ = ~uint32_t{0};
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
};

/// Items on their way, which must be pushed in the order of their arrival.
template <class T>
class DelayLine {
 public:
  void push(Cycle arrival, T item) {
    next_ = earlier(next_, arrival);
    items_.push({arrival, std::move(item)});
  }
  /// When the first item arrives, or kNever.
  [[nodiscard]] Cycle next() const { return next_; }
  [[nodiscard]] bool ready(Cycle now) const { return next_ <= now; }
  [[nodiscard]] uint32_t size() const { return items_.size(); }
  [[nodiscard]] T& front() { return items_.front().item; }
  [[nodiscard]] const T& operator[](uint32_t place) const { return items_[place].item; }
  T pop() {
    T item = std::move(items_.pop().item);
    next_ = items_.front().arrival | ones_if(items_.empty());
    return item;
  }
  void clear() {
    items_.clear();
    next_ = kNever;
  }

 private:
  struct Timed {
    Cycle arrival = 0;
    T item{};
  };
  Cycle next_ = kNever;
  Ring<Timed> items_;
};

/// A queue threaded through its items' `next` members, for when there are many queues and few items.
template <class T>
class Chain {
 public:
  Chain() = default;
  explicit Chain(T& only) { push(only); }

  [[nodiscard]] bool empty() const { return head_ == nullptr; }
  [[nodiscard]] T& front() const { return *head_; }
  void push(T& item) {
    item.next = nullptr;
    (empty() ? head_ : tail_->next) = &item;
    tail_ = &item;
  }
  void prefetch_front() const { prefetch(head_); }
  T& pop() { return *std::exchange(head_, head_->next); }

 private:
  T* head_ = nullptr;
  T* tail_ = nullptr;
};

}  // namespace heddle::model
