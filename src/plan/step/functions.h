#pragma once

#include "plan/step/writer.h"

// Devices' own functions differ in their last bit, so step programs make these of correctly rounded steps.

namespace backsweep::plan {

/// Of a number above 0. Like the exponential, it is within one bit of the truth.
StepId logarithm(StepWriter& writer, StepId x);
StepId exponential(StepWriter& writer, StepId x);
/// Of a base above 0. Its error grows with the result's logarithm, and stays below 3e-13.
StepId power(StepWriter& writer, StepId base, StepId exponent);
/// Within 3e-16 of the truth for angles up to 1e12, like the cosine.
StepId sine(StepWriter& writer, StepId angle);
StepId cosine(StepWriter& writer, StepId angle);
StepId arc_tangent(StepWriter& writer, StepId x);

}  // namespace backsweep::plan
