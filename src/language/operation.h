#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "language/folding.h"

// The one list of operations. A new bar-by-bar one is an entry here, a formula in backend/reference/formulas.cpp and a
// lowering in plan/arithmetic.cpp, which serves the columns and the step programs of every fast back end.

namespace backsweep {

/// The primitives. Everything else in the language is written with them.
enum class Op : std::uint8_t {
  kLiteral,    ///< `value`; a condition is 1 or 0.
  kParameter,  ///< Number `index`.
  kSeries,     ///< The series `index`.
  kAccount,    ///< The AccountValue `index`.
  kWindow,     ///< Rounds a constant as a window is rounded.
  // Bar by bar.
  kNegate,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kAbs,
  kMin,
  kMax,
  kSqrt,
  kLog,
  kFloor,
  kExp,
  kPow,
  kSin,
  kCos,
  kAtan,
  kIf,       ///< (condition, a, b); a and b are both numbers or both conditions.
  kGreater,  ///< Of numbers, like kEqual. The other comparisons swap the operands or add kNot.
  kEqual,
  kNot,
  kAnd,
  kOr,
  // (x, constant n). Only a lag takes a condition.
  kLag,
  kSum,
  kSma,
  kWma,
  kHighest,
  kLowest,
  kStddev,
  kMeanDeviation,  ///< Mean distance of the window's values from their mean.
  kEma,
  kRma,
  // (x, constant timeframe in minutes), of a number or a condition.
  kHtf,
  kHtfLive,  ///< With an `index` of 1, x reads nothing of the unfinished candle that could still change.
  kPrev,     ///< (name, seed), both numbers or both conditions.
  kFilled,   ///< (x, otherwise): x where it is defined. It is never in a cycle with x.
  /// (x, constant n, condition) remembers x at the last n bars where the condition held, this one included. It has no
  /// value of its own, and may be in a cycle or read the account.
  kKept,
  /// (kept, whole k): what was kept k bars before the latest, with the scale that it had; 0 or false if there is none.
  kRecall,
  // A loop runs within one bar. See `Loop`.
  kLoop,        ///< (next, first, enclosing kLoop): the condition that there is a turn. The last may be absent.
  kLoopValue,   ///< (next, first, kLoop): a number or condition that each turn hands to the next, with its scale.
  kLoopResult,  ///< (kLoopValue): what the last turn hands on, or `first` if there was no turn.
  // In a portfolio.
  kIs,  ///< Whether this is the symbol `index`. A name in quotes is one.
  kMember,
  kOf,    ///< (x), on the symbol `index`.
  kRank,  ///< (x, among), like the next two. `among` may be absent.
  kSumAll,
  kMeanAll,
};

/// The rank of a symbol that is not among those ranked.
inline constexpr double kNoRank = 1e9;

enum class OpKind : std::uint8_t {
  kLeaf,
  kBarByBar,
  kTest,      ///< Bar by bar, and always a condition.
  kLookBack,  ///< A lag or a window.
  kTimeframe,
  kPrev,
  kFilled,
  kMemory,
  kLoop,
  kCrossSection,  ///< Reads other symbols.
};

struct OpInfo {
  Op op;
  OpKind kind;
  /// "sma(x, n)" for a built-in function. Any other operation has a bare name, for listings.
  std::string_view signature;
  std::string_view meaning;
  std::string_view warm_up;
  /// Works out a bar-by-bar operation on constants.
  folding::Scaled (*fold)(folding::Scaled, folding::Scaled, folding::Scaled) = nullptr;

  constexpr std::string_view name() const { return signature.substr(0, signature.find('(')); }
  constexpr bool is_function() const { return signature.ends_with(')'); }
};

namespace folding {

inline constexpr std::string_view kNoWarmUp = "none";
inline constexpr std::string_view kOneWindow = "n - 1 bars";

/// In the order of `Op`.
inline constexpr std::array kOperations{
    OpInfo{Op::kLiteral, OpKind::kLeaf, "literal"},
    OpInfo{Op::kParameter, OpKind::kLeaf, "param"},
    OpInfo{Op::kSeries, OpKind::kLeaf, "series"},
    OpInfo{Op::kAccount, OpKind::kLeaf, "account"},
    // A window of zero or less stays so, for its user to refuse.
    OpInfo{Op::kWindow, OpKind::kBarByBar, "_window(n)", "n rounded as a window is.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled {
             return is_positive(a) ? exact(std::max(1.0, round_length(a.value))) : a;
           }},
    OpInfo{Op::kNegate,
           OpKind::kBarByBar,
           "neg",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return {-a.value, a.scale}; }},
    OpInfo{Op::kAdd,
           OpKind::kBarByBar,
           "add",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return {a.value + b.value, std::max(a.scale, b.scale)}; }},
    OpInfo{Op::kSubtract,
           OpKind::kBarByBar,
           "sub",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return {a.value - b.value, std::max(a.scale, b.scale)}; }},
    OpInfo{Op::kMultiply,
           OpKind::kBarByBar,
           "mul",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled {
             return {a.value * b.value, std::max(a.scale * std::abs(b.value), b.scale * std::abs(a.value))};
           }},
    OpInfo{Op::kDivide,
           OpKind::kBarByBar,
           "div",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return quotient(a, b); }},
    OpInfo{Op::kAbs, OpKind::kBarByBar, "abs(x)", "x without its sign.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return {std::abs(a.value), a.scale}; }},
    OpInfo{Op::kMin, OpKind::kBarByBar, "min(a, b, ...)", "The smallest of two or more values, bar by bar.", kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return b.value < a.value ? b : a; }},
    OpInfo{Op::kMax, OpKind::kBarByBar, "max(a, b, ...)", "The largest of two or more values, bar by bar.", kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return b.value > a.value ? b : a; }},
    OpInfo{Op::kSqrt, OpKind::kBarByBar, "sqrt(x)", "The square root; 0 for a negative x.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return square_root(a); }},
    OpInfo{Op::kLog, OpKind::kBarByBar, "log(x)", "The natural logarithm; 0 for an x of zero or less.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return logarithm(a); }},
    OpInfo{Op::kFloor, OpKind::kBarByBar, "floor(x)",
           "x rounded down. A value that ties with a whole number is that number.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return round_down(a); }},
    OpInfo{Op::kExp, OpKind::kBarByBar, "exp(x)", "e to the power of x.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return exponential(a); }},
    OpInfo{Op::kPow, OpKind::kBarByBar, "pow(x, y)",
           "x to the power of y; 0 for a negative x and a fractional y, or an x of 0 and a negative y.", kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return power(a, b); }},
    OpInfo{Op::kSin, OpKind::kBarByBar, "sin(x)", "The sine of x radians.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return wave(std::sin(a.value), a); }},
    OpInfo{Op::kCos, OpKind::kBarByBar, "cos(x)", "The cosine of x radians.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return wave(std::cos(a.value), a); }},
    OpInfo{Op::kAtan, OpKind::kBarByBar, "atan(x)", "The angle in radians whose tangent is x.", kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return arc_tangent(a); }},
    OpInfo{Op::kIf, OpKind::kBarByBar, "if(c, a, b)",
           "a where the condition c holds, otherwise b. Both are numbers or both conditions.",
           "none, but it waits for both branches",
           [](Scaled a, Scaled b, Scaled c) -> Scaled { return a.value != 0 ? b : c; }},
    OpInfo{Op::kGreater,
           OpKind::kTest,
           "gt",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return truth(a.value - b.value > band(a, b)); }},
    OpInfo{Op::kEqual,
           OpKind::kTest,
           "eq",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return truth(std::abs(a.value - b.value) <= band(a, b)); }},
    OpInfo{Op::kNot,
           OpKind::kTest,
           "not",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled, Scaled) -> Scaled { return truth(a.value == 0); }},
    OpInfo{Op::kAnd,
           OpKind::kTest,
           "and",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return truth(a.value != 0 && b.value != 0); }},
    OpInfo{Op::kOr,
           OpKind::kTest,
           "or",
           {},
           kNoWarmUp,
           [](Scaled a, Scaled b, Scaled) -> Scaled { return truth(a.value != 0 || b.value != 0); }},
    OpInfo{Op::kLag, OpKind::kLookBack, "lag"},
    OpInfo{Op::kSum, OpKind::kLookBack, "sum(x, n)", "The sum of the last n values.", kOneWindow},
    OpInfo{Op::kSma, OpKind::kLookBack, "sma(x, n)", "The mean of the last n values.", kOneWindow},
    OpInfo{Op::kWma, OpKind::kLookBack, "wma(x, n)",
           "The mean of the last n values, weighted from 1 (oldest) to n (newest).", kOneWindow},
    OpInfo{Op::kHighest, OpKind::kLookBack, "highest(x, n)", "The largest of the last n values, this bar's included.",
           kOneWindow},
    OpInfo{Op::kLowest, OpKind::kLookBack, "lowest(x, n)", "The smallest of the last n values, this bar's included.",
           kOneWindow},
    OpInfo{Op::kStddev, OpKind::kLookBack, "stddev(x, n)",
           "The standard deviation of the last n values, dividing by n.", kOneWindow},
    OpInfo{Op::kMeanDeviation, OpKind::kLookBack, "mean_deviation(x, n)",
           "The mean distance of the last n values from their mean. Its cost grows with n.", kOneWindow},
    OpInfo{Op::kEma, OpKind::kLookBack, "ema(x, n)",
           "Exponential average: starts as sma(x, n), then moves 2 / (n + 1) of the way to x.", kOneWindow},
    OpInfo{Op::kRma, OpKind::kLookBack, "rma(x, n)",
           "Wilder's average: starts as sma(x, n), then moves 1 / n of the way to x.", kOneWindow},
    OpInfo{Op::kHtf, OpKind::kTimeframe, "htf(frame, x)", "x on candles of that timeframe, as of the last closed one.",
           "that of x in candles, until that candle closes"},
    OpInfo{Op::kHtfLive, OpKind::kTimeframe, "htf_live(frame, x)",
           "x on candles of that timeframe, the last being the one still forming.", "that of x in candles"},
    OpInfo{
        Op::kPrev, OpKind::kPrev, "prev(name, seed)",
        "The named value one bar earlier, and seed on the first bar. The name may be this definition or a later one.",
        "none"},
    OpInfo{Op::kFilled, OpKind::kFilled, "filled"},
    OpInfo{Op::kKept, OpKind::kMemory, "kept"},
    OpInfo{Op::kRecall, OpKind::kMemory, "recall"},
    OpInfo{Op::kLoop, OpKind::kLoop, "loop"},
    OpInfo{Op::kLoopValue, OpKind::kLoop, "loop_value"},
    OpInfo{Op::kLoopResult, OpKind::kLoop, "loop_result"},
    OpInfo{Op::kIs, OpKind::kLeaf, "is(symbol, ...)",
           "In a portfolio: whether this is one of those symbols, as in is(\"KO\").", kNoWarmUp},
    OpInfo{Op::kMember, OpKind::kLeaf, "member"},
    OpInfo{Op::kOf, OpKind::kCrossSection, "of(symbol, x)",
           "In a portfolio: x on that symbol's own bars, at its latest one, as in of(\"KO\", close).",
           "that of x on that symbol"},
    OpInfo{Op::kRank, OpKind::kCrossSection, "rank(x, among)",
           "In a portfolio: 1 for the symbol with the highest x, and 1e9 where the optional condition among is false.",
           kNoWarmUp},
    OpInfo{Op::kSumAll, OpKind::kCrossSection, "sum_all(x, among)",
           "In a portfolio: the sum of x over the symbols, or over those where the optional condition among holds.",
           kNoWarmUp},
    OpInfo{Op::kMeanAll, OpKind::kCrossSection, "mean_all(x, among)",
           "In a portfolio: the mean of x over the symbols that sum_all takes; 0 of none.", kNoWarmUp},
};

}  // namespace folding

using folding::kOperations;

constexpr const OpInfo& info(Op op) { return kOperations[static_cast<std::size_t>(op)]; }

constexpr bool is_bar_by_bar(Op op) { return info(op).kind == OpKind::kBarByBar || info(op).kind == OpKind::kTest; }
constexpr bool looks_back(Op op) { return info(op).kind == OpKind::kLookBack; }
constexpr bool is_timeframe(Op op) { return info(op).kind == OpKind::kTimeframe; }
constexpr bool is_cross_section(Op op) { return info(op).kind == OpKind::kCrossSection; }
constexpr bool needs_portfolio(Op op) { return is_cross_section(op) || op == Op::kIs || op == Op::kMember; }
/// Such an operation hands its first operand, which may come later, to the next turn of a loop.
constexpr bool is_loop_variable(Op op) { return op == Op::kLoop || op == Op::kLoopValue; }
/// Such an operation has a value and a constant length.
constexpr bool spans_bars(Op op) { return looks_back(op) || is_timeframe(op); }

static_assert([] {
  for (std::size_t i = 0; i < kOperations.size(); ++i) {
    if (kOperations[i].op != static_cast<Op>(i)) return false;
  }
  return kOperations.back().op == Op::kMeanAll;
}());

}  // namespace backsweep
