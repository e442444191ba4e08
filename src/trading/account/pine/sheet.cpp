#include "trading/account/pine/sheet.h"

namespace backsweep::trading::account::emulator {
namespace {

constexpr std::size_t kMostRowsInVariables = 32;

bool is_same(const std::optional<Number>& a, const std::optional<Number>& b) {
  return a && b && a->step() == b->step();
}

}  // namespace

Cells::Cells(std::vector<Use> rows, Recording* memory) : rows_(std::move(rows)) {
  const auto first = std::ranges::find_if(rows_, &Use::is_used);
  const auto is_like_first = [&](const Use& row) { return !row.is_used || is_same(row.fixed, first->fixed); };
  if (std::ranges::all_of(rows_, is_like_first)) {
    fixed_ = first == rows_.end() ? 0 : first->fixed;
  } else if (memory != nullptr) {
    first_item_ = memory->take_memory(static_cast<int>(rows_.size()));
  } else {
    variables_.resize(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row].is_used && !rows_[row].fixed) variables_[row].emplace();
    }
  }
}

Number Cells::operator[](Number row) const {
  if (fixed_) return *fixed_;
  if (row.is_known()) {
    const auto at = static_cast<std::size_t>(std::clamp(row.known(), 0.0, static_cast<double>(rows_.size() - 1)));
    if (!rows_[at].is_used || rows_[at].fixed) return rows_[at].fixed.value_or(0);
    return first_item_ ? plan::recorded::load(*first_item_ + static_cast<double>(at)) : Number(*variables_[at]);
  }
  if (first_item_) return plan::recorded::load(*first_item_ + row);
  std::optional<Number> value;
  for (double each = 0; const Use& use : rows_) {
    if (use.is_used) value = value ? either(row >= each, (*this)[each], *value) : (*this)[each];
    ++each;
  }
  return *value;
}

void Cells::set(Number row, Number value) {
  if (first_item_) return plan::recorded::store(*first_item_ + row, value);
  for (double each = 0; std::optional<Variable<double>>& variable : variables_) {
    const Flag is_meant = variables_.size() == 1 ? Flag(true) : equal(row, each++);
    if (variable && !is_meant.is(false)) *variable = either(is_meant, value, *variable);
  }
}

void Cells::shift_down(Number first) {
  for (std::size_t row = 0; row + 1 < variables_.size(); ++row)
    *variables_[row] = either(first <= static_cast<double>(row), *variables_[row + 1], *variables_[row]);
}

Sheet::Sheet(const Rows& rows, Recording& recording)
    : rows_(rows), memory_(rows.size() > kMostRowsInVariables ? &recording : nullptr) {}

Cells& Sheet::stated(OfCall value, bool may_change) {
  std::vector<Cells::Use> uses;
  for (const std::vector<const Command*>& calls : rows_) {
    Cells::Use& use = uses.emplace_back(!calls.empty());
    if (calls.empty() || may_change) continue;
    const Number first = value(*calls.front());
    const auto gives_it = [&](const Command* call) { return is_same(value(*call), first); };
    if (Recording::writer().is_unchanging(first.step()) && std::ranges::all_of(calls, gives_it)) use.fixed = first;
  }
  return *stated_.emplace_back(&cells_.emplace_back(std::move(uses), memory_), std::move(value)).first;
}

Cells& Sheet::kept(const std::function<bool(const Command&)>& is_needed) {
  std::vector<Cells::Use> uses;
  for (const std::vector<const Command*>& calls : rows_) {
    const bool varies = std::ranges::any_of(calls, [&](const Command* call) { return is_needed(*call); });
    uses.push_back({true, varies ? std::nullopt : std::optional<Number>(0)});
  }
  return cells_.emplace_back(std::move(uses), memory_);
}

void Sheet::write(int row, const Command& call) {
  for (const auto& [cells, value] : stated_) cells->set(row, value(call));
}

void Sheet::for_each(const std::function<void(Number)>& visit) const {
  if (is_in_memory()) return loop(visit);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (!rows_[row].empty()) visit(static_cast<double>(row));
  }
}

void Sheet::loop(const std::function<void(Number)>& visit) const { count_to(static_cast<double>(rows_.size()), visit); }

Flag Sheet::any(const std::function<Flag(Number)>& test, Flag anyway) const {
  if (!is_in_memory()) {
    for_each([&](Number row) { anyway = anyway || test(row); });
    return anyway;
  }
  Variable<bool> found = anyway;
  when(!anyway, [&] { loop([&](Number row) { found = found || test(row); }); });
  return found;
}

void count_to(Number count, const std::function<void(Number)>& visit) {
  Variable<double> at;
  repeat(count > 0, [&] {
    visit(at);
    at += 1;
    return at < count;
  });
}

}  // namespace backsweep::trading::account::emulator
