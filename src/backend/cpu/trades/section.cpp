#include "backend/cpu/trades/section.h"

#include <algorithm>

namespace backsweep::cpu {

void BarExtremes::fill(const Kernels& kernels, const double* highs, const double* lows, const Window& section,
                       double* memory) {
  sides_ = memory + kScanMargin;
  first_ = section.begin;
  const int count = section.end - section.begin;
  kernels.find_bests(highs + first_, 1, count, memory + kScanMargin, kLevelSize);
  kernels.find_bests(lows + first_, -1, count, memory + kScanMargin + kSideSize, kLevelSize);
}

TapeSection::TapeSection(const HostTape& host, AlignedMemory& memory)
    : host_(host), memory_(memory.room_for(4 * BarExtremes::kSideSize)) {}

void TapeSection::move_to(int bar) {
  const trading::Tape& tape = host_.tape();
  const int first = bar / kSectionBars * kSectionBars;
  bars_ = {first, std::min(first + kSectionBars, tape.bars)};
  range_ = host_.kernels().extremes(tape.high + first, tape.low + first, bars_.end - first);
  has_prices_ = has_closes_ = false;
}

void TapeSection::fill_prices() {
  prices_.fill(host_.kernels(), host_.tape().high, host_.tape().low, bars_, memory_);
  has_prices_ = true;
}

void TapeSection::fill_closes() {
  closes_.fill(host_.kernels(), host_.tape().close, host_.tape().close, bars_, memory_ + 2 * BarExtremes::kSideSize);
  has_closes_ = true;
}

}  // namespace backsweep::cpu
