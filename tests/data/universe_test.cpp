#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>

#include "core/merged_warnings.h"
#include "data/reading.h"

namespace backsweep {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// "A: 10@1 11@2", with each close's day of the month.
std::string closes_of(const UniverseReading& reading) {
  std::string text;
  for (const auto& [name, bars] : reading.universe.symbols()) {
    text += (text.empty() ? "" : " | ") + name + ":";
    for (std::size_t bar = 0; bar < bars.size(); ++bar)
      text += fmt::format(" {}@{}", bars.columns().close[bar], format_time(bars.columns().time[bar])[9]);
  }
  return text;
}

TEST(Universe, EveryLayoutGivesTheSameSymbols) {
  for (const char* text : {
           "date,symbol,close\n2024-01-01,C,10\n2024-01-02,C,11\n2024-01-02,NA,20\n2024-01-03,NA,21",
           "close,date,Stock\n21,2024-01-03,NA\n20,2024-01-02,NA\n11,2024-01-02,C\n10,2024-01-01,C",
           ("Prices\n\ndate;ticker;close\n2024-01-01;C;10,0\n2024-01-02;NA;20\n2024-01-02;C;11\ndate;ticker;close\n"
            "2024-01-03;NA;21\nTotal;all;"),
           ",,close\n2024-01-01,C,10\n2024-01-02,C,11\n2024-01-02,NA,20\n2024-01-03,NA,21",
           R"([{"t":"2024-01-01","symbol":"C","c":10},{"t":"2024-01-02","symbol":"C","c":11},
               {"t":"2024-01-02","symbol":"NA","c":20},{"t":"2024-01-03","symbol":"NA","c":21}])",
           "date,NA,C\n2024-01-01,,10\n2024-01-02,20,11\n2024-01-03,21,NaN",
           "Closes,,\n,NA,C\n,USD,USD\n2024-01-03,21,\n2024-01-02,20,11\n2024-01-01,,10",
           "NA,C\n2024-01-01,,10\n2024-01-02,20,11\n2024-01-03,21,",
           ",NA,C,Date\n0,,10,2024-01-01\n1,20,11,2024-01-02\n2,21,,2024-01-03",
           ("Price,Close,Close,Volume,Volume\nTicker,C,NA,C,NA\nDate,,,,\n2024-01-01,10,,5,\n2024-01-02,11,20,5,6\n"
            "2024-01-03,,21,,6"),
           ("Ticker,C,C,NA,NA\nPrice,Close,Volume,Close,Volume\nDate,,,,\n2024-01-01,10,5,,\n2024-01-02,11,5,20,6\n"
            "2024-01-03,,,21,6"),
           "Price,Close,,Volume,\nTicker,C,NA,C,NA\n2024-01-01,10,,5,\n2024-01-02,11,20,5,6\n2024-01-03,,21,,6",
           "Date,Close_C,Close_NA,Volume_C\n2024-01-01,10,,5\n2024-01-02,11,20,5\n2024-01-03,,21,",
           "Index,C.Close,NA.Close\n2024-01-01,10,\n2024-01-02,11,20\n2024-01-03,,21",
           "\"('Close', 'C')\",\"('Close', 'NA')\",Date\n10,,2024-01-01\n11,20,2024-01-02\n,21,2024-01-03",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(closes_of(read_symbols_text(text)), "C: 10@1 11@2 | NA: 20@2 21@3");
    EXPECT_EQ(closes_of(read_symbols_text(text, {}, {{"NA"}})), "NA: 20@2 21@3");
  }
}

TEST(Universe, AWideTableMayNeedATimeFormat) {
  const std::string text = ",Date,NA,C\n0,45292,,10\n1,45293,20,11";
  EXPECT_THAT(refusal_of([&] { read_symbols_text(text); }), HasSubstr("give --time-format excel"));
  EXPECT_EQ(closes_of(read_symbols_text(text, {.time_format = "excel"})), "C: 10@1 11@2 | NA: 20@2");
}

TEST(Universe, AColumnThatIsBlankForOneSymbolIsStillItsColumn) {
  const UniverseReading reading =
      read_symbols_text("date,symbol,close,entries\n2024-01-01,A,5,1\n2024-01-01,B,5,", {.blanks = "entries=zero"});
  EXPECT_THAT(reading.universe.symbols()[1].bars.columns().extra.at(0).values, ElementsAre(0));
}

TEST(Universe, TickersStayTickers) {
  const std::vector<std::string> names{"005930", "051910", "0700.HK", "BRK.B", "C",    "ES=F", "H",
                                       "L",      "LOW",    "NA",      "O",     "OPEN", "T",    "V"};
  std::string header = "date", row, rows = "symbol,date,close\n";
  for (std::size_t number = 0; number < names.size(); ++number) {
    header += "," + names[number];
    row += fmt::format(",{}", 10 + number);
    rows += fmt::format("{0},2024-01-01,{1}\n{0},2024-01-02,{1}\n", names[number], 10 + number);
  }
  for (const Expect expect : {Expect::kUniverse, Expect::kEither, Expect::kSeries}) {
    for (const std::string& text : {rows, fmt::format("{0}\n2024-01-01{1}\n2024-01-02{1}", header, row)}) {
      const Universe universe = read_symbols_text(text, {}, {.expect = expect}).universe;
      ASSERT_EQ(universe.names(), names);
      EXPECT_THAT(universe.symbols().back().bars.columns().close, ElementsAre(23, 23));
    }
  }
  EXPECT_THAT(read_symbols_text("date,7203,6758\n2024-01-01,1,2").universe.names(), ElementsAre("6758", "7203"));
  EXPECT_THAT(read_symbols_text("date,C,V\n2024-01-01,50,250\n2024-01-02,51,252").universe.names(),
              ElementsAre("C", "V"));
}

TEST(Universe, OneSymbolsTableIsNotTakenApart) {
  for (const char* text : {
           "T,O,H,L,C,V,RSI,ATR\n2024-01-01,10,12,9,11,3.5,50,1\n2024-01-02,11,13,10,12,3.6,60,1",
           "t,c,v\n2024-01-01,11,3.5\n2024-01-02,12,9.25",
           "DATE,CLOSE,SPY,QQQ\n2024-01-01,11,3,4\n2024-01-02,12,3,4",
           "Date,Close,Volume\n,USD,shares\n2024-01-01,11,3\n2024-01-02,12,3",
           "date,name,close\n2024-01-01,Facebook,11\n2024-01-02,Meta,12",
           "date,symbol,close\n2024-01-01,f,11\n2024-01-02,,12\nTotal,2 rows,",
       }) {
    EXPECT_EQ(closes_of(read_symbols_text(text)), "f: 11@1 12@2") << text;
  }
}

TEST(Universe, WithNoPortfolioAColumnHeadedCIsStillTheClose) {
  const std::string text = "date,AAPL,C,MSFT\n2024-01-01,1,2,3\n2024-01-02,1,2,3";
  const UniverseReading reading = read_symbols_text(text, {}, {.expect = Expect::kSeries});
  EXPECT_EQ(closes_of(reading), "f: 2@1 2@2");
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("look like tickers")));
  EXPECT_EQ(read_symbols_text(text, {}, {.expect = Expect::kEither}).universe.size(), 3);
}

TEST(Universe, YfinancesColumnsKeepTheirRoles) {
  const UniverseReading reading = read_symbols_text(
      "Price,Adj Close,Adj Close,Adj Close,Close,Close,Close,High,High,Low,Low,Open,Open,Volume,Volume,Dividends\n"
      "Ticker,A,B,GONE,A,B,GONE,A,B,A,B,A,B,A,B,A\nDate,,,,,,,,,,,,,,,\n"
      "2024-01-01,5,20,,10,20,,12,22,8,18,9,19,100,200,0.5\n",
      {.adjusted = true});
  ASSERT_THAT(reading.universe.names(), ElementsAre("A", "B"));
  const BarColumns& a = reading.universe.symbols()[0].bars.columns();
  EXPECT_EQ(std::tuple(a.open[0], a.high[0], a.low[0], a.close[0], a.volume[0]), std::tuple(4.5, 6, 4, 5, 100));
  EXPECT_EQ(a.extra.back().name, "Dividends");
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("1 symbol with no close: GONE")));
}

TEST(Universe, BadTablesAreRefusedWithTheirPlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"date,A,B,A\n2024-01-01,1,2,3", "'A' is given twice, by columns 2 and 4"},
           {"date,A,B\n2024-01-01,1,2\n2024-01-02,1,#REF!", "f:3: B is \"#REF!\", not a number"},
           {"date,A,B\n2024-01-01,1,2\n2024-01-02,1,0", "f:3: close is 0"},
           {"date,symbol,close\n2024-01-01,A,1\n2024-01-01,B,1\n2024-01-01,,1", "f:4: the symbol is blank"},
           {"date,symbol,close\n2024-01-01,A,1\n2024-01-01,B,1\n2024-01-01,B,2",
            "f:4: the time 2024-01-01T00:00:00Z is repeated from f:3"},
           {"date,close,symbol\n2024-01-01,1,A\n2024-01-01,1,B\n2024-01-02,1,234.5,B\n2024-01-02,1,A", "f:4: 4 cells"},
       }) {
    EXPECT_THAT(refusal_of([&] { read_symbols_text(text); }), HasSubstr(message));
  }
}

TEST(Universe, PickedNamesAreChecked) {
  const auto refusal_for = [](const std::vector<std::string>& picked) {
    return refusal_of([&] { read_symbols_text("date,AAPL,KO\n2024-01-01,1,2", {}, {picked}); });
  };
  EXPECT_EQ(refusal_for({"ko"}), "--symbol: f has no symbol 'ko'; did you mean 'KO'?");
  EXPECT_EQ(refusal_for({"KO", "ZZZZZZ"}), "--symbol: f has no symbol 'ZZZZZZ'; it has AAPL and KO");
  EXPECT_EQ(refusal_for({"KO", "KO"}), "--symbol: 'KO' is given twice; give it once");
}

TEST(Universe, TooManySymbolsAreRefusedUnlessSomeArePicked) {
  std::string text = "date,symbol,close\n";
  for (std::size_t number = 0; number <= Universe::kMaxSymbols; ++number)
    text += fmt::format("2024-01-01,S{},5\n", number);
  EXPECT_THAT(refusal_of([&] { read_symbols_text(text); }), HasSubstr("limit of 20,000 symbols"));
  EXPECT_EQ(closes_of(read_symbols_text(text, {}, {{"S20000"}})), "S20000: 5@1");
}

TEST(Universe, ALongTableIsReadWholeThoughItsTextIsUsedUp) {
  constexpr int kRows = 40'000;
  std::string text = "time,symbol,close,note\n";
  for (int row = 0; row < kRows; ++row)
    text +=
        fmt::format("{},{},{},{}\n", 1'700'000'040 + row / 2 * 60, "AB"[row % 2], kRows + row, std::string(900, 'x'));
  const UniverseReading reading = read_symbols_text(text + "Exported by hand,,,\n");
  const std::vector<double>& closes = reading.universe.symbols()[1].bars.columns().close;
  ASSERT_EQ(closes.size(), kRows / 2);
  EXPECT_EQ(closes.back(), 2 * kRows - 1);
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("starting \"Exported by hand\", ends the table")));
}

std::string long_table_of(int symbols, std::string_view rows_of_each) {
  std::string text = "date,symbol,close,volume\n";
  for (int number = 0; number < symbols; ++number)
    text += fmt::format(fmt::runtime(rows_of_each), fmt::format("S{:02}", number));
  return text;
}

TEST(UniverseWarnings, OneThatHoldsForManyIsGivenOnce) {
  EXPECT_THAT(
      read_symbols_text(long_table_of(80, "2024-01-01,{0},1,5\n2024-01-02,{0},1,\n")).warnings,
      ElementsAre(
          "80 symbols (S00, S01, S02, S03, S04 and 75 more), such as S00: f:3: volume is blank (1 row); taken as 0"));
}

TEST(UniverseWarnings, DifferentOnesStayApartAndNameTheirSymbols) {
  const std::vector<SymbolWarnings> symbols{{"V", "my files/V.csv", {"my files/V.csv: 1 bar is odd", "Volume is 0"}},
                                            {"a", "a.csv", {"a.csv: 12 bars are late", "same for all"}},
                                            {"KO", "KO.csv", {"KO.csv: 3 bars is odd", "same for all"}}};
  EXPECT_THAT(merge_warnings(symbols),
              ElementsAre("2 symbols (V and KO), such as V: my files/V.csv: 1 bar is odd", "V: Volume is 0",
                          "a.csv: 12 bars are late", "2 symbols (a and KO): same for all"));
}

TEST(UniverseWarnings, ATickerThatComesBackAsAnotherAssetIsNamed) {
  const std::string others = "date,symbol,close\n2024-01-01,A,1\n2024-12-31,A,1\n2024-06-30,A,1\n";
  EXPECT_THAT(
      read_symbols_text(others + "2024-01-01,LUNA,0.00006\n2024-01-02,LUNA,0.00005\n2024-01-19,LUNA,8.87").warnings,
      Contains(
          AllOf(HasSubstr("LUNA: "), HasSubstr("tenfold or more, from 5e-05 to 8.87"), HasSubstr("another asset"))));
  EXPECT_THAT(
      read_symbols_text(others + "2024-01-01,GM,1\n2024-01-02,GM,1\n2024-01-03,GM,1\n2024-12-01,GM,1.2").warnings,
      Contains(HasSubstr("GM has no bars from 2024-01-03")));
  EXPECT_THAT(read_text("date,open,close\n2024-01-01,1,1\n2024-01-02,1,12").warnings,
              ElementsAre(HasSubstr("tenfold")));
}

TEST(UniverseWarnings, ManySymbolsOfWhichNoneEndsAreProbablySurvivors) {
  constexpr std::string_view kTwoYears = "2022-01-01,{0},1,1\n2023-01-01,{0},1,1\n2024-01-01,{0},1,1\n";
  EXPECT_THAT(read_symbols_text(long_table_of(10, kTwoYears)).warnings, ElementsAre(HasSubstr("only the survivors")));
  EXPECT_THAT(read_symbols_text(long_table_of(3, kTwoYears)).warnings, IsEmpty());
  EXPECT_THAT(read_symbols_text(long_table_of(10, kTwoYears) + "2023-01-01,GONE,1,1").warnings, IsEmpty());
  EXPECT_THAT(read_symbols_text(long_table_of(10, "2024-01-01,{0},1,1\n2024-01-02,{0},1,1\n")).warnings, IsEmpty());
}

TEST(DemoUniverse, IsTheSameEverywhere) {
  const UniverseReading reading = read_universe({"demo-universe"});
  ASSERT_EQ(reading.universe.size(), 40);
  EXPECT_THAT(reading.warnings, IsEmpty());
  std::uint64_t hash = 0;
  for (const auto& [name, bars] : reading.universe.symbols()) {
    const BarColumns& all = bars.columns();
    for (const auto* column : {&all.open, &all.high, &all.low, &all.close, &all.volume}) {
      for (const double value : *column) hash = hash * 1'000'003 + std::bit_cast<std::uint64_t>(value);
    }
  }
  EXPECT_EQ(hash, 13632945987200703941U);
}

TEST(DemoUniverse, ItsTwinsStayTogether) {
  const Universe twins = read_universe({"demo-universe"}, {}, {{"TWINA", "TWINB"}}).universe;
  const std::vector<double>&a = twins.symbols()[0].bars.columns().close, &b = twins.symbols()[1].bars.columns().close;
  for (std::size_t bar = 0; bar < a.size(); ++bar) ASSERT_NEAR(b[bar] / a[bar], 0.8, 0.07);
}

}  // namespace
}  // namespace backsweep
