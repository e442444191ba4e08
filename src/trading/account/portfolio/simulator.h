#pragma once

#include "trading/account/request.h"
#include "trading/account/tables.h"

namespace backsweep::trading::account {

/// As `record_run`, for a time of the joint calendar. After the inputs of the decisions it takes their first bars, as
/// in StepOp::kFirstBar, and then their order. Each symbol has the memory of the decisions for itself.
plan::StepProgram record_portfolio(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
                                   const plan::StepProgram& decisions);

}  // namespace backsweep::trading::account
