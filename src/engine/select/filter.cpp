#include "engine/select/filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "engine/setup/names.h"
#include "language/choices.h"
#include "language/labels.h"
#include "language/syntax.h"

namespace backsweep {

// The strategy language reads the text. This takes from its tree what a condition on rows may hold.
class Filter::Reader {
 public:
  Reader(Filter& filter, const language::Script& script, const MetricMenu& menu,
         std::span<const std::string> more_columns)
      : filter_(filter), script_(script), menu_(menu), names_(menu.names()), metric_count_(names_.size()) {
    names_.insert(names_.end(), menu.parameters().begin(), menu.parameters().end());
    names_.insert(names_.end(), more_columns.begin(), more_columns.end());
  }

  std::size_t condition(language::NodeId id) {
    const language::Node& written = script_.nodes[id];
    const std::string_view sign = written.kind == language::Node::Kind::kBinary ? written.text : "";
    Node node;
    if (sign == "and" || sign == "or") {
      node = {.kind = sign == "and" ? Node::Kind::kAll : Node::Kind::kAny};
      for (const language::NodeId part : written.args) node.parts.push_back(condition(part));
    } else {
      node = {.if_less = sign == "<" || sign == "<=" || sign == "!=",
              .if_equal = sign == "<=" || sign == "==" || sign == ">=",
              .if_greater = sign == ">" || sign == ">=" || sign == "!="};
      if (!node.if_less && !node.if_equal && !node.if_greater) fail(written, "a comparison");
      const language::Node &left = script_.nodes[written.args[0]], &right = script_.nodes[written.args[1]];
      const std::vector<std::string> left_labels = labels_named(left);
      const std::vector<std::string> labels = left_labels.empty() ? labels_named(right) : left_labels;
      if (!labels.empty() && node.if_less != node.if_greater) fail(written, "== or !=, since names have no order,");
      node.left = labels.empty() || !left_labels.empty() ? operand(left) : label(left, labels);
      node.right = left_labels.empty() ? operand(right) : label(right, labels);
    }
    filter_.nodes_.push_back(std::move(node));
    return filter_.nodes_.size() - 1;
  }

 private:
  [[noreturn]] static void fail(const language::Node& found, std::string_view expected) {
    throw InputError(mention("--where"), fmt::format("expected {} but found '{}'", expected, found.extent),
                     "write it like 'trades >= 30 and sharpe > 1'");
  }

  // Empty unless it is a parameter that has some.
  std::vector<std::string> labels_named(const language::Node& written) const {
    if (written.kind != language::Node::Kind::kName) return {};
    return menu_.labels(std::ranges::find(menu_.parameters(), written.text) - menu_.parameters().begin());
  }

  static Operand label(const language::Node& written, std::span<const std::string> labels) {
    const bool is_quoted = written.kind == language::Node::Kind::kQuoted;
    const std::string_view text = is_quoted ? language::unquoted(written.text) : written.extent;
    return {.number = static_cast<double>(find_label(text, labels, mention("--where")))};
  }

  Operand operand(const language::Node& written) {
    using Kind = language::Node::Kind;
    if (written.kind == Kind::kName) return named(written.text);
    const bool is_negated = written.kind == Kind::kUnary && written.text == "-";
    const language::Node& number = is_negated ? script_.nodes[written.args[0]] : written;
    if (number.kind != Kind::kNumber) fail(written, "a metric, a parameter or a number");
    return {.number = is_negated ? -number.value : number.value};
  }

  Operand named(std::string_view name) {
    const std::size_t index = find_name(name, names_, mention("--where"), "metric or parameter");
    if (index >= metric_count_) return {Operand::Kind::kParameter, index - metric_count_};
    if (std::count(names_.begin(), names_.end(), name) > 1) {
      throw InputError(mention("--where"), fmt::format("'{}' is both a metric and a parameter", name),
                       "rename the parameter");
    }
    const Metric metric = menu_.find(name, mention("--where"));
    filter_.needs_.add(metric);
    return {Operand::Kind::kMetric, static_cast<std::size_t>(metric)};
  }

  Filter& filter_;
  const language::Script& script_;
  const MetricMenu& menu_;
  std::vector<std::string> names_;  // The metrics, then the other columns.
  std::size_t metric_count_;
};

Filter::Filter(std::string_view text, const MetricMenu& menu, std::span<const std::string> more_columns) {
  if (text.size() > kLongestText) {
    throw InputError(mention("--where"), fmt::format("{} bytes are past the limit of {}", text.size(), kLongestText),
                     "shorten it");
  }
  Source source{mention("--where"), std::string(text)};
  std::ranges::replace_if(
      source.text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  source.text.erase(0, source.text.find_first_not_of(' '));
  if (source.text.empty()) return;
  if (const std::size_t comma = source.text.find_first_of(",\"'");
      comma != std::string::npos && source.text[comma] == ',') {
    language::TextPlace{&source, std::string_view(source.text).substr(comma, 1)}.fail(
        "a condition has no commas; write a number like 5.5 or 1000, and join comparisons with 'and' or 'or'");
  }
  const language::Script script = language::parse_expression(source);
  Reader(*this, script, menu, more_columns).condition(script.statements.front().result);
}

bool Filter::reads(std::size_t column) const {
  const auto is_it = [&](const Operand& each) {
    return each.kind == Operand::Kind::kParameter && each.index == column;
  };
  return std::ranges::any_of(nodes_, [&](const Node& node) { return is_it(node.left) || is_it(node.right); });
}

bool Filter::holds(const Node& node, std::span<const double> parameters, const Outcome& outcome) const {
  const auto part_holds = [&](std::size_t part) { return holds(nodes_[part], parameters, outcome); };
  if (node.kind == Node::Kind::kAll) return std::all_of(node.parts.begin(), node.parts.end(), part_holds);
  if (node.kind == Node::Kind::kAny) return std::any_of(node.parts.begin(), node.parts.end(), part_holds);
  const auto value = [&](const Operand& operand) {
    if (operand.kind == Operand::Kind::kNumber) return operand.number;
    return operand.kind == Operand::Kind::kMetric ? outcome.metrics[operand.index] : parameters[operand.index];
  };
  const double left = value(node.left), right = value(node.right);
  return (node.if_less && left < right) || (node.if_equal && left == right) || (node.if_greater && left > right);
}

}  // namespace backsweep
