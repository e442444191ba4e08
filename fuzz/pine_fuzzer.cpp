// Any text must translate to a well-formed program, or be refused with an InputError.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "backsweep/error.h"
#include "language/pine_commands.h"
#include "pine/compile.h"

namespace backsweep {
namespace {

void check(bool holds) {
  if (!holds) std::abort();
}

void check_order(const Program& program) {
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    check(expr.op != Op::kSeries || expr.index >= 0);
    check(!spans_bars(expr.op) ||
          (expr.group < 0 && !expr.reads_account && program.exprs.at(expr.args[1]).is_constant));
    const bool is_carried = expr.op == Op::kPrev || is_loop_variable(expr.op);
    check(!is_carried || (expr.args[0] != kNoExpr && program.exprs[expr.args[0]].is_condition == expr.is_condition));
    check(expr.loop == kNoExpr || is_bar_by_bar(expr.op) || expr.op == Op::kRecall || expr.op == Op::kAccount ||
          info(expr.op).kind == OpKind::kLoop);
    for (std::size_t i = is_carried ? 1 : 0; i < expr.args.size(); ++i) check(expr.args[i] < id);
  }
}

void check_commands(const Program& program) {
  for (const ExprId value : program.pine_values) check(program.exprs.at(value).loop == kNoExpr);
  for (const pine::Command& command : program.pine->calls) {
    check(program.exprs[program.pine_values.at(command.when)].is_condition);
    check(command.id < std::ssize(program.pine->names));
  }
}

void try_text(const std::string& text) {
  constexpr Time kStart = 19'000 * kDay;
  const pine::Request request{.chart = {.symbol = "ABC",
                                        .interval = kMinute,
                                        .bars = 1'440,
                                        .first_open = kStart,
                                        .last_open = kStart + kDay - kMinute,
                                        .last_close = kStart + kDay,
                                        .tick = 0.01,
                                        .columns = {{"forecast", true}, {"btc.close"}}},
                              .swept = {{"length", {1, 20}}, {"src", {}, {"close", "hl2"}}},
                              .starts_late = text.size() % 2 == 1,
                              .delay = static_cast<int>(text.size() % 3)};
  try {
    const Program program = pine::compile({"script.pine", text}, request).compiled.program;
    check_order(program);
    check_commands(program);
  } catch (const InputError& error) {
    check(*error.what() != '\0');
  }
}

}  // namespace
}  // namespace backsweep

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  backsweep::try_text({data, data + size});
  return 0;
}
