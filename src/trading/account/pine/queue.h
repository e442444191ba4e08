#pragma once

#include "trading/account/pine/sheet.h"

namespace backsweep::trading::account::emulator {

/// Open trades, oldest first. In memory they lie in a ring, so that the oldest leaves at no cost.
class Queue {
 public:
  /// One number of each item, by its index.
  class Field {
   public:
    Field(const Queue& queue, Cells& cells) : queue_(&queue), cells_(&cells) {}

    Number operator[](Number index) const { return (*cells_)[queue_->row_of(index)]; }
    void set(Number index, Number value) const { cells_->set(queue_->row_of(index), value); }

   private:
    const Queue* queue_;
    Cells* cells_;
  };

  Queue(int capacity, bool is_in_memory, Recording& recording)
      : capacity_(capacity), memory_(is_in_memory ? &recording : nullptr) {}

  int capacity() const { return capacity_; }
  bool is_in_memory() const { return memory_ != nullptr; }
  Number size() const { return size_; }
  /// One that is not needed stays `otherwise`.
  Field add_field(bool is_needed = true, double otherwise = 0);

  /// Returns the new item's index.
  Number push();
  void erase(Number index);
  void clear() { size_ = 0.0; }
  void for_each(const std::function<void(Number index)>& visit) const;
  /// Of those in memory, only inside a block.
  Number sum(const std::function<Number(Number index)>& term) const;

 private:
  Number row_of(Number index) const;

  int capacity_;
  Recording* memory_;
  std::deque<Cells> fields_;
  Variable<double> size_, first_row_;
};

}  // namespace backsweep::trading::account::emulator
