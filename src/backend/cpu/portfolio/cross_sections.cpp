#include "backend/cpu/portfolio/cross_sections.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>

#include "backend/cpu/portfolio/sorter.h"
#include "core/tie.h"

namespace backsweep::cpu {

using plan::Source;

CrossSections::CrossSections(Panels& panels)
    : panels_(panels),
      plan_(panels.plan()),
      symbols_(static_cast<int>(plan_.joint().symbols().size())),
      progress_(plan_.sources().size()),
      has_bar_(Panel::Content::kFlags, symbols_) {
  const int times = plan_.joint().calendar().bars().size();
  has_bar_.reach(times);
  for (int number = 0; const Listing& symbol : plan_.joint().symbols()) {
    for (const BarRun& run : symbol.runs) {
      for (int time = run.time, count = 0; time < run.time + run.count; time += count) {
        count = std::min(64 - time % 64, run.time + run.count - time);
        has_bar_.words(time)[number] |= ~std::uint64_t{0} >> (64 - count) << time % 64;
      }
    }
    ++number;
  }
  for (auto own = progress_.begin(); const Source& source : plan_.sources()) {
    for (int number = 0; number < symbols_ && source.compares_symbols(); ++number) {
      own->first_times.push_back(
          plan_.joint().time_or_never(plan_.joint().symbols()[number], source.first_bars[number]));
    }
    ++own;
  }
}

void CrossSections::advance(int stage, int end_time) {
  std::vector<int> due;
  for (int number = 0; const Source& source : plan_.sources()) {
    if (source.compares_symbols() && source.stage == stage && source.needs_value &&
        progress_[number].end_time < end_time)
      due.push_back(number);
    ++number;
  }
  tbb::parallel_for_each(due, [&](int number) {
    const Source& source = plan_.sources()[number];
    const int first = panels_.rows_before(number, progress_[number].end_time),
              end = panels_.rows_before(number, end_time);
    panels_[{number}].reach(end);
    if (source.needs_scale) panels_[{number, true}].reach(end);
    if (source.kind == Source::Kind::kAcross && plan_.program().exprs[source.expr].op == Op::kOf) {
      copy_from_symbol(number, end_time);
    } else {
      constexpr int kLeastValues = 8192;
      tbb::parallel_for(
          tbb::blocked_range(first, end, kLeastValues / symbols_ + 1),
          [&](const tbb::blocked_range<int>& rows) { compare_symbols(number, rows.begin(), rows.end()); });
    }
    progress_[number].end_time = end_time;
  });
}

void CrossSections::copy_from_symbol(int number, int end_time) {
  const Source& source = plan_.sources()[number];
  const Expr& expr = plan_.program().exprs[source.expr];
  const int operand = source.operands.front();
  Panel& values = panels_[{operand}];
  Panel& scales = panels_[{operand, plan_.sources()[operand].needs_scale}];
  auto& [value, scale] = progress_[number].latest;
  for (int time = progress_[number].end_time; time < end_time; ++time) {
    if (has_bar(expr.index, time)) {
      value = expr.is_condition ? static_cast<double>(values.words(time)[expr.index] >> time % 64 & 1)
                                : values.numbers(time)[expr.index];
      if (source.needs_scale) scale = scales.numbers(time)[expr.index];
    }
    const int row = panels_.rows_before(number, time);
    if (panels_.rows_before(number, time + 1) == row) continue;
    if (expr.is_condition) {
      std::uint64_t* const words = panels_[{number}].words(row);
      const std::uint64_t bit = std::uint64_t{1} << row % 64;
      std::fill_n(words, symbols_, value != 0 ? *words | bit : *words & ~bit);
    } else {
      std::fill_n(panels_[{number}].numbers(row), symbols_, value);
      if (source.needs_scale) std::fill_n(panels_[{number, true}].numbers(row), symbols_, scale);
    }
  }
}

void CrossSections::compare_symbols(int number, int first_row, int end_row) {
  const Source& source = plan_.sources()[number];
  const std::vector<int>& first_times = progress_[number].first_times;
  const bool is_order = source.kind == Source::Kind::kOrder;
  Sorter sorter(plan_.precision() == Precision::kF32 ? kF32TieBand : kTieBand);
  std::vector<std::uint16_t> symbols(symbols_ + 1);
  for (int row = first_row; row < end_row; ++row) {
    const int time = panels_.time_of(number, row);
    const std::uint64_t* const has_bars = has_bar_.words(time);
    const std::uint64_t* const among = source.operands.size() > 1 ? panels_[{source.operands[1]}].words(row) : nullptr;
    std::size_t count = 0, listed = 0;
    const auto take = [&](bool are_defined) {
      const unsigned time_bit = time % 64, row_bit = row % 64;
      for (int symbol = 0; symbol < symbols_; ++symbol) {
        const std::uint64_t is_listed =
            has_bars[symbol] >> time_bit & (among != nullptr ? among[symbol] >> row_bit : 1) & 1;
        symbols[count] = symbol;
        listed += is_listed;
        count += is_listed & ((first_times[symbol] <= time) == are_defined ? 1 : 0);
      }
    };
    take(true);
    const std::span<std::uint16_t> taken = std::span(symbols).first(count);
    const double *values = nullptr, *scales = nullptr;
    if (!source.operands.empty()) {
      const int operand = source.operands.front();
      values = panels_[{operand}].numbers(row);
      scales = panels_[{operand, plan_.sources()[operand].needs_scale}].numbers(row);
    }
    if (is_order) {
      if (values != nullptr) sorter.sort(taken, values, scales);
      // Those with no score yet cannot enter, but their decisions may have something to remember.
      if (count < listed) take(false);
      symbols[count] = plan::kEndOfOrder;
      std::copy_n(symbols.begin(), symbols_, panels_[{number}].order(row));
      continue;
    }
    const Op op = plan_.program().exprs[source.expr].op;
    double* const results = panels_[{number}].numbers(row);
    if (op == Op::kRank) {
      sorter.sort(taken, values, scales);
      std::fill_n(results, symbols_, kNoRank);
      for (double rank = 0; const std::uint16_t symbol : taken) results[symbol] = ++rank;
      continue;
    }
    double sum = 0, scale = 0;
    for (const std::uint16_t symbol : taken) {
      sum += values[symbol];
      scale += scales[symbol];
    }
    const double divisor = op == Op::kMeanAll && count > 0 ? static_cast<double>(count) : 1;
    std::fill_n(results, symbols_, sum / divisor);
    if (source.needs_scale) std::fill_n(panels_[{number, true}].numbers(row), symbols_, scale / divisor);
  }
}

}  // namespace backsweep::cpu
