#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "data/numbers.h"
#include "data/reading_error.h"
#include "data/tables/layout.h"
#include "data/tables/rate_column.h"
#include "data/tables/role_advice.h"
#include "data/text.h"
#include "data/times/epochs.h"
#include "data/times/stamps.h"

namespace backsweep::data {
namespace {

bool is_time_of_day_or_digits(std::string_view cell) {
  return is_time_of_day(cell) || (cell.size() <= 6 && std::all_of(cell.begin(), cell.end(), is_digit));
}

class Assigner {
 public:
  Assigner(Layout& layout, const std::string& file, Role wanted, bool allow_negative)
      : layout_(layout), file_(file), wanted_(wanted), allow_negative_(allow_negative) {
    layout_.columns.fill(kAbsent);
    for (const std::string& header : layout_.headers) meanings_.push_back(meaning_of(header));
  }

  void from_option(std::string_view option) {
    const std::vector<std::string_view> items = split(option, ',');
    const bool in_order = option.find('=') == std::string_view::npos;
    if (in_order && items.size() > width()) {
      throw InputError(mention("--columns"),
                       fmt::format("names {} columns, but {} has {}", items.size(), file_, width()), "");
    }
    for (std::size_t index = 0; index < items.size(); ++index) {
      const std::string_view item = items[index];
      if (in_order) {
        name_column(index, item);
        continue;
      }
      const std::size_t equals = item.find('=');
      if (equals == std::string_view::npos) {
        throw InputError(mention("--columns"), fmt::format("{} has no '='", quote(item)), "write time=Date,close=5");
      }
      give(role_named(trim(item.substr(0, equals))), column_named(trim(item.substr(equals + 1))));
    }
  }

  void find_time() {
    if (!layout_.has(kTime)) layout_.columns[kTime] = best_time_column();
    if (!layout_.has(kTime)) refuse_missing(layout_, file_, kTime);
    // A column that holds a time of day already is whole, unless that is always midnight.
    const bool whole = layout_.mostly(layout_.columns[kTime], [](std::string_view cell) {
      Stamp stamp;
      const bool is_stamp = read_stamp(cell, DateOrder::kYmd, stamp) || read_stamp(cell, DateOrder::kDmy, stamp);
      return is_stamp ? stamp.wall % kDay != 0 : any_number(cell).value_or(0) >= 1e8;
    });
    for (std::size_t column = 0; column < width() && !whole && !layout_.has(kClock); ++column) {
      const bool named = means(column, kTime) && lower(layout_.headers[column]) != "day";
      if (layout_.is_free(column) && layout_.mostly(column, named ? is_time_of_day_or_digits : is_time_of_day))
        layout_.columns[kClock] = column;
    }
  }

  void from_headers(ReadLog& log) {
    if (!layout_.has(kSymbol)) layout_.columns[kSymbol] = best_named(kSymbol);
    if (wanted_ == kRate) {
      if (!layout_.has(kRate)) layout_.columns[kRate] = find_rate_column(layout_, file_, log);
      return;
    }
    const bool is_close_given = layout_.has(kClose);
    side_ = quote_side();
    for (const Role role : {kOpen, kHigh, kLow, kClose, kVolume, kAdjustedClose}) {
      if (!layout_.has(role)) layout_.columns[role] = best_named(role);
    }
    if (!layout_.has(kClose) && !layout_.has(kOpen)) layout_.columns[kClose] = layout_.columns[kAdjustedClose];
    if (side_ != QuoteSide::kNone && !is_close_given) warn_of_side(log);
  }

  // A lone column of numbers is the close. Four or more with no header are open, high, low, close and volume.
  void by_position(ReadLog& log) {
    std::vector<std::size_t> numeric;
    const bool headless = layout_.header.cells.empty();
    for (std::size_t column = headless ? layout_.columns[kTime] : 0; column < width(); ++column) {
      if (layout_.is_free(column) && layout_.mostly(column, any_number)) numeric.push_back(column);
    }
    const bool has_prices = layout_.has(kOpen) || layout_.has(kHigh) || layout_.has(kLow);
    if (numeric.size() == 1 && !has_prices) {
      layout_.columns[kClose] = numeric.front();
      log.warn("no column is named close, so the only one with numbers is used");
      return;
    }
    if (!headless || has_prices || numeric.size() < 4) refuse_missing(layout_, file_, kClose, allow_negative_);
    std::copy_n(numeric.begin(), 4, layout_.columns.begin());
    if (numeric.size() > 4 && !layout_.has(kVolume)) layout_.columns[kVolume] = numeric[4];
    check_assumed_order(layout_, file_, allow_negative_);
    log.warn(
        spell("there is no header, so the columns after the time are taken as open, high, low, close{}; "
              "if they are not, name them with `--columns`",
              layout_.has(kVolume) ? ", volume" : ""));
  }

 private:
  std::size_t width() const { return layout_.headers.size(); }
  bool means(std::size_t column, Role role) const { return meanings_[column] && meanings_[column]->role == role; }

  static Role role_named(std::string_view name) {
    const auto found = std::find(kRoleNames.begin(), kRoleNames.end(), lower(name) == "date" ? "time" : lower(name));
    if (found != kRoleNames.end()) return static_cast<Role>(found - kRoleNames.begin());
    throw InputError(mention("--columns"), fmt::format("{} is not a role", quote(name)),
                     fmt::format("the roles are {}", join({kRoleNames.begin(), kRoleNames.end()}, ", ")));
  }

  std::size_t column_named(std::string_view name) const {
    const auto& headers = layout_.headers;
    auto found = std::find(headers.begin(), headers.end(), name);
    if (found == headers.end()) {
      found = std::find_if(headers.begin(), headers.end(), [&](auto& header) { return lower(header) == lower(name); });
    }
    if (found != headers.end()) return found - headers.begin();
    std::size_t position = 0;
    const char* const end = std::from_chars(name.data(), name.data() + name.size(), position).ptr;
    if (end == name.data() + name.size() && position - 1 < width()) return position - 1;
    throw InputError(mention("--columns"), fmt::format("{} has no column {}", file_, quote(name)),
                     fmt::format("give a header, or a position from 1 to {}{}", width(), did_you_mean(name, headers)));
  }

  void give(Role role, std::size_t column) {
    // In `date,time,...` the second is the time of day.
    if (role == kTime && layout_.has(kTime)) role = kClock;
    if (layout_.has(role))
      throw InputError(mention("--columns"), fmt::format("names {} twice", kRoleNames[role]), "name it once");
    layout_.columns[role] = column;
  }

  void name_column(std::size_t column, std::string_view name) {
    layout_.ignored[column] = name.empty() || name == "-";
    if (layout_.ignored[column]) return;
    if (lower(name) == "date" || std::find(kRoleNames.begin(), kRoleNames.end(), lower(name)) != kRoleNames.end()) {
      return give(role_named(name), column);
    }
    layout_.headers[column] = name;
    meanings_[column].reset();
  }

  std::size_t best_time_column() const {
    if (layout_.is_indexed_by_time && layout_.is_free(0)) return 0;
    std::size_t best = kAbsent;
    int least = 100;
    for (std::size_t column = 0; column < width(); ++column) {
      const bool named = means(column, kTime);
      if (!layout_.is_free(column)) continue;
      // Large numbers under a name such as Volume are no times.
      const bool is_numeric = !named && layout_.mostly(column, any_number);
      if (is_numeric && (meanings_[column] || (column > 0 && !layout_.header.cells.empty()))) continue;
      int doubt = named ? meanings_[column]->doubt : 10;
      // Snapshots of a rate also have the time at which they were taken.
      const bool is_settlement =
          is_among(join(header_words(layout_.headers[column]), ""), "fundingtimestamp fundingdatetime");
      if (wanted_ == kRate && is_settlement) doubt = 0;
      if (!layout_.mostly(column, looks_like_time)) {
        if (!named || layout_.mostly(column, is_time_of_day)) continue;
        doubt += 30;
      } else if (is_numeric && layout_.mostly(column, [](auto cell) { return cell.size() < 8; })) {
        doubt += 5;
      }
      if (layout_.mostly(column, is_rounded_count)) doubt += 12;
      if (doubt < least) best = column;
      least = std::min(least, doubt);
    }
    return best;
  }

  std::size_t best_named(Role role) const {
    std::vector<std::pair<int, std::size_t>> ranked;
    for (std::size_t column = 0; column < width(); ++column) {
      if (!can_be(column, role)) continue;
      const bool unused = role == kVolume && std::none_of(layout_.sample.begin(), layout_.sample.end(), [&](auto& row) {
                            return any_number(row[column]).value_or(0) != 0;
                          });
      ranked.emplace_back(meanings_[column]->doubt + (unused ? 10 : 0), column);
    }
    if (ranked.empty()) return kAbsent;
    const auto is_unfit = [&](const auto& each) { return !layout_.mostly(each.second, any_number); };
    if (ranked.size() > 1 && role != kSymbol && !std::all_of(ranked.begin(), ranked.end(), is_unfit)) {
      std::erase_if(ranked, is_unfit);
    }
    std::sort(ranked.begin(), ranked.end());
    // Base volume comes before quote volume, but of two closes neither is the natural one.
    if (ranked.size() > 1 && ranked[0].first == ranked[1].first && role <= kClose && !is_unfit(ranked[0])) {
      const std::size_t one = ranked[0].second, other = ranked[1].second;
      throw NeedsReadOption(
          file_,
          fmt::format("columns {} ({}) and {} ({}) could each be the {}", one + 1, layout_.label(one), other + 1,
                      layout_.label(other), kRoleNames[role]),
          fmt::format("choose with {}", mention("--columns", fmt::format("{}={}", kRoleNames[role], one + 1))));
    }
    return ranked.front().second;
  }

  // A guessed name must also fit the values: `new_high` may be a flag, and `close_reason` text.
  bool can_be(std::size_t column, Role role) const {
    if (!layout_.is_free(column) || !means(column, role)) return false;
    if (role <= kClose && meanings_[column]->side != side_) return false;
    if (role == kSymbol || meanings_[column]->doubt < kPartOfHeader) return true;
    const auto& sample = layout_.sample;
    const auto holds = [&](auto test) {
      return std::any_of(sample.begin(), sample.end(), [&](const TableRow& row) { return test(row[column]); });
    };
    if (!holds([](std::string_view cell) { return !is_blank(cell); })) return true;
    const bool is_flag = holds([](std::string_view cell) { return cell == "0"; }) &&
                         holds([](std::string_view cell) { return cell == "1"; }) &&
                         !holds([](std::string_view cell) { return cell != "0" && cell != "1" && !is_blank(cell); });
    return !is_flag && holds(any_number);
  }

  // All four prices come from one side: that of the close that was named, or else of the surest close.
  QuoteSide quote_side() const {
    if (layout_.has(kClose)) return meanings_[layout_.columns[kClose]].value_or(Meaning{}).side;
    std::optional<std::pair<int, QuoteSide>> best;
    for (std::size_t column = 0; column < width(); ++column) {
      if (!layout_.is_free(column) || !means(column, kClose) || !layout_.mostly(column, any_number)) continue;
      const std::pair rank{meanings_[column]->doubt, meanings_[column]->side};
      if (!best || rank < *best) best = rank;
    }
    return best ? best->second : QuoteSide::kNone;
  }

  void warn_of_side(ReadLog& log) const {
    for (std::size_t column = 0; column < width(); ++column) {
      if (!layout_.is_free(column) || !means(column, kClose) || !layout_.mostly(column, any_number)) continue;
      const QuoteSide other = meanings_[column]->side;
      if (other == side_ || other == QuoteSide::kNone) continue;
      log.warn(
          spell("the {} prices are used, and no spread is charged unless `--slippage-pct` adds one; "
                "{} takes the {} prices",
                kQuoteSideNames[static_cast<int>(side_)], mention("--columns", fmt::format("close={}", column + 1)),
                kQuoteSideNames[static_cast<int>(other)]));
      return;
    }
  }

  Layout& layout_;
  const std::string& file_;
  Role wanted_;
  bool allow_negative_;
  QuoteSide side_ = QuoteSide::kNone;
  std::vector<std::optional<Meaning>> meanings_;
};

}  // namespace

void assign_roles(Layout& layout, const std::string& file, Role wanted, const ReadOptions& options, ReadLog& log) {
  Assigner assigner(layout, file, wanted, options.allow_negative);
  if (!options.columns.empty()) assigner.from_option(options.columns);
  assigner.find_time();
  assigner.from_headers(log);
  if (!layout.has(wanted)) assigner.by_position(log);
  if (layout.has_foreign_header() && options.columns.empty()) {
    log.warn(fmt::format("the header is not UTF-8, so a column may have been missed; {}", encoding_advice()));
  }
}

}  // namespace backsweep::data
