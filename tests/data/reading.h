#pragma once

#include <string>

#include "backsweep/error.h"
#include "data/read.h"

namespace backsweep {

inline Reading read_text(const std::string& text, const ReadOptions& options = {}) {
  return data::read_bars(data::File{"f", text}, options);
}

inline UniverseReading read_symbols_text(const std::string& text, const ReadOptions& options = {},
                                         const UniverseOptions& universe = {}) {
  return data::read_universe({{data::File{"f", text}}}, options, universe);
}

/// The message with which some reading is refused, or nothing if it is not.
template <typename Read>
std::string refusal_of(const Read& read) try {
  read();
  return "";
} catch (const InputError& error) {
  return error.what();
}

inline std::string refusal(const std::string& text, const ReadOptions& options = {}) {
  return refusal_of([&] { read_text(text, options); });
}

}  // namespace backsweep
