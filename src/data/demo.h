#pragma once

#include <string>
#include <vector>

#include "backsweep/read.h"

namespace backsweep::data {

/// The bundled random walk, which assets/make_demo.py writes.
Reading read_demo(const ReadOptions& options);

/// Whether a path stands for the bundled universe. A file of that name comes first.
bool is_demo_universe(const std::string& path);

/// Ten years of daily noise under invented tickers, the same on every machine.
std::vector<Symbol> demo_symbols();

/// Of bundled bars, which no option for reading changes.
Reading bundled_reading(const Bars& bars, std::string layout, const ReadOptions& options);

}  // namespace backsweep::data
