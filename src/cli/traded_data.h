#pragma once

#include "backsweep/html_report.h"
#include "cli/arguments.h"

namespace backsweep::cli {

/// Reads the symbols that the strategy is to trade, and into `options` the other files and the benchmark. Prints their
/// warnings, and throws InputError.
Universe read_traded(const Arguments& arguments, const Strategy& strategy, Options& options);

/// For the page of this command.
ReportSubject subject_of(const Arguments& arguments, const Strategy& strategy, const Options& options,
                         const Universe& universe);

}  // namespace backsweep::cli
