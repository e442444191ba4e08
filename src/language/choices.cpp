#include "language/choices.h"

#include <algorithm>

#include "language/labels.h"

namespace backsweep::language {

Choices choices_of(const Statement& param, const Source& strategy, std::span<const Parameter> given,
                   std::list<Source>& sources) {
  const bool is_text = param.labels.front().find_first_of("\"'") == 0;
  std::vector<std::string> declared;
  declared.reserve(param.labels.size());
  for (const std::string_view label : param.labels) declared.emplace_back(is_text ? unquoted(label) : label);

  Choices choices{.labels = declared};
  if (const auto own = std::ranges::find(given, param.name, &Parameter::name); own != given.end()) {
    choices.labels = labels_of(*own);
    const std::vector<std::string> truths{"true", "false"};
    const std::vector<std::string>& known = is_text ? declared : truths;
    for (std::string& label : choices.labels) {
      if (is_text || std::ranges::all_of(declared, is_truth)) label = known[find_label(label, known, place_of(*own))];
      if (is_text) continue;
      const Source& source = sources.emplace_back(Source{place_of(*own), label});
      choices.names.push_back({&source, source.text});
    }
  }
  if (is_text) {
    choices.texts = choices.labels;
    choices.texts.insert(choices.texts.end(), declared.begin(), declared.end());
    return choices;
  }
  // The line's own names stay in use, so that giving one of them does not make the others look forgotten.
  for (const std::string_view name : param.labels) {
    if (std::ranges::find(choices.names, name, &TextPlace::text) == choices.names.end())
      choices.names.push_back({&strategy, name});
  }
  return choices;
}

}  // namespace backsweep::language
