#include "research/cluster/task.h"

#include "engine/checkpoint/record.h"

namespace backsweep::research {
namespace {

// As with a checkpoint's records, the same calls write and read. Structured bindings stop compiling when a struct gains
// a field, so none can be forgotten.
class Carrier {
 public:
  explicit Carrier(CheckpointRecord& record) : record_(record) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (carry(values), ...);
  }

 private:
  template <typename Value>
  void carry(Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      auto number = static_cast<std::uint64_t>(value);
      record_.carry(number);
      value = static_cast<Value>(number);
    } else {
      record_.carry(value);
    }
  }

  template <typename First, typename Second>
  void carry(std::variant<First, Second>& either) {
    std::size_t index = either.index();
    carry(index);
    if (index != either.index()) either = Second();
    std::visit(*this, either);
  }

  void carry(std::vector<Window>& windows) {
    std::size_t count = windows.size();
    carry(count);
    windows.resize(count);
    for (Window& window : windows) carry(window);
  }

  void carry(Window& window) {
    auto& [begin, end, close_at_end, goes_on] = window;
    (*this)(begin, end, close_at_end, goes_on);
  }

  void carry(SweepProcedure& sweep) {
    auto& [window, best, deviation] = sweep;
    (*this)(window, best, deviation);
  }

  void carry(WalkProcedure& walk) {
    auto& [train, test, folds_at_once, periods_per_year] = walk;
    (*this)(train, test, folds_at_once, periods_per_year);
  }

  void carry(Procedure& procedure) {
    auto& [search, where, sort, cuts, steps] = procedure;
    auto& [kind, budget, seed] = search;
    (*this)(kind, budget, seed, where, sort, cuts, steps);
  }

  void carry(RowsTask& task) {
    auto& [rows, parameters, windows, needs, day_blocks] = task;
    auto& [curve, account] = needs;
    (*this)(rows, parameters, windows, curve, account.bits, day_blocks);
  }

  void carry(MarketTask& task) {
    auto& [procedure, seed, number, cost_share] = task;
    (*this)(procedure, seed, number, cost_share);
  }

  void carry(Task& task) {
    auto& [starts, work] = task;
    (*this)(starts, work);
  }

  void carry(TaskAnswer& answer) {
    auto& [backend, rows, reached] = answer;
    auto& [outcomes, blocks] = rows;
    auto& [sharpe, score, trades, exposure, row_sharpe] = reached;
    (*this)(backend, outcomes, blocks, sharpe, score, trades, exposure, row_sharpe);
  }

  CheckpointRecord& record_;
};

template <typename Value>
Value from_bytes(std::string bytes) try {
  CheckpointRecord record(std::move(bytes));
  Value value;
  Carrier{record}(value);
  return value;
} catch (const InputError&) {
  // The record's own message is about a checkpoint.
  throw BackendError("", "a message between this process and a worker cannot be read",
                     "install the same build of backsweep on every machine");
}

template <typename Value>
std::string to_bytes(Value& value) {
  CheckpointRecord record;
  Carrier{record}(value);
  return record.bytes();
}

}  // namespace

Task Task::from(std::string bytes) { return from_bytes<Task>(std::move(bytes)); }

std::string Task::bytes() && { return to_bytes(*this); }

TaskAnswer TaskAnswer::from(std::string bytes) { return from_bytes<TaskAnswer>(std::move(bytes)); }

std::string TaskAnswer::bytes() && { return to_bytes(*this); }

}  // namespace backsweep::research
