#pragma once

#include <cstdio>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.h"
#include "report/table.h"

namespace backsweep::cli {

/// Somewhere to write. A regular file is written beside its path and renamed, so that it is replaced whole or not at
/// all; a pipe or device is written directly, and "-" is standard output.
class OutputFile {
 public:
  /// Throws InputError, which starts with `option`, if the path cannot be written.
  OutputFile(std::string_view option, const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The file that `commit` replaces; empty when writing directly.
  const std::string& target() const { return target_; }

  /// These throw Error, as on a full disk.
  void write(std::string_view text);
  void close();
  void commit();

 private:
  bool open_draft();
  bool name_draft();
  void set_draft(std::string path);
  void discard_draft();
  [[noreturn]] void fail() const;

  std::string name_;
  std::string target_;
  std::string draft_;
  bool is_nameless_ = false;  ///< The draft is in no folder yet, so that not even a kill leaves it behind.
  std::FILE* stream_ = nullptr;
};

/// A command's outputs, all checked before its work starts and all replaced after it has written them.
class Outputs {
 public:
  explicit Outputs(const Arguments& arguments) : arguments_(arguments) {}

  /// For the path given to `option`, or standard output. Throws InputError if that is an input or another output.
  Sink open(std::string_view option);
  /// Empty if `option` is not given.
  Sink open_if_given(std::string_view option) { return arguments_.has(option) ? open(option) : Sink(); }
  void commit();

 private:
  const Arguments& arguments_;
  std::list<OutputFile> files_;
};

/// Makes Ctrl-C end the program at once, whatever it is doing, and any fatal request leave no draft behind.
void handle_signals();

}  // namespace backsweep::cli
