#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/time.h"
#include "backsweep/trade_list.h"
#include "backsweep/universe.h"

namespace backsweep {

/// Settles what a file leaves open. An empty string means: work it out, and refuse if that is ambiguous.
struct ReadOptions {
  /// Roles by header or by position from 1 (`time=Datum,close=5`), or every column in order (`time,-,close`).
  std::string columns;
  /// `dmy`, `mdy` or `ymd`; an epoch unit `s`, `ms`, `us` or `ns`; `excel`; or a pattern such as `%d.%m.%Y %H:%M`.
  std::string time_format;
  /// The decimal mark: `.` or `,`.
  std::string decimal;
  /// The zone of times written without one: `America/New_York`, `UTC` or an offset such as `+02:00`.
  std::string timezone;
  /// Mend or drop bad rows, with a warning for each kind, instead of refusing the file.
  bool repair = false;
  /// Scale open, high, low and close by the adjusted close, or with none, for the dividends and splits that they show.
  bool adjusted = false;
  /// The same, but data with no adjusted close is read as it is.
  bool adjusted_if_present = false;
  /// Which moment of a bar its time marks.
  Times times = Times::kAuto;
  /// Of text that is not UTF-8, by a name that iconv knows: `utf-16`, `gbk`, `windows-1251`.
  std::string encoding;
  /// What a blank reads as in the user's own columns: `last` or `zero`, for all or by name (`entries=zero,last`).
  std::string blanks;
  /// What the prices are divided by, where they are stored as whole numbers. 0 leaves them, and warns if they look so.
  double price_divisor = 0;
  /// The rows are trades, with one price each, to be merged into bars of this length. It must divide a day.
  Time trade_bars = 0;
  /// The same, but only for rows that can be nothing but trades.
  Time trade_bars_if_needed = 0;
  /// Keep prices that are negative or 0, as spreads and back-adjusted futures have.
  bool allow_negative = false;
  /// The most that reading may use. 0 is one for each core.
  int threads = 0;

  /// Those that also hold for another file of the same call. One file's layout says nothing of another's.
  ReadOptions for_other_files() const {
    return {.timezone = timezone,
            .repair = repair,
            .adjusted_if_present = adjusted || adjusted_if_present,
            .trade_bars_if_needed = trade_bars != 0 ? trade_bars : trade_bars_if_needed,
            .threads = threads};
  }
};

/// How one column of the file was understood.
struct ColumnReading {
  std::string header;  ///< As written; `column 3` where there is none.
  std::string name;    ///< `time`, `open`, ... or what a strategy calls it. Empty if the column is not used.
  std::string note;    ///< Its format, or why it is not used.
};

/// Steps between bars that are longer than the interval.
struct Gaps {
  std::size_t count = 0;
  Time longest = 0;        ///< From one bar's time to the next one's.
  Time longest_after = 0;  ///< The time of the bar before the longest gap.
};

/// Bars, and an account of how they were read.
struct Reading {
  Bars bars;
  std::vector<std::string> warnings;
  std::vector<std::string> layout;  ///< Short notes: `gzip`, `separated by semicolons`, `newest first`.
  std::vector<ColumnReading> columns;
  Gaps gaps;
};

/// Reads a price file, a folder or zip of them, standard input (`-`) or the bundled series (`demo`).
/// Throws InputError if the data is damaged or can be read in more than one way.
Reading read_bars(const std::string& path, const ReadOptions& options = {});

/// Reads a funding history: a column of times and one of rates, as fractions or with a percent sign.
Funding read_funding(const std::string& path, const ReadOptions& options = {});

/// What a path is taken for, where it could hold one symbol or several.
enum class Expect : std::uint8_t {
  kUniverse,   ///< A folder or zip has a file for each symbol, and a column headed C may be a ticker's closes.
  kEither,     ///< As kSeries, unless the data is much more likely a universe.
  kSeries,     ///< A path is one symbol, read as by `read_bars`, unless it can only be several.
  kOneSymbol,  ///< A path that holds several symbols is refused.
};

struct UniverseOptions {
  std::vector<std::string> symbols;  ///< The ones to keep, which implies kUniverse. Empty keeps all.
  Expect expect = Expect::kUniverse;
};

/// Symbols, and an account of how they were read.
struct UniverseReading {
  Universe universe;
  std::vector<std::string> warnings;  ///< One that holds for many symbols is here once.
  std::vector<std::string> layout;
  std::vector<ColumnReading> columns;  ///< Of the first symbol that was given.
  std::vector<Gaps> gaps;              ///< For each symbol.
  std::vector<std::size_t> order;      ///< The symbols' positions, in the order of the paths that hold them.
};

/// Reads files with a symbol each, folders or zips of them, long tables with a symbol column, wide tables of closes,
/// yfinance's tables, or the bundled `demo-universe`. Throws InputError.
UniverseReading read_universe(const std::vector<std::string>& paths, const ReadOptions& options = {},
                              const UniverseOptions& universe = {});

/// Reads a table of symbols, their first dates in an index, and their last dates or blanks.
Members read_members(const std::string& path, const ReadOptions& options = {});

/// Reads a table of `symbol` and any of `point_value`, `lot`, `tick` and `fee_per_unit`. A blank keeps the default.
std::vector<Instrument> read_instruments(const std::string& path, const ReadOptions& options = {});

/// Reads TradingView's exported list of trades. `options.timezone` is that of the chart that it came from.
TradeList read_trade_list(const std::string& path, const ReadOptions& options = {});

}  // namespace backsweep
