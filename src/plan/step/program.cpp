#include "plan/step/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace backsweep::plan {
namespace {

constexpr auto kStepNames =
    std::to_array<std::string_view>({"literal",  "constant", "input",     "carried",      "starting",
                                     "bar",      "table",    "account",   "first_bar",    "symbol_variable",
                                     "variable", "copy",     "add",       "subtract",     "multiply",
                                     "divide",   "min",      "max",       "abs",          "sqrt",
                                     "floor",    "exponent", "fraction",  "power_of_two", "widen",
                                     "select",   "greater",  "at_most",   "and",          "or",
                                     "and_not",  "not",      "of_symbol", "read",         "assign",
                                     "look_up",  "load",     "store",     "if",           "end"});
static_assert(kStepNames.size() == static_cast<std::size_t>(StepOp::kEnd) + 1);

/// Where each step lies among the blocks. A kIf and its kEnd lie outside their own.
struct Blocks {
  explicit Blocks(const StepProgram& program) : around(program.steps.size()), ends(program.steps.size(), kNoStep) {
    StepId open = kNoStep;
    for (StepId id = 0; id < std::ssize(around); ++id) {
      const Step& step = program.steps[id];
      if (step.op == StepOp::kEnd) {
        ends[step.in[0]] = id;
        open = around[step.in[0]];
      }
      around[id] = open;
      if (step.op == StepOp::kIf) open = id;
    }
  }

  std::vector<StepId> around;  ///< The innermost kIf; none outside them all.
  std::vector<StepId> ends;    ///< Of each kIf.
};

void redirect(StepProgram& program, const std::vector<StepId>& moved) {
  for (Step& step : program.steps) {
    for (StepId& operand : step.in) operand = operand == kNoStep ? kNoStep : moved[operand];
  }
  for (StepId& output : program.outputs) output = moved[output];
}

void reorder(StepProgram& program, std::span<const StepId> order) {
  std::vector<StepId> moved(program.steps.size(), kNoStep);
  std::vector<Step> steps;
  for (const StepId id : order) {
    moved[id] = static_cast<StepId>(steps.size());
    steps.push_back(program.steps[id]);
  }
  program.steps = std::move(steps);
  redirect(program, moved);
}

}  // namespace

void drop_unused(StepProgram& program) {
  std::vector<StepId> waiting = program.outputs;
  std::multimap<StepId, StepId> parts;  // A variable's assignments, and a block's end.
  std::multimap<int, StepId> stores;    // By slot.
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    if (step.op == StepOp::kStore) step.slot == 0 ? waiting.push_back(id) : void(stores.emplace(step.slot, id));
    if (step.makes_a_set()) waiting.push_back(id);
    if (step.op == StepOp::kAssign || step.op == StepOp::kEnd) parts.emplace(step.in[0], id);
  }
  std::vector<bool> is_used(program.steps.size());
  std::vector<StepId> used;
  while (!waiting.empty()) {
    const StepId id = waiting.back();
    waiting.pop_back();
    if (id == kNoStep || is_used[id]) continue;
    is_used[id] = true;
    used.push_back(id);
    waiting.insert(waiting.end(), program.steps[id].in.begin(), program.steps[id].in.end());
    for (auto [part, end] = parts.equal_range(id); part != end; ++part) waiting.push_back(part->second);
    if (program.steps[id].op != StepOp::kLoad) continue;
    for (auto [store, end] = stores.equal_range(program.steps[id].slot); store != end; ++store)
      waiting.push_back(store->second);
  }
  std::ranges::sort(used);
  reorder(program, used);
}

std::vector<int> pack_slots(StepProgram& program, bool (*is_of_kind)(const Step&)) {
  std::vector<int> old;
  for (Step& step : program.steps) {
    if (!is_of_kind(step)) continue;
    old.push_back(step.slot);
    step.slot = static_cast<int>(old.size()) - 1;
  }
  return old;
}

void defer_steps(StepProgram& program) {
  const Blocks blocks(program);
  const std::vector<bool> is_unchanging = find_unchanging(program);
  const auto count = static_cast<StepId>(program.steps.size());
  const auto block_at = [&](StepId place) {
    if (place == count) return kNoStep;
    return program.steps[place].op == StepOp::kEnd ? program.steps[place].in[0] : blocks.around[place];
  };
  // By step: the statement that it goes before, or `count` for the bar's end.
  std::vector<StepId> places(count, kNoStep);
  const auto need = [&](StepId id, StepId place) {
    StepId& known = places[id];
    if (known == kNoStep) known = place;
    const StepId last = std::max(known, place);
    known = std::min(known, place);
    // Out of each block that lacks the other reader, or that repeats and lacks the step.
    for (StepId block = block_at(known); block != kNoStep; block = blocks.around[block]) {
      const StepId end = blocks.ends[block];
      if (last > end || (program.steps[end].in[1] != kNoStep && id < block)) known = block;
    }
  };
  for (const StepId output : program.outputs) need(output, count);
  for (const Step& step : program.steps) {
    if (step.op == StepOp::kCarried) need(step.in[0], count);
  }
  for (StepId id = count - 1; id >= 0; --id) {
    const Step& step = program.steps[id];
    if (step.is_statement()) places[id] = id;
    // A mask's word moves on by a bit at each bar, whoever reads it.
    if (is_unchanging[id] || step.is_kept() || step.op == StepOp::kSymbolVariable ||
        (step.op == StepOp::kInput && step.is_flag))
      places[id] = 0;
    for (const StepId operand : step.in) {
      if (operand != kNoStep && step.op != StepOp::kCarried) need(operand, places[id]);
    }
  }
  std::vector<StepId> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](StepId id) { return std::pair(places[id], program.steps[id].is_statement()); });
  reorder(program, order);
}

void hoist_steps(StepProgram& program) {
  const Blocks blocks(program);
  std::vector<StepId> homes = blocks.around, order(program.steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<StepId> places = order;  // By step: the one that it goes before.
  for (const StepId id : order) {
    const Step& step = program.steps[id];
    if (step.is_statement()) continue;
    homes[id] = kNoStep;
    for (const StepId operand : step.in) {
      if (operand != kNoStep && step.op != StepOp::kCarried) homes[id] = std::max(homes[id], homes[operand]);
    }
    for (StepId block = blocks.around[id]; block > homes[id]; block = blocks.around[block]) places[id] = block;
  }
  std::ranges::stable_sort(order, {}, [&](StepId id) { return std::pair(places[id], places[id] == id); });
  reorder(program, order);
}

std::vector<std::vector<StepId>> find_readers(const StepProgram& program) {
  const Blocks blocks(program);
  const auto end = static_cast<StepId>(program.steps.size());
  std::vector<std::vector<StepId>> readers(end);
  for (StepId id = 0; id < end; ++id) {
    const Step& step = program.steps[id];
    if (step.op == StepOp::kEnd && step.in[1] == kNoStep) continue;
    for (const StepId operand : step.in) {
      if (operand == kNoStep) continue;
      readers[operand].push_back(step.op == StepOp::kCarried ? end : id);
      for (StepId block = blocks.around[id]; block > operand; block = blocks.around[block]) {
        if (program.steps[blocks.ends[block]].in[1] != kNoStep) readers[operand].push_back(blocks.ends[block]);
      }
    }
  }
  for (const StepId output : program.outputs) readers[output].push_back(end);
  for (std::vector<StepId>& each : readers) std::ranges::sort(each);
  return readers;
}

StepProgram once_started(StepProgram program) {
  std::vector<StepId> moved(program.steps.size());
  std::iota(moved.begin(), moved.end(), 0);
  for (std::size_t id = 0; id < moved.size(); ++id) {
    const Step& step = program.steps[id];
    const auto is_starting = [&](int operand) { return program.steps[step.in[operand]].op == StepOp::kStarting; };
    if (step.op == StepOp::kSelect && is_starting(2)) moved[id] = moved[step.in[1]];
    if ((step.op == StepOp::kAndNot || step.op == StepOp::kOr) && is_starting(1)) moved[id] = moved[step.in[0]];
  }
  redirect(program, moved);
  drop_unused(program);
  return program;
}

std::vector<bool> find_unchanging(const StepProgram& program) {
  std::vector<bool> is_unchanging;
  is_unchanging.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    is_unchanging.push_back(step.is_unchanging([&](StepId operand) -> bool { return is_unchanging[operand]; }));
  }
  return is_unchanging;
}

bool keeps_a_total(const StepProgram& program) {
  const StepProgram started = once_started(program);
  const std::vector<Step>& steps = started.steps;
  enum class Part : std::uint8_t { kNone, kWhole, kOther };  // How much of the carried value a step holds.
  for (StepId total = 0; total < std::ssize(steps); ++total) {
    if (steps[total].op != StepOp::kCarried || steps[total].in[0] < total) continue;
    std::vector<Part> parts(steps[total].in[0] + 1);
    parts[total] = Part::kWhole;
    for (StepId id = total + 1; id < std::ssize(parts); ++id) {
      if (steps[id].is_source()) continue;
      const auto part = [&](int operand) {
        return steps[id].in[operand] == kNoStep ? Part::kNone : parts[steps[id].in[operand]];
      };
      const Part a = part(0), b = part(1);
      if (a == Part::kNone && b == Part::kNone && part(2) == Part::kNone) continue;
      const bool adds = steps[id].op == StepOp::kAdd;
      parts[id] = (adds || steps[id].op == StepOp::kSubtract) && b == Part::kNone ? a
                  : adds && a == Part::kNone                                      ? b
                                                                                  : Part::kOther;
    }
    if (parts.back() == Part::kWhole) return true;
  }
  return false;
}

std::string to_string(const StepProgram& program) {
  std::string text;
  for (std::size_t id = 0; id < program.steps.size(); ++id) {
    const Step& step = program.steps[id];
    text += fmt::format("${} = {}", id, kStepNames[static_cast<std::size_t>(step.op)]);
    if (step.op == StepOp::kLiteral)
      text += step.is_flag ? fmt::format(" {}", step.bits != 0) : fmt::format(" {}", step.literal());
    const bool has_slot = step.op == StepOp::kConstant || step.op == StepOp::kInput || step.op == StepOp::kTable ||
                          step.op == StepOp::kAccount || step.op == StepOp::kLookUp || step.op == StepOp::kFirstBar ||
                          step.op == StepOp::kOfSymbol || step.walk() != Walk::kNone;
    if (has_slot) text += fmt::format(" {}", step.slot);
    for (const StepId operand : step.in) {
      if (operand != kNoStep) text += fmt::format(" ${}", operand);
    }
    text += '\n';
  }
  for (std::size_t output = 0; output < program.outputs.size(); ++output) {
    text += fmt::format("output {} = ${}\n", output, program.outputs[output]);
  }
  return text;
}

}  // namespace backsweep::plan
