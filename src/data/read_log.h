#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "data/reading_error.h"

namespace backsweep::data {

/// A line of one of the files being read.
struct RowPlace {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

/// What a table was before it was read. Only text has lines; the others have rows.
enum class Origin : std::uint8_t {
  kText,
  kConverted,  ///< Text made from another format, with one header line.
  kFrame,
};

/// The rows that share one fault.
struct FaultyRows {
  std::size_t count = 0;
  std::vector<RowPlace> first;
  std::string example;

  /// `describe` is called for the first row only.
  template <typename Describe>
  void add(RowPlace place, Describe describe) {
    if (count++ == 0) example = describe();
    if (first.size() < 5) first.push_back(place);
  }
};

/// Collects what was done to the data and what is wrong with it, so that one refusal names every fault.
class ReadLog {
 public:
  explicit ReadLog(bool repair) : repair_(repair) {}

  /// An empty log that shares this one's files. No file may be added while another thread uses one of the two.
  ReadLog branch() const;
  /// Adds all that another log holds, whatever its files.
  void absorb(const ReadLog& other);

  std::uint32_t add_file(std::string name, Origin origin);
  const std::string& name(std::uint32_t file) const { return (*files_)[file].name; }
  Origin origin(std::uint32_t file) const { return (*files_)[file].origin; }
  bool is_converted(std::uint32_t file) const { return origin(file) != Origin::kText; }
  /// "file" or "table"
  std::string_view noun(RowPlace place) const { return origin(place.file) == Origin::kFrame ? "table" : "file"; }
  /// "spy.csv:418"
  std::string where(RowPlace place) const;
  /// "spy.csv:418: the example (3 rows: lines 418, 420, 500)"
  std::string describe(const FaultyRows& faulty) const;
  /// The same, as the fields of an error.
  template <typename Refusal = NeedsReadOption>
  Refusal refusal(const FaultyRows& faulty, std::string_view remedy, std::string_view details = {}) const {
    return {where(faulty.first.front()), finding(faulty), remedy, details};
  }

  /// Repeats are dropped, as the files of a folder mostly say the same.
  void note(std::string text);
  void warn(std::string text);
  /// Warns of a fault that is mended without asking.
  void harmless(const FaultyRows& faulty, std::string_view outcome);
  /// Records a fault that only --repair mends. `mending` follows its name in a sentence: "drops such rows".
  /// A refusal ends with `other_remedy`.
  void bad(const FaultyRows& faulty, std::string_view mending, std::string_view other_remedy = "");
  /// Throws InputError with all that `bad` recorded, unless repair was asked for.
  void refuse_if_bad() const;

  std::vector<std::string> notes;
  std::vector<std::string> warnings;

 private:
  struct File {
    std::string name;
    Origin origin;
  };

  std::string finding(const FaultyRows& faulty) const;

  std::shared_ptr<std::vector<File>> files_ = std::make_shared<std::vector<File>>();
  std::vector<NeedsReadOption> faults_;
  std::set<std::string> said_;
  bool repair_;
};

}  // namespace backsweep::data
