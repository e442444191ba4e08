#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <functional>
#include <numeric>

#include "core/parallel.h"
#include "core/split_mix.h"
#include "data/containers/stream.h"
#include "reading.h"

namespace backsweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Enough for several blocks.
constexpr int kTableRows = 6000;
const std::string kFiller(80, 'x');

Time time_of(int row) { return 1'700'000'040 * kSecond + row * kMinute; }

std::string table_of(std::string header, const std::function<std::string(int)>& line) {
  for (int row = 0; row < kTableRows; ++row) header += line(row);
  return header;
}

// All that a user could see of a reading.
std::string outcome_of(const std::string& text, const ReadOptions& options) try {
  const UniverseReading reading = read_symbols_text(text, options);
  std::string all = fmt::format("{} {}", reading.warnings, reading.layout);
  for (const auto& [name, bars] : reading.universe.symbols()) {
    const BarColumns& own = bars.columns();
    all += fmt::format("{} {} {} {}", name, own.time, own.close, own.volume);
    for (const Column& column : own.extra) all += fmt::format("{} {}", column.name, column.values);
  }
  return all;
} catch (const InputError& error) {
  return error.what();
}

TEST(ReadingThreads, ARowInsideQuotesIsNoRow) {
  const std::string text = table_of("time,close,note\n", [](int row) {
    const std::string time = format_time(time_of(row));
    return fmt::format("{0},{1},\"{2}\n{0},7,x\n{0},7,x\n\"\n", time, row == 5000 ? "oops" : std::to_string(row + 1000),
                       kFiller);
  });
  EXPECT_THAT(refusal(text, {.threads = 3}), HasSubstr("f:20002: close is \"oops\", not a number (1 row)"));
  std::vector<double> expected(kTableRows);
  std::iota(expected.begin(), expected.end(), 1000);
  std::erase(expected, 6000);
  EXPECT_EQ(read_text(text, {.repair = true, .threads = 3}).bars.columns().close, expected);
}

TEST(ReadingThreads, LinesAreCountedUnderEveryLineEnd) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string text = table_of(fmt::format("time,close,note{}", end), [&](int row) {
      return fmt::format("{0},{1},{2}{3}{3}", format_time(time_of(row)), row % 2000 == 1999 ? 0 : 1, kFiller, end);
    });
    EXPECT_THAT(refusal(text, {.threads = 3}), HasSubstr("(3 rows: lines 4000, 8000, 12000)"));
  }
}

TEST(ReadingThreads, TheFirstErrorInTheFileIsGiven) {
  const std::string text = table_of("time,symbol,close,note\n", [](int row) {
    return fmt::format("{},{},1.5,{}{}\n", format_time(time_of(row)), row < 3000 ? "A" : "B", row == 4500 ? "\"" : "",
                       kFiller);
  });
  EXPECT_THAT(refusal(text, {.threads = 3}), HasSubstr("f:3002: the symbol changes"));
  EXPECT_THAT(outcome_of(text, {.threads = 3}), HasSubstr("f:4502: a quote is never closed"));
}

TEST(ReadingThreads, TheLimitOnCellsIsPassedAtOneRow) {
  std::string text = "time,close";
  for (int column = 0; column < 1000; ++column) text += fmt::format(",c{}", column);
  for (int row = 0; row < 4020; ++row) {
    const bool is_whole = row < 1100 || row >= 3990;
    text += fmt::format("\n{},1.5{}", format_time(time_of(row)), std::string(is_whole ? 1000 : 0, ','));
  }
  EXPECT_THAT(refusal(text, {.threads = 3}), HasSubstr("4,001 rows of 1,000 columns"));
}

TEST(ReadingThreads, AnEpochsUnitFollowsTheRowsBefore) {
  const std::string text = table_of("time,close,note\n", [](int row) {
    return fmt::format("{},1,{}\n", time_of(row) / (row < 4000 ? 1000 : 1), kFiller);
  });
  const Reading reading = read_text(text, {.threads = 3});
  EXPECT_EQ(reading.bars.columns().time.back(), time_of(kTableRows - 1));
  EXPECT_EQ(reading.gaps.count, 0);
}

// The first count of seconds, taken for milliseconds, would be nearer to any row but the last ten before it.
TEST(ReadingThreads, AnEpochsUnitFollowsTheLastOfThem) {
  const std::string text = table_of("time,close,note\n", [](int row) {
    const Time time = time_of(row) - (row < 3990 ? kDay * 365 * 50 : 0);
    return fmt::format("{},1,{}\n", time / (row < 4000 ? 1000 : kSecond), kFiller);
  });
  EXPECT_EQ(read_text(text, {.threads = 3}).bars.columns().time.at(4000), time_of(4000));
}

TEST(ReadingThreads, AColumnThatTurnsToTextLeavesTheNextInPlace) {
  const std::string text = table_of("time,close,side,own,note\n", [](int row) {
    return fmt::format("{},1,{},{},{}\n", format_time(time_of(row)), row < 1500 ? "" : "buy", row, kFiller);
  });
  std::vector<double> expected(kTableRows);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int threads : {1, 3}) {
    const Reading reading = read_text(text, {.threads = threads});
    ASSERT_EQ(reading.bars.columns().extra.size(), 1);
    EXPECT_EQ(reading.bars.columns().extra[0].values, expected);
  }
}

TEST(ReadingThreads, OnlyPickedSymbolsNeedNumbers) {
  const std::string text = table_of("time,symbol,close,note\n", [](int row) {
    return fmt::format("{},{},{},{}\n", format_time(time_of(row / 4)), "ABCD"[row % 4],
                       row % 400 == 399 ? "oops" : std::to_string(row / 4 + 1), kFiller);
  });
  std::vector<double> expected(kTableRows / 4);
  std::iota(expected.begin(), expected.end(), 1);
  const UniverseReading reading = read_symbols_text(text, {.threads = 3}, {.symbols = {"B"}});
  ASSERT_EQ(reading.universe.symbols().size(), 1);
  for (const auto& [name, bars] : reading.universe.symbols()) EXPECT_EQ(bars.columns().close, expected);
  EXPECT_THAT(refusal_of([&] { read_symbols_text(text, {.threads = 3}, {.symbols = {"D"}}); }),
              HasSubstr("f:401: close is \"oops\", not a number (15 rows"));
}

TEST(ReadingThreads, EachRowKeepsItsOwnOffset) {
  const std::string text = table_of("time,close,note\n", [](int row) {
    const bool is_ahead = row / 1000 % 2 == 1;
    const std::string wall = format_time(time_of(row) + (is_ahead ? 90 : -60) * kMinute).substr(0, 19);
    return fmt::format("{}{},1,{}\n", wall, is_ahead ? "+01:30" : "-01:00", kFiller);
  });
  const std::vector<Time> times = read_text(text, {.threads = 3}).bars.columns().time;
  ASSERT_EQ(times.size(), kTableRows);
  for (int row = 0; row < kTableRows; ++row) ASSERT_EQ(times[row], time_of(row));
}

// A last blank cell changes no row, but keeps it out of every block.
TEST(ReadingThreads, DamagedTablesAreReadAsRowByRow) {
  const std::vector<std::string> damage{"",    "null", "oops", "\"12\"", " 12 ",
                                        "1,2", "true", "1\n",  "\"\n\"", "1\nTotal\n"};
  for (int seed = 0; seed < 6; ++seed) {
    SplitMix random(seed);
    const bool is_wide = seed % 3 == 0;
    std::string text = is_wide ? "time,KO,PEP,XOM,IBM\n" : "time,symbol,close,volume,own\n", padded = text;
    for (int row = 0; row < kTableRows; ++row) {
      std::vector<std::string> cells{format_time(time_of(row)),
                                     is_wide ? "5" : std::string(1, "AB"[row / 3 % (seed % 3)])};
      while (cells.size() < 5) cells.push_back(fmt::format("{:.24f}", 100 + random.below(1000) / 8.0));
      const bool is_damaged = row > 300 && random.below(100) == 0;
      if (is_damaged) cells[random.below(row < 5000 ? 4 : 5)] = damage[random.below(damage.size())];
      text += fmt::format("{}\n", fmt::join(cells, ","));
      padded += fmt::format("{}{}\n", fmt::join(cells, ","), row > 300 && !is_damaged ? "," : "");
    }
    const bool repair = seed < 4;
    const std::string alone = outcome_of(padded, {.repair = repair, .threads = 1});
    EXPECT_THAT(alone, HasSubstr("rows: lines"));
    EXPECT_TRUE(outcome_of(text, {.repair = repair, .threads = 3}) == alone) << "seed " << seed;
  }
}

TEST(ReadingThreads, ALargeFileIsLoadedWholeFromWhereItsStreamStands) {
  std::string text;
  for (int number = 0; text.size() < 9'000'000; ++number) text += std::to_string(number) + kFiller;
  const data::Stream stream(std::tmpfile());
  ASSERT_EQ(std::fwrite(text.data(), 1, text.size(), stream.get()), text.size());
  for (const int start : {0, 5}) {
    ASSERT_EQ(std::fseek(stream.get(), start, SEEK_SET), 0);
    EXPECT_TRUE(data::read_all(stream.get(), "f", 3) == text.substr(start));
  }
}

TEST(ReadingThreads, TurnsAreTakenInOrderUpToAFailure) {
  std::vector<std::size_t> finished;
  const auto prepare = [](std::size_t number) {
    if (number >= 3) throw InputError(std::to_string(number));
  };
  const auto finish = [&](std::size_t number) { finished.push_back(number); };
  EXPECT_EQ(refusal_of([&] { prepare_in_parallel(100, 8, prepare, finish); }), "3");
  EXPECT_THAT(finished, ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace backsweep
