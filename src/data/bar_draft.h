#pragma once

#include "backsweep/read.h"
#include "data/actions.h"
#include "data/sources.h"

namespace backsweep::data {

/// One symbol's rows on their way to bars. They stop halfway, since whether prices are adjusted already is judged from
/// all the symbols together. Both halves throw InputError.
class BarDraft {
 public:
  /// Joins, orders and mends the rows.
  BarDraft(SymbolTables symbol, const ReadOptions& options);

  const ActionEvidence& evidence() const { return evidence_; }
  /// Adjusts them, and uses them up.
  Reading finish(const ActionEvidence& of_all_symbols);

 private:
  bool needs_actions() const;

  const ReadOptions& options_;
  Rows rows_;
  std::string source_;
  ReadLog log_;
  Time trade_bars_;
  ActionEvidence evidence_;
};

Gaps find_gaps(const Bars& bars);

}  // namespace backsweep::data
