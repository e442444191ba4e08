#pragma once

#include <functional>
#include <list>
#include <string_view>

#include "cli/arguments.h"
#include "core/output_file.h"
#include "report/table.h"

namespace backsweep::cli {

/// The format of the command's main output: that of --format, or else of the ending of --output. Throws InputError.
Format format_from(const Arguments& arguments);

using TableSink = std::function<void(const Table&)>;

/// A command's outputs, all checked before its work starts and all replaced after it has written them.
class Outputs {
 public:
  explicit Outputs(const Arguments& arguments) : arguments_(arguments) {}

  /// For the path given to `option`, or standard output. Throws InputError if that is an input or another output.
  Sink open(std::string_view option);
  /// Empty if `option` is not given.
  Sink open_if_given(std::string_view option) { return arguments_.has(option) ? open(option) : Sink(); }
  /// The same for a table, which is JSON if the path ends in .json, aligned text for .txt, and otherwise CSV.
  TableSink open_table_if_given(std::string_view option);
  void commit();

 private:
  const Arguments& arguments_;
  std::list<OutputFile> files_;
};

/// Makes Ctrl-C end the program at once, whatever it is doing, and any fatal request leave no draft behind.
void handle_signals();

/// Fills the place of a closed standard stream, which the next file to be opened would take. Writing to it still fails.
void reserve_standard_streams();

}  // namespace backsweep::cli
