#include "data/read_log.h"

#include <fmt/format.h>

#include <span>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "data/reading_error.h"
#include "data/text.h"

namespace backsweep::data {

ReadLog ReadLog::branch() const {
  ReadLog log(repair_);
  log.files_ = files_;
  return log;
}

void ReadLog::absorb(const ReadLog& other) {
  for (const std::string& text : other.notes) note(text);
  for (const std::string& text : other.warnings) warn(text);
  faults_.insert(faults_.end(), other.faults_.begin(), other.faults_.end());
}

std::uint32_t ReadLog::add_file(std::string name, Origin origin) {
  files_->push_back({std::move(name), origin});
  return files_->size() - 1;
}

std::string ReadLog::where(RowPlace place) const {
  const File& file = (*files_)[place.file];
  return is_converted(place.file) ? fmt::format("{}: row {}", file.name, place.line - 1)
                                  : fmt::format("{}:{}", file.name, place.line);
}

std::string ReadLog::describe(const FaultyRows& faulty) const {
  return where(faulty.first.front()) + ": " + finding(faulty);
}

std::string ReadLog::finding(const FaultyRows& faulty) const {
  const RowPlace head = faulty.first.front();
  if (faulty.count == 1) return faulty.example + " (1 row)";
  const bool converted = is_converted(head.file);
  std::vector<std::string> places;
  places.reserve(faulty.first.size() + 1);
  for (const RowPlace place : faulty.first) {
    places.push_back(place.file == head.file ? std::to_string(place.line - (converted ? 1 : 0)) : where(place));
  }
  if (faulty.count > places.size()) places.emplace_back("...");
  return fmt::format("{} ({} rows: {}{})", faulty.example, faulty.count, converted ? "" : "lines ", join(places, ", "));
}

void ReadLog::note(std::string text) {
  if (said_.insert(text).second) notes.push_back(std::move(text));
}

void ReadLog::warn(std::string text) {
  if (said_.insert(text).second) warnings.push_back(std::move(text));
}

void ReadLog::harmless(const FaultyRows& faulty, std::string_view outcome) {
  if (faulty.count > 0) warn(fmt::format("{}; {}", describe(faulty), outcome));
}

void ReadLog::bad(const FaultyRows& faulty, std::string_view mending, std::string_view other_remedy) {
  if (faulty.count == 0) return;
  if (repair_) {
    warn(spell("{}; `--repair` {}", describe(faulty), mending));
  } else {
    faults_.push_back(refusal(faulty, spell("correct the {}, or give `--repair`, which {}{}",
                                            noun(faulty.first.front()), mending, other_remedy)));
  }
}

void ReadLog::refuse_if_bad() const {
  if (faults_.empty()) return;
  std::vector<std::string> others;
  for (const NeedsReadOption& fault : std::span(faults_).subspan(1)) others.emplace_back(fault.what());
  const NeedsReadOption& first = faults_.front();
  throw NeedsReadOption(first.place(), first.finding(), first.remedy(), join(others, "\n"));
}

}  // namespace backsweep::data
