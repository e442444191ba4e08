#pragma once

#include <cstddef>

// What a strategy may not exceed. These keep every walk of one short, and every recursion shallow.
namespace backsweep::language {

inline constexpr std::size_t kMaxSourceBytes = 1'000'000;
inline constexpr std::size_t kMaxNameBytes = 200;
/// Brackets and signs inside each other.
inline constexpr int kMaxNesting = 200;
/// Operations applied one to another within a statement, counted through the defs that it calls.
inline constexpr int kMaxStatementDepth = 500;
/// The same, counted through names too.
inline constexpr int kMaxProgramDepth = 2'000;
inline constexpr int kMaxTimeframeNesting = 8;
inline constexpr int kMaxCrossSectionNesting = 8;
/// Names, numbers and operators visited while substituting defs.
inline constexpr int kMaxExpansion = 1'000'000;
inline constexpr std::size_t kMaxExprs = 100'000;
inline constexpr std::size_t kMaxOrders = 64;
/// Of a value that depends on the account, which each run must remember for itself.
inline constexpr int kMaxAccountLag = 10'000;
/// The bars of a kKept, likewise.
inline constexpr int kMaxKept = 20'000;
inline constexpr std::size_t kMaxParameters = 64;
inline constexpr std::size_t kMaxAxisValues = 1'000'000;
/// Each label of a parameter is a branch of the program.
inline constexpr std::size_t kMaxLabels = 256;
inline constexpr std::size_t kMaxValuesInAll = 4'000'000;

}  // namespace backsweep::language
