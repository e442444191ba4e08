#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "language/program.h"
#include "plan/row.h"

namespace backsweep::plan {

/// All that a strategy tells the account at one close.
template <class Number, class Flag>
struct Decisions {
  struct Statement {
    Flag when{};
    Number amount{};  ///< 0 where it ties with 0.
    Number level{};
    Flag level_is_positive{};
  };

  /// One of `Program::pine_values`, which is a number or a condition.
  struct PineValue {
    Number number{};
    Flag holds{};
  };

  explicit Decisions(const Program& program) : statements(program.orders.size()), pine(program.pine_values.size()) {}

  /// A condition itself. For a number: whether the strategy has it, and it is not switched off.
  Flag& holds(Output output) { return flags[static_cast<std::size_t>(output)]; }
  const Flag& holds(Output output) const { return flags[static_cast<std::size_t>(output)]; }
  /// A size is 0 unless it is clearly above that.
  Number& number(Output output) { return numbers[number_index(output)]; }
  const Number& number(Output output) const { return numbers[number_index(output)]; }

  /// In the order of a program's outputs.
  template <class Visit>
  void for_each(Visit visit) {
    for (Flag& flag : flags) visit(flag);
    for (Number& each : numbers) visit(each);
    for (Statement& statement : statements) {
      visit(statement.when);
      visit(statement.amount);
      visit(statement.level);
      visit(statement.level_is_positive);
    }
    visit(max_positions);
    visit(max_size);
    visit(first_bar);
    for (PineValue& value : pine) {
      visit(value.number);
      visit(value.holds);
    }
  }

  std::array<Flag, kOutputCount> flags{};
  std::array<Number, kNumberCount> numbers{};
  std::vector<Statement> statements;
  std::vector<PineValue> pine;
  Number max_positions{};  ///< Like the next, of a portfolio that has it.
  Number max_size{};
  Number first_bar{};  ///< Before which the rest mean nothing.
};

}  // namespace backsweep::plan
