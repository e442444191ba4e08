#include "core/merged_warnings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

#include "core/count.h"

namespace backsweep {
namespace {

// As a whole word, so that the ticker V is not found in "Volume".
bool mentions_name(std::string_view text, std::string_view name) {
  const auto is_edge = [&](std::size_t at) {
    return at >= text.size() || std::isalnum(static_cast<unsigned char>(text[at])) == 0;
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (is_edge(at - 1) && is_edge(at + name.size())) return true;
  }
  return false;
}

void erase_between(std::string& text, char opening, char closing) {
  for (std::size_t from = 0; (from = text.find(opening, from)) != std::string::npos;) {
    const std::size_t to = text.find(closing, from + 1);
    if (to == std::string::npos) return;
    text.erase(from, to + 1 - from);
  }
}

// The words that a warning would also have for another symbol.
std::string common_wording(std::string warning, const SymbolWarnings& symbol) {
  if (const std::size_t at = warning.find(symbol.source); at != std::string::npos && !symbol.source.empty()) {
    // A digit takes its place, so that the word goes as every number does.
    if (at == 0 || symbol.source != symbol.name) warning.replace(at, symbol.source.size(), "0");
  }
  erase_between(warning, '"', '"');
  erase_between(warning, '(', ')');
  std::string wording;
  std::istringstream words(warning);
  for (std::string word; words >> word;) {
    if (word.find_first_of("0123456789/") != std::string::npos || mentions_name(word, symbol.name)) continue;
    // "1 bar" and "2 bars" are the same warning.
    std::erase_if(word, [](char letter) { return letter == ',' || letter == ';'; });
    if (word.ends_with('s')) word.pop_back();
    wording += word + " ";
  }
  return wording;
}

struct MergedWarning {
  std::string first;
  std::vector<std::string> names;
  bool is_same_for_all = true;

  std::string text(std::string_view noun) const {
    if (names.size() == 1) return mentions_name(first, names.front()) ? first : names.front() + ": " + first;
    return fmt::format("{} ({}){}: {}", count_of(names.size(), noun), a_few_of(names),
                       is_same_for_all ? "" : ", such as " + names.front(), first);
  }
};

}  // namespace

std::vector<std::string> merge_warnings(std::span<const SymbolWarnings> symbols, std::string_view noun) {
  if (symbols.size() == 1) return symbols.front().warnings;
  std::vector<MergedWarning> merged;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (const SymbolWarnings& symbol : symbols) {
    // Two warnings about one symbol are never merged with each other.
    std::map<std::string, int> repeats;
    for (const std::string& warning : symbol.warnings) {
      const std::string wording = common_wording(warning, symbol);
      const auto [place, is_new] = places.try_emplace({wording, repeats[wording]++}, merged.size());
      MergedWarning& entry = is_new ? merged.emplace_back(MergedWarning{warning}) : merged[place->second];
      entry.names.push_back(symbol.name);
      entry.is_same_for_all &= warning == entry.first;
    }
  }
  std::vector<std::string> texts(merged.size());
  std::ranges::transform(merged, texts.begin(), [&](const MergedWarning& entry) { return entry.text(noun); });
  return texts;
}

std::string a_few_of(std::span<const std::string> names) {
  constexpr std::size_t kMostNamed = 5;
  if (names.size() < 2) return names.empty() ? "" : names.front();
  if (names.size() > kMostNamed + 1) {
    return fmt::format("{} and {} more", fmt::join(names.first(kMostNamed), ", "),
                       with_commas(names.size() - kMostNamed));
  }
  return fmt::format("{} and {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

}  // namespace backsweep
