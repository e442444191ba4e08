// The only file that includes CLI11, which is slow to compile.

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "backsweep/sweep.h"
#include "cli/arguments.h"
#include "core/suggest.h"

namespace backsweep::cli {
namespace {

bool is_positional(const OptionInfo& option) { return !option.name.starts_with("--"); }

std::string footer(const CommandInfo& command) {
  std::string text;
  if ((command.command & kTrade) != 0) {
    text =
        "Metrics (* shown by default). With order statements, a portfolio or a Pine script, profit is shown for\n"
        "pnl_pct, and profit_factor is of money:\n";
    for (const MetricInfo& metric : kMetrics) {
      text += fmt::format("  {:22}{} {}\n", metric.name, metric.is_default ? '*' : ' ', metric.meaning);
    }
    text += "\n";
  }
  return text + "Examples:\n" + std::string(command.examples);
}

void add_option(CLI::App& app, const OptionInfo& option) {
  const std::string name(option.name), help(option.help);
  if (is_positional(option)) {
    app.add_option(name, help)->expected(1, option.is(kRepeats) ? -1 : 1)->allow_extra_args(option.is(kRepeats));
  } else if (option.value.empty()) {
    app.add_flag(name, help)->disable_flag_override()->group(std::string(option.group));
  } else {
    // Repeats are collected, and judged later with a plainer message.
    app.add_option(name, help)->type_name(std::string(option.value))->take_all()->group(std::string(option.group));
  }
}

// CLI11 compares each new option with all before it, so only the commands among the words get theirs.
void describe(CLI::App& app, const std::vector<std::string_view>& words) {
  const auto formatter = std::make_shared<CLI::Formatter>();
  formatter->column_width(38);
  app.formatter(formatter);
  app.set_version_flag("--version", fmt::format("backsweep {}", version()));
  app.allow_extras()->require_subcommand(0, 1);
  std::string examples = "Examples:\n";
  for (const CommandInfo& command : kCommands) {
    CLI::App& sub = *app.add_subcommand(std::string(command.name), std::string(command.summary));
    sub.group("Commands")->footer(footer(command));
    const bool is_named = std::ranges::count(words, command.name) > 0;
    for (const OptionInfo& option : all_options()) {
      if (is_named && (option.commands & command.command) != 0) add_option(sub, option);
    }
    examples += fmt::format("{}\n", command.examples.substr(0, command.examples.find('\n')));
  }
  app.footer(examples + "\n'backsweep COMMAND --help' lists a command's options.");
}

[[noreturn]] void refuse_command(const std::vector<std::string>& extras) {
  std::vector<std::string> names;
  names.reserve(kCommands.size());
  for (const CommandInfo& command : kCommands) names.emplace_back(command.name);
  const std::string problem =
      extras.empty() ? "no command was given"
                     : fmt::format("'{}' is not a command{}", extras.front(), did_you_mean(extras.front(), names));
  throw InputError(problem + "\nTry 'backsweep sweep sma-cross demo', or see 'backsweep --help'.");
}

std::string describe_extra(const std::string& extra, const CommandInfo& command) {
  const std::string name = extra.substr(0, extra.find('='));
  std::vector<std::string> names;
  for (const OptionInfo& option : all_options()) {
    if (is_positional(option)) continue;
    if ((option.commands & command.command) != 0) {
      names.emplace_back(option.name);
    } else if (option.name == name) {
      return fmt::format("{} does not apply to {}; leave it out", name, command.name);
    }
  }
  if (extra.starts_with("--")) return fmt::format("unknown option '{}'{}", name, did_you_mean(name, names));
  return fmt::format(
      "unexpected argument '{}'; put quotes round a value with spaces, and -- before one that starts with -", extra);
}

Arguments collect(const CLI::App& app, const CommandInfo& command, const char* program) {
  const auto refuse = [&](const std::string& problem) {
    throw InputError(fmt::format("{}\nSee 'backsweep {} --help'.", problem, command.name));
  };
  for (const std::string& extra : app.remaining(true)) {
    if (extra != "--") refuse(describe_extra(extra, command));
  }
  const CLI::App& sub = *app.get_subcommands().front();
  Arguments arguments{program, command.command};
  for (const OptionInfo& option : all_options()) {
    if ((option.commands & command.command) == 0) continue;
    std::vector<std::string> values = sub.get_option(std::string(option.name))->results();
    // A listing needs no NAME, and a benchmark needs nothing else.
    if (values.empty() && is_positional(option) && !option.is(kRepeats) &&
        (option.name == "NAME") == (command.command == kBench)) {
      refuse(fmt::format("{} is missing: {}", option.name, option.help));
    }
    if (values.size() > 1 && !option.is(kRepeats)) refuse(fmt::format("{} is given twice; keep one", option.name));
    for (const std::string& value : values) {
      // A stray word is more often a piece of an unquoted value than a mistyped symbol.
      if (option.name == "MORE_DATA" && value != "-" && value != "demo" && value != "demo-universe" &&
          access(value.c_str(), F_OK) != 0) {
        refuse(describe_extra(value, command) + ". If it is another symbol, there is no such file");
      }
      if (value.empty() || (value.starts_with("--") && !is_positional(option))) {
        refuse(fmt::format("{} needs a value, but found '{}'", option.name, value));
      }
    }
    if (!values.empty()) arguments.given[option.name] = std::move(values);
  }
  return arguments;
}

}  // namespace

std::optional<Arguments> parse_command_line(int argc, char** argv) {
  CLI::App app("Backtests every combination of a trading strategy's parameters.", "backsweep");
  describe(app, {argv, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}\nSee 'backsweep --help'.", error.what()));
  }
  for (const CommandInfo& command : kCommands) {
    if (app.got_subcommand(std::string(command.name))) return collect(app, command, argv[0]);
  }
  refuse_command(app.remaining());
}

}  // namespace backsweep::cli
