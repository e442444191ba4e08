#include "plan/planner.h"

#include <algorithm>
#include <cmath>

#include "core/tie.h"

namespace backsweep::plan {
namespace {

// A size that ties with 0 is 0.
Linear without_noise(const Builder& builder, const Value& size) {
  if (size.is_constant)
    return std::abs(size.number.constant) <= kTieBand * size.scale.constant ? Linear() : size.number;
  const Mask positive = greater(builder, size, Value());
  const NodeId column = builder.column(size.number);
  return Linear::of(builder.select(positive, column, builder.fill(0)));
}

}  // namespace

Planner::Planner(const Program& program, const Market& market, Precision precision, bool for_account)
    : program_(program),
      bars_(market.bars()),
      lowering_(program, bars_, graph_),
      for_account_(for_account || program.pine || !program.orders.empty() || program.reads_account()),
      has_levels_(program.output(Output::kEntryPrice) != kNoExpr || program.has(OutputKind::kMovingExit)) {
  graph_.plan().precision = precision;
}

void Planner::add_number(Row& row, Output output) {
  if (info(output).is_exit() && !lowering_.constants().is_on(output)) return;
  const Builder& builder = lowering_.builder();
  const Value& value = lowering_.value(program_.output(output));
  const Linear number = output == Output::kSize ? without_noise(builder, value) : value.number;
  Term term = number.count == 0      ? Term{kNoNode, number.constant}
              : number.is_one_term() ? number.terms[0]
                                     : Term{builder.column(number)};
  if (info(output).kind == OutputKind::kMovingExit && term.node != kNoNode) term.node = builder.lag(term.node, 1);
  const int index = number_index(output);
  row.columns[index] = term.node;
  row.factors[index] = term.factor;
  row.numbers_on |= 1U << index;
}

// Where a bar's high is not clearly below the level, or its low not clearly above it.
Mask Planner::nearing(const Row& row, Output level, int lag, SeriesId extreme) const {
  if (!row.has(level)) return {};
  const Builder& builder = lowering_.builder();
  const NodeId column = row.columns[number_index(level)];
  const double factor = row.factors[number_index(level)];
  const NodeId line = column == kNoNode ? builder.fill(factor)
                                        : builder.column(builder.times(Linear::of(builder.lag(column, lag)), factor));
  const NodeId price = builder.series(bars_.values(extreme));
  const Scale margin = Scale::of(price).times(4 * kTieBand);
  return extreme == series::kHigh ? ~builder.above(line, price, margin) : ~builder.above(price, line, margin);
}

int Planner::add_row(std::span<const double> parameters) {
  lowering_.bind(parameters);
  Row row;
  row.columns.fill(kNoNode);
  if (for_account_) {
    row.first_decision = lowering_.add_decisions();
    return graph_.plan().rows.emplace_back(row).first_decision;
  }
  for (std::size_t index = 0; index < kOutputCount; ++index) {
    if (program_.outputs[index] == kNoExpr) continue;
    const Value& value = lowering_.value(program_.outputs[index]);
    row.first_decision = std::max(row.first_decision, value.first);
    const auto output = static_cast<Output>(index);
    if (info(output).kind == OutputKind::kCondition) {
      row.signals[index] = value.condition;
    } else {
      add_number(row, output);
    }
  }
  if (has_levels_) {
    const auto either = [&](Output falls_to, Output rises_to) {
      const Mask falling = nearing(row, falls_to, 0, series::kLow);
      return lowering_.builder().either(falling, nearing(row, rises_to, 0, series::kHigh));
    };
    row[Signal::kNearLongExit] = either(Output::kExitStopLong, Output::kExitLimitLong);
    row[Signal::kNearShortExit] = either(Output::kExitLimitShort, Output::kExitStopShort);
    const bool is_stop = program_.entry_order == OrderKind::kStop;
    row[Signal::kNearLongEntry] = nearing(row, Output::kEntryPrice, 1, is_stop ? series::kHigh : series::kLow);
    row[Signal::kNearShortEntry] = nearing(row, Output::kEntryPrice, 1, is_stop ? series::kLow : series::kHigh);
  }
  graph_.plan().rows.push_back(row);
  return row.first_decision;
}

Plan Planner::finish(void (*rewrite)(Plan&)) && {
  lowering_.finish();
  if (rewrite != nullptr) rewrite(graph_.plan());
  drop_unused(graph_.plan());
  return std::move(graph_.plan());
}

Plan Planner::shown(const Program& program, const Market& market, Precision precision,
                    std::span<const double> parameters) {
  Planner planner(program, market, precision);
  planner.add_row(parameters);
  const Value& value = planner.lowering_.value(program.shown);
  const Builder& builder = planner.lowering_.builder();
  Plan& plan = planner.graph_.plan();
  plan.shown =
      program.exprs[program.shown].is_condition ? builder.as_number(value.condition) : builder.column(value.number);
  plan.rows.front().first_decision = value.first;
  return std::move(planner).finish();
}

}  // namespace backsweep::plan
