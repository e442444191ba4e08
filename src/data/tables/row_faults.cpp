#include "data/tables/row_faults.h"

#include <algorithm>

#include "core/spelling.h"
#include "data/numbers.h"
#include "data/text.h"

namespace backsweep::data {

void RowFaults::add_timeless(const TableRow& record) {
  constexpr std::size_t kLongestFooter = 20;
  if (layout_.rows.frame() != nullptr) {
    if (layout_.rows.typed(layout_.columns[kTime]) == nullptr) return reject_time(record);
    return not_times_.add(record.place, [] { return "the time is blank, or not from the year 1 to 9999"; });
  }
  if (record.cells == layout_.header.cells) return headers_.add(record.place, [] { return "the header is repeated"; });
  if (std::all_of(record.cells.begin(), record.cells.end(), is_blank)) return add_blank(record);
  const std::string_view time = record[layout_.columns[kTime]];
  const std::size_t price = layout_.wide.empty() ? layout_.columns[wanted_] : layout_.wide.front().column;
  const bool is_prose = !time.empty() && !is_digit(time.front()) && !any_number(record[price]);
  if ((!has_digit(time) || is_prose) && footer_.size() < kLongestFooter) return footer_.push_back(record);
  reject_footer();
  reject_time(record);
}

void RowFaults::add_blank(const TableRow& record) {
  unpriced.add(record.place, [] { return "no values"; });
}

void RowFaults::reject_time(const TableRow& record) {
  not_times_.add(record.place, [&] {
    return spell("{} is not a time (the column is read as {}; see `--time-format`)", quote(times_.text(record)),
                 times_.description());
  });
}

void RowFaults::report(std::size_t sound_rows, ReadLog& log) {
  if (sound_rows == 0) reject_footer();
  // Dropping most of a table would hide a wrong reading of it.
  for (const FaultyRows* faulty : {&not_times_, &misshapen, &not_numbers, &nameless}) {
    if (faulty->count > sound_rows) {
      throw log.refusal(*faulty, spell("most rows are like this. Correct the {}, or check `--columns`",
                                       log.noun(faulty->first.front())));
    }
    log.bad(*faulty, "drops such rows");
  }
  log.bad(not_prices, "takes such cells as blank");
  FaultyRows footer;
  for (const TableRow& record : footer_) {
    footer.add(record.place, [&] { return "a row with no time, starting " + quote(record[0]) + ", ends the table"; });
  }
  for (const FaultyRows* faulty : {&unpriced, &headers_, &footer}) log.harmless(*faulty, "left out");
}

}  // namespace backsweep::data
