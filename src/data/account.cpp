#include "data/account.h"

#include <fmt/core.h>

#include <algorithm>

#include "backsweep/error.h"
#include "data/text.h"

namespace backsweep::data {
namespace {

void add_once(std::vector<std::string>& list, std::string text) {
  if (std::find(list.begin(), list.end(), text) == list.end()) list.push_back(std::move(text));
}

}  // namespace

std::uint32_t Account::add_file(std::string name, Origin origin) {
  files_.push_back({std::move(name), origin});
  return files_.size() - 1;
}

std::string Account::where(Place place) const {
  const File& file = files_[place.file];
  return is_converted(place.file) ? fmt::format("{}: row {}", file.name, place.line - 1)
                                  : fmt::format("{}:{}", file.name, place.line);
}

std::string Account::describe(const Tally& tally) const {
  const Place head = tally.first.front();
  const std::string start = where(head) + ": " + tally.example;
  if (tally.count == 1) return start + " (1 row)";
  const bool converted = is_converted(head.file);
  std::vector<std::string> places;
  places.reserve(tally.first.size() + 1);
  for (const Place place : tally.first) {
    places.push_back(place.file == head.file ? std::to_string(place.line - (converted ? 1 : 0)) : where(place));
  }
  if (tally.count > places.size()) places.emplace_back("...");
  return fmt::format("{} ({} rows: {}{})", start, tally.count, converted ? "" : "lines ", join(places, ", "));
}

void Account::note(std::string text) { add_once(notes, std::move(text)); }
void Account::warn(std::string text) { add_once(warnings, std::move(text)); }

void Account::harmless(const Tally& tally, std::string_view outcome) {
  if (tally.count > 0) warn(fmt::format("{}; {}", describe(tally), outcome));
}

void Account::bad(const Tally& tally, std::string_view mending) {
  if (tally.count == 0) return;
  if (repair_) {
    warn(fmt::format("{}; --repair {}", describe(tally), mending));
  } else {
    faults_.push_back(fmt::format("{}; correct the {}, or give --repair, which {}", describe(tally),
                                  noun(tally.first.front()), mending));
  }
}

void Account::refuse_if_bad() const {
  if (!faults_.empty()) throw InputError(join(faults_, "\n"));
}

}  // namespace backsweep::data
