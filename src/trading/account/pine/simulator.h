#pragma once

#include "trading/account/runs.h"

namespace backsweep::trading::account::emulator {

/// As `record_run`, for a Pine script. The memory for its trades comes before the Score's.
RunProgram record_script(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
                         const plan::StepProgram& decisions);

}  // namespace backsweep::trading::account::emulator
