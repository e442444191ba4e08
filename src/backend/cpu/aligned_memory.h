#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

#include "backend/cpu/kernels.h"
#include "core/large_vector.h"

namespace backsweep::cpu {

/// Room for doubles from the start of a cache line. From half a huge page up, it is in whole ones: touching small pages
/// for the first time would be a third of a sweep of few bars.
class AlignedMemory {
 public:
  /// It holds what it held, or zeros if it had to grow.
  double* room_for(std::size_t count) {
    if (values_ == nullptr || count > count_) grow(count);
    return values_.get();
  }

 private:
  struct Free {
    std::align_val_t alignment;
    void operator()(double* values) const { ::operator delete(values, alignment); }
  };

  void grow(std::size_t count) {
    values_.reset();
    // Kernels may run a vector past the end.
    const std::size_t used = (count + kMaxLanes) * sizeof(double);
    const std::size_t unit = used < kHugePage / 2 ? kMaxLanes * sizeof(double) : kHugePage;
    const std::size_t bytes = (used + unit - 1) / unit * unit;
    const std::align_val_t alignment{unit};
    values_ = {static_cast<double*>(::operator new(bytes, alignment)), Free{alignment}};
    ask_for_huge_pages(values_.get(), bytes);
    std::fill_n(values_.get(), count + kMaxLanes, 0);
    count_ = count;
  }

  std::unique_ptr<double, Free> values_{nullptr, {}};
  std::size_t count_ = 0;
};

}  // namespace backsweep::cpu
