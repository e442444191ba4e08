#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "language/program.h"

namespace backsweep::plan {

/// A bit for each parameter whose value decides work on every bar, which rows with the same value share.
std::uint64_t shared_parameters(const Program& program);

/// An order of the rows in which those that share the most work are neighbours, whatever order the parameters were
/// declared in. `parameters` holds one row after another.
/// Cut into `parts` equal runs, it gives each about the same work.
std::vector<std::uint32_t> sharing_order(const Program& program, std::span<const double> parameters, std::size_t rows,
                                         std::size_t parts = 1);

}  // namespace backsweep::plan
