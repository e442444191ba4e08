#include "backend/cpu/trades/quick_rows.h"

#include <algorithm>

#include "backend/cpu/trades/brackets_route.h"
#include "backend/cpu/trades/cloned.h"
#include "backend/cpu/trades/events_route.h"
#include "backend/cpu/trades/signals_route.h"

namespace backsweep::cpu {
namespace {

using trading::Detail;

/// Some neighbouring rows in one window.
struct Runs {
  std::size_t count;
  // These hold the later rows too, which are prefetched.
  std::span<const plan::Row> rows;
  std::span<trading::RunState> states;
  const std::uint32_t* numbers;
  const TradeSharing* sharings;  ///< Null where rows share nothing.
  TapeSection& section;
  const trading::Store& store;
  std::size_t window;
  const trading::RunOutputs& outputs;  ///< The batch's first run's.

  BACKSWEEP_INLINE std::size_t place_in_batch(std::size_t row) const {
    return numbers[row] * section.host().terms().spans.size() + window;
  }

  /// Calls `visit` with a row's inputs.
  template <class Visit>
  BACKSWEEP_INLINE auto with_inputs(std::size_t row, Visit visit) const {
    trading::RunOutputs own = outputs;
    if (own.blocks != nullptr) own.blocks += place_in_batch(row) * own.block_count;
    const HostTape& host = section.host();
    const trading::Signals signals(store, rows[row]);
    return visit(trading::RunInputs{host.tape(), host.terms().rules, host.terms().spans[window], signals, own});
  }
};

template <Detail kDetail>
BACKSWEEP_CLONED void trade_events(const Runs& runs, std::size_t row, trading::RunState& __restrict state, int begin,
                                   int end) {
  runs.with_inputs(row, [&](const trading::RunInputs& in)
                            BACKSWEEP_INLINE_LAMBDA { run_events<kDetail>(runs.section, state, in, begin, end); });
}

/// `table` holds the signals of the row `tabled`, if that is not null, and is filled again only for other signals.
template <bool kManaged, Detail kDetail>
BACKSWEEP_CLONED void trade_brackets(const Runs& runs, std::size_t row, trading::RunState& __restrict state,
                                     SignalTable& table, const plan::Row*& tabled, int begin, int end) {
  runs.with_inputs(row, [&](const trading::RunInputs& in) BACKSWEEP_INLINE_LAMBDA {
    const TradeSharing* const sharing = runs.sharings == nullptr ? nullptr : runs.sharings + row;
    const plan::Row& own = runs.rows[row];
    if (tabled == nullptr || own.signals != tabled->signals) {
      tabled = &own;
      table.fill(runs.section.host().kernels(), in.signals, begin, end);
      if (sharing != nullptr && row + 1 < runs.count && runs.rows[row + 1].signals == own.signals)
        table.list_entries(std::max(begin, own.first_decision));
    }
    Brackets<kManaged, kDetail>(runs.section, state, in, sharing, table, begin, end).run();
  });
}

template <Detail kDetail>
BACKSWEEP_CLONED bool trade_signals(const Runs& runs, std::size_t row, trading::RunState& __restrict state, int begin,
                                    int end) {
  return runs.with_inputs(row, [&](const trading::RunInputs& in) BACKSWEEP_INLINE_LAMBDA {
    return run_signals<kDetail>(runs.section, state, in, begin, end);
  });
}

/// Takes the quickest loop that the rules allow.
template <Detail kDetail>
void trade_section(const Runs& runs, int begin, int end) {
  const Route route = runs.section.host().terms().rules.route;
  const trading::Span& span = runs.section.host().terms().spans[runs.window];
  // Only the events route can close a position at the span's last bar.
  const int quick_end = route > Route::kBrackets ? begin : std::min(end, span.end - (span.close_at_end ? 1 : 0));
  SignalTable table;
  const plan::Row* tabled = nullptr;
  for (std::size_t row = 0; row < runs.count; ++row) {
    trading::RunState& state = runs.states[row];
    prefetch<trading::RunState>(runs.states, row + 2, offsetof(trading::RunState, ticket));
    prefetch(runs.rows, row + 2);
    if (state.books.is_ruined) continue;
    if (begin < quick_end && route == Route::kBrackets) {
      trade_brackets<true, kDetail>(runs, row, state, table, tabled, begin, quick_end);
    } else if (begin < quick_end && !trade_signals<kDetail>(runs, row, state, begin, quick_end)) {
      trade_brackets<false, kDetail>(runs, row, state, table, tabled, begin, quick_end);
    }
    if (quick_end < end) trade_events<kDetail>(runs, row, state, quick_end, end);
  }
}

}  // namespace

QuickRows::QuickRows(plan::Plan& plan, const Schedule& schedule, RowNumbers numbers, const Results& results,
                     TapeSection& section, Memory& memory)
    : rows_(plan.rows), numbers_(numbers), results_(results), section_(section) {
  const std::size_t windows = section.host().terms().spans.size();
  memory.states.assign(rows_.size() * windows, {});
  states_ = memory.states;
  sharings_ = TradeSharing::among(plan.rows, section.host().terms(), memory.for_sharing);
  for (plan::Row& row : plan.rows) row.relocate([&](plan::NodeId id) { return schedule.places[id].slot; });
}

template <Detail kDetail>
void QuickRows::run_window(std::size_t window, int first_row, int count, const trading::Store& store, int end) {
  const trading::Span& span = section_.host().terms().spans[window];
  if (end <= span.begin || store.origin >= span.end) return;
  const Runs runs{.count = static_cast<std::size_t>(count),
                  .rows = rows_.subspan(first_row),
                  .states = states_.subspan(window * rows_.size() + first_row),
                  .numbers = &numbers_[first_row],
                  .sharings = sharings_.empty() ? nullptr : &sharings_[first_row],
                  .section = section_,
                  .store = store,
                  .window = window,
                  .outputs = results_.outputs};
  if constexpr (kDetail == Detail::kLog) {
    runs.with_inputs(0, [&](const trading::RunInputs& in) {
      trading::Simulator<true, kDetail>(runs.states[0], in).advance(store.origin, end);
    });
  } else {
    section_.for_each_part(std::max(store.origin, span.begin), std::min(end, span.end),
                           [&](int begin, int until) { trade_section<kDetail>(runs, begin, until); });
    for (int row = 0; row < count && end >= span.end; ++row) {
      results_.outcomes[runs.place_in_batch(row)] = runs.with_inputs(row, [&](const trading::RunInputs& in) {
        return trading::Simulator<true, kDetail>(runs.states[row], in).finish();
      });
    }
  }
}

void QuickRows::run(int first_row, int count, const trading::Store& store, int end) {
  const auto run_in = results_.detail == Detail::kLog     ? &QuickRows::run_window<Detail::kLog>
                      : results_.detail == Detail::kCurve ? &QuickRows::run_window<Detail::kCurve>
                                                          : &QuickRows::run_window<Detail::kTrades>;
  for (std::size_t window = 0; window < section_.host().terms().spans.size(); ++window)
    (this->*run_in)(window, first_row, count, store, end);
}

}  // namespace backsweep::cpu
