#pragma once

// What a Pine script may not exceed, beside the bounds of language/bounds.h.
namespace backsweep::pine {

/// Brackets, blocks and chains of `else` or `?:` inside each other.
inline constexpr int kMaxNesting = 400;
/// The same, counted through operators and the functions that are called.
inline constexpr int kMaxDepth = 800;
/// Nodes of the text visited while functions are substituted and loops written out.
inline constexpr int kMaxVisits = 2'000'000;
/// How far back a lag or window may reach whose length depends on the data.
inline constexpr int kMaxBarsBack = 5'000;
/// Of a loop and those inside it, at one bar.
inline constexpr int kMaxTurns = 100'000;
/// Of loops that place orders, which are written out.
inline constexpr int kMaxOrderTurns = 1'000;
inline constexpr int kMaxCommands = 2'000;
/// The texts that one id, timeframe, session or symbol may be.
inline constexpr int kMaxChoices = 256;

}  // namespace backsweep::pine
