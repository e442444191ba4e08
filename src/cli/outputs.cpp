#include "cli/outputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "backsweep/error.h"
#include "data/containers/files.h"

namespace backsweep::cli {
namespace {

extern "C" void on_signal(int number) {
  remove_drafts();
  if (number == SIGINT) {
    constexpr std::string_view kMessage = "\nerror: interrupted\n";
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

Format format_of_file(const std::string& path) {
  if (path.ends_with(".json")) return Format::kJson;
  for (const char* ending : {".parquet", ".feather", ".xlsx", ".xls", ".gz", ".zip", ".zst"}) {
    if (path.ends_with(ending))
      throw InputError(fmt::format("{}: {} files cannot be written; end the name in .csv or .json", path, ending));
  }
  return path.ends_with(".txt") ? Format::kTable : Format::kCsv;
}

}  // namespace

Format format_from(const Arguments& arguments) {
  if (!arguments.has("--format")) {
    return arguments.has("--output") ? format_of_file(arguments.text("--output")) : Format::kTable;
  }
  const std::string name = arguments.text("--format");
  if (name == "table") return Format::kTable;
  if (name == "csv") return Format::kCsv;
  if (name == "json") return Format::kJson;
  throw InputError(fmt::format("--format: unknown value '{}'; choose from table, csv, json", name));
}

Sink Outputs::open(std::string_view option) {
  const std::string path = arguments_.text(option, "-");
  OutputFile& file = files_.emplace_back(option, path);
  const auto refuse_if = [&](bool clashes, std::string_view other) {
    if (!clashes) return;
    throw InputError(fmt::format("{}: '{}' is also {}, which would be lost; choose another path", option, path, other));
  };
  for (const OutputFile& other : files_)
    refuse_if(&other != &file && !file.target().empty() && other.target() == file.target(), "another output");
  for (const std::string_view input : {"STRATEGY", "DATA", "MORE_DATA", "--strategy", "--funding", "--with",
                                       "--members", "--instruments", "--checkpoint", "--benchmark", "--compare"}) {
    for (const std::string& value : arguments_.all(input)) {
      const bool has_name = input == "--with" || (input == "--funding" && access(value.c_str(), F_OK) != 0);
      const std::size_t equals = input == "--with" ? value.find('=') : value.rfind('=');
      for (const std::string& each : data::files_read_at(has_name ? value.substr(equals + 1) : value)) {
        refuse_if(file.would_change(each), "an input");
      }
    }
  }
  return [&file](std::string_view text) { file.write(text); };
}

TableSink Outputs::open_table_if_given(std::string_view option) {
  if (!arguments_.has(option)) return {};
  const Format format = format_of_file(arguments_.text(option));
  return [sink = open(option), format](const Table& table) { write_table(table, format, sink); };
}

void Outputs::commit() {
  for (OutputFile& file : files_) file.close();
  for (OutputFile& file : files_) file.commit();
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_RDONLY);
  }
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // So that a write past a size limit fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace backsweep::cli
