#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "backsweep/error.h"
#include "data/containers/containers.h"
#include "data/containers/stream.h"
#include "data/read.h"
#include "data/text.h"

extern char** environ;

namespace backsweep::embedded {
std::string_view arrow_helper();
}

namespace backsweep::data {
namespace {

// The helper's input, output and errors. Unlike pipes, files cannot fill up and stall it.
using Streams = std::array<Stream, 3>;

std::string& default_python() {
  static std::string path;
  return path;
}

// A path that leads to this program's file, perhaps through links.
std::string own_program() {
#ifdef __APPLE__
  std::array<char, PATH_MAX> path{};
  std::uint32_t room = path.size();
  return _NSGetExecutablePath(path.data(), &room) == 0 ? path.data() : "";
#else
  return "/proc/self/exe";
#endif
}

// pip puts the command beside its environment's Python, which has pyarrow whether or not it is on the PATH.
std::string find_python() {
  if (const char* chosen = std::getenv("BACKSWEEP_PYTHON")) return chosen;
  if (!default_python().empty()) return default_python();
  std::error_code unknown;
  const auto beside = std::filesystem::canonical(own_program(), unknown).replace_filename("python3");
  return !unknown && std::filesystem::exists(beside, unknown) ? beside.string() : "python3";
}

// Python runs what it finds on its path, from its very start, so the current folder is kept off that path.
std::vector<std::string> helper_environment() {
  constexpr std::string_view kPath = "PYTHONPATH=";
  std::vector<std::string> variables{"PYTHONSAFEPATH=1", "PYTHONWARNINGS=ignore"};
  for (char** each = environ; *each != nullptr; ++each) {
    std::string& variable = variables.emplace_back(*each);
    if (!variable.starts_with(kPath)) continue;
    std::vector<std::string> folders;
    for (const std::string_view folder : split(*each + kPath.size(), ':')) {
      if (!folder.empty() && std::filesystem::path(folder).lexically_normal() != ".") folders.emplace_back(folder);
    }
    variable = std::string(kPath) + join(folders, ":");
  }
  return variables;
}

bool run_helper(const Streams& streams, std::size_t limit, const std::string& name) {
  std::string python = find_python();
  std::string flag = "-c", source(embedded::arrow_helper()), bytes = std::to_string(limit);
  const std::array<char*, 5> arguments{python.data(), flag.data(), source.data(), bytes.data(), nullptr};
  std::vector<std::string> variables = helper_environment();
  std::vector<char*> environment(variables.size() + 1);
  std::transform(variables.begin(), variables.end(), environment.begin(), [](auto& text) { return text.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < 3; ++target) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[target].get()), target);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(name,
                     fmt::format("Parquet and Feather need Python with pyarrow, and '{}' did not start: {}", python,
                                 std::strerror(error)),
                     "install them, or set BACKSWEEP_PYTHON");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

void set_default_python(std::string path) { default_python() = std::move(path); }

std::string arrow_to_csv(const File& file, UnpackBudget& budget) {
  const Streams streams{Stream(std::tmpfile()), Stream(std::tmpfile()), Stream(std::tmpfile())};
  const auto& [input, output, errors] = streams;
  if (!input || !output || !errors ||
      std::fwrite(file.bytes.data(), 1, file.bytes.size(), input.get()) != file.bytes.size() ||
      std::fseek(input.get(), 0, SEEK_SET) != 0) {
    throw Error(file.name, fmt::format("cannot write a temporary file: {}", std::strerror(errno)), "");
  }
  const bool done = run_helper(streams, budget.left(), file.name);
  std::FILE* result = done ? output.get() : errors.get();
  if (std::fseek(result, 0, SEEK_SET) != 0) throw Error(file.name, "cannot read a temporary file", "");
  std::string text = read_all(result, file.name);
  if (!done) {
    throw InputError(file.name,
                     fmt::format("cannot be read as Parquet or Feather: {}",
                                 text.empty() ? "Python stopped early" : printable(split(text, '\n').front(), 400)),
                     "");
  }
  budget.spend(file.bytes.size(), text.size(), file.name);
  return text;
}

}  // namespace backsweep::data
