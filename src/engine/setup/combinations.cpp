#include "engine/setup/combinations.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "backsweep/sweep.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/setup/names.h"
#include "language/constants.h"

namespace backsweep {
namespace {

constexpr std::uint64_t kStepsPerTick = 4096;

// Goes through a slice of a grid in the grid's order, the last axis fastest.
class GridWalk {
 public:
  GridWalk(const Program& program, const std::vector<Axis>& axes, const Slice& slice, const Visitor& visitor)
      : axes_(axes),
        slice_(slice),
        visitor_(visitor),
        constants_(program),
        deciding_(std::bit_width(required_parameters(program))),
        strides_(axes.size()),
        slice_strides_(axes.size()) {
    for (const Axis& axis : axes) values_.push_back(axis.values.front());
    std::uint64_t stride = 1, slice_stride = 1;
    for (std::size_t axis = axes.size(); axis-- > 0;) {
      strides_[axis] = std::exchange(stride, stride * axes[axis].values.size());
      if ((slice.axes >> axis & 1) == 0) continue;
      slice_strides_[axis] = std::exchange(slice_stride, slice_stride * axes[axis].values.size());
    }
  }

  // The axes before `axis` have their values, which put the walk at `index` in the grid and `place` in the slice's.
  void walk(std::size_t axis, std::uint64_t index, std::uint64_t place) {
    if (steps_++ % kStepsPerTick == 0) visitor_.tick(index);
    if (axis == deciding_) {
      constants_.bind(values_);
      if (!constants_.meets_requirements()) return;
    }
    if (axis == axes_.size()) return visitor_.visit(index, values_);
    const std::vector<double>& choices = axes_[axis].values;
    const std::uint64_t stride = slice_strides_[axis];
    std::uint64_t digit = stride > 0 && place < slice_.begin ? (slice_.begin - place) / stride : 0;
    // Most steps are of the last axis, and need no call of their own.
    const bool only_visits = axis + 1 == axes_.size() && deciding_ <= axis;
    for (; digit < choices.size() && place + digit * stride < slice_.end; ++digit) {
      values_[axis] = choices[digit];
      if (only_visits && steps_ % kStepsPerTick != 0) {
        ++steps_;
        visitor_.visit(index + digit, values_);
      } else {
        walk(axis + 1, index + digit * strides_[axis], place + digit * stride);
      }
    }
  }

 private:
  const std::vector<Axis>& axes_;
  Slice slice_;
  const Visitor& visitor_;
  Constants constants_;
  std::size_t deciding_;  ///< No requirement uses this axis or a later one.
  std::vector<std::uint64_t> strides_, slice_strides_;
  std::vector<double> values_;
  std::uint64_t steps_ = 0;
};

void check_column(const Column& column, const Column& first) {
  if (column.values.size() != first.values.size()) {
    throw InputError(mention(kCombinationsArgument),
                     fmt::format("{} has {} and {} has {}", column.name, count_of(column.values.size(), "value"),
                                 first.name, first.values.size()),
                     "give columns of one length");
  }
  const auto bad = std::find_if(column.values.begin(), column.values.end(), [](double v) { return !std::isfinite(v); });
  if (bad != column.values.end()) {
    throw InputError(mention(kCombinationsArgument),
                     fmt::format("{} is {} in row {}", column.name, *bad, bad - column.values.begin()),
                     "give a finite number");
  }
}

// By parameter: its value in each row, or its one value.
std::vector<std::vector<double>> columns_by_parameter(const Program& program, const std::vector<Axis>& axes,
                                                      const std::vector<Column>& table) {
  std::vector<std::vector<double>> columns(axes.size());
  for (const Column& column : table) {
    std::vector<double>& values =
        columns[find_name(column.name, program.parameters, mention(kCombinationsArgument), "parameter")];
    if (!values.empty())
      throw InputError(mention(kCombinationsArgument), fmt::format("{} is given twice", column.name), "drop one");
    check_column(column, table.front());
    values = column.values;
  }
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!columns[axis].empty()) continue;
    if (axes[axis].values.size() > 1) {
      throw InputError(mention(kCombinationsArgument),
                       fmt::format("{} is missing and has {} in the grid", axes[axis].name,
                                   count_of(axes[axis].values.size(), "value")),
                       "give it too");
    }
    columns[axis] = axes[axis].values;
  }
  return columns;
}

}  // namespace

std::uint64_t required_parameters(const Program& program) {
  std::uint64_t used = 0;
  for (const ExprId requirement : program.requirements) used |= program.exprs[requirement].parameters;
  return used;
}

Combinations grid_combinations(const Program& program, std::vector<Axis> axes, const Slice& slice) {
  Grid grid(std::move(axes));
  const std::uint64_t points = grid.size();
  if (points > kMaxSweepPoints) {
    throw InputError(
        "",
        fmt::format("the grid has {} points, past the limit of {}", with_commas(points), with_commas(kMaxSweepPoints)),
        spell("take larger steps or fewer parameters, or try a part of it with `--search`"));
  }
  return {points, [&program, slice, grid = std::move(grid)](const Visitor& visitor) {
            if (slice.begin < slice.end) GridWalk(program, grid.axes(), slice, visitor).walk(0, 0, 0);
          }};
}

Combinations table_combinations(const Program& program, const std::vector<Axis>& axes,
                                const std::vector<Column>& table) {
  const std::size_t rows = table.empty() ? 0 : table.front().values.size();
  if (rows == 0) throw InputError(mention(kCombinationsArgument), "the table is empty", "give at least one row");
  return {rows, [&program, rows, columns = columns_by_parameter(program, axes, table)](const Visitor& visitor) {
            Constants constants(program);
            std::vector<double> values(columns.size());
            for (std::size_t row = 0; row < rows; ++row) {
              if (row % kStepsPerTick == 0) visitor.tick(row);
              for (std::size_t i = 0; i < values.size(); ++i) values[i] = columns[i][columns[i].size() > 1 ? row : 0];
              if (!program.requirements.empty()) constants.bind(values);
              if (constants.meets_requirements()) visitor.visit(row, values);
            }
          }};
}

}  // namespace backsweep
