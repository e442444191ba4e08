#pragma once

#include "backend/device/probe.h"
#include "plan/plan.h"

namespace backsweep {

/// What a sweep asks of a GPU.
struct GpuWork {
  double sweeps = 1;
  double rows = 0;  ///< Of each sweep, like the rest.
  double bars = 0;
  double planning_seconds = 0;  ///< For a row.
  double thread_seconds = 0;    ///< What one CPU thread would take to compute them all.
  double threads = 1;           ///< Of the host.
  bool has_cycles = false;
  bool is_on_account = false;
  // For a GPU that takes every row through every bar.
  double steps = 0;        ///< Of a row's cycles and decisions.
  double fed_columns = 0;  ///< That the host computes, for each row.

  /// Sets the last four, from some neighbouring rows' plan for the account.
  void take_shape(const plan::Plan& plan, bool needs_account);
};

/// What a GPU is expected to cost, given its measured rates. See docs/gpu.md.
struct GpuModel {
  double start_up_seconds = 0.33;    ///< To create the context, load the kernels and let go of both at exit.
  double seconds_per_repeat = 1e-3;  ///< The launches and waits of one more sweep, however small.
  double seconds_per_row = 2e-7;     ///< On the host, beside planning: a row's copies there and back.
  double seconds_per_bar = 5e-9;     ///< Copying the bars, and joining the stretches of time.
  /// No GPU is started unless one as fast as this, an H100, would pay.
  device::Rates fastest{1.5e13, 2.2e8};

  /// CUDA's own kernels, or those that take every bar.
  double seconds_for(const GpuWork& work, const device::Rates& rates, bool takes_every_bar) const;
};

}  // namespace backsweep
