#pragma once

#include <fmt/format.h>

#include <iterator>
#include <string>
#include <vector>

#include "plan/step/program.h"

namespace backsweep::cuda {

/// What the printers of both kinds of kernel share. Step i is the register %vi, or %fi for a flag. Some also have %ati
/// for an address. A thread's %operands and %constants are its first, and %row is the bytes from each to its next.
class PtxWriter {
 protected:
  explicit PtxWriter(const plan::StepProgram& program)
      : program_(program), is_unchanging_(plan::find_unchanging(program)) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), pattern, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  template <class Visit>
  void for_each(plan::StepOp op, Visit visit) const {
    for (plan::StepId id = 0; id < std::ssize(program_.steps); ++id) {
      if (program_.steps[id].op == op) visit(id, program_.steps[id]);
    }
  }

  const plan::StepProgram& program() const { return program_; }
  bool is_unchanging(plan::StepId id) const { return is_unchanging_[id]; }
  std::string name(plan::StepId id) const;

  /// Up to the thread's %lane, %operands and %constants. The kernel's arguments begin with LaneArguments.
  void begin_kernel(std::size_t argument_bytes);
  void load_argument(std::string_view type, std::string_view to, std::size_t offset);
  void load_address(std::size_t own, std::size_t slot);
  /// Gives a step the value that it has before the first bar, if it has one.
  void initialise(plan::StepId id);
  void compute(plan::StepId id);

  // For a kernel that has %b, %memory and the bar as a %number. For tables, its arguments begin with RunArguments.
  void load_memory_address();
  /// Into %a.
  void load_table_address(const plan::Step& step);
  /// Its item %i.
  void read_table(plan::StepId id, const plan::Step& step);
  /// As `compute`, but it also knows the statements, with variables in registers.
  void run_step(plan::StepId id);

  /// Gives each carried value its next.
  void carry();
  std::string end_kernel();

 private:
  const plan::StepProgram& program_;
  std::vector<bool> is_unchanging_;
  std::string text_;
};

}  // namespace backsweep::cuda
