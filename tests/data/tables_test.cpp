#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <random>

#include "data/numbers.h"
#include "data/times/stamps.h"
#include "reading.h"

namespace backsweep {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct Case {
  std::string text;
  std::string expected;
  ReadOptions options;
};

TEST(Tables, EveryLayoutGivesTheSameBars) {
  for (const char* text : {
           "time,open,high,low,close,volume\n2024-01-30,1000,1200.5,900,1100,1500\n2024-01-31,1100,1300,1000,1250.5,20",
           "\xef\xbb\xbfPrices\r\rDate , Last,Open,High,Low,Vol.\r,USD,USD,USD,USD,\r\"Jan 31, 2024\", $1250.5,1100,"
           "1300,1000,20\r,,,,,\r30 Jan 2024,\"1,100\",1000,1200.5,900,1.5K\rTotal,1,2,3,4,5\r",
           "Datum;Eröffnung;Tief;Hoch;Schluss;Volumen\r\n30.01.2024;1.000;900;1.200,5;1 100 €;1500\r\n"
           "31.01.2024;1.100;1.000;1.300;1.250,5;20\r\n",
           "20240130\t00:00\t1000\t1200.5\t900\t1100\t1500\n20240131\t00:00\t1100\t1300\t1000\t1250.5\t20\n",
           "[[1706572800000,1000,1200.5,900,1100,1500],[1706659200000,1100,1300,1000,\"1250.5\",20]]",
           R"({"s":"ok","t":[1706572800,1706659200],"o":[1000,1100],"h":[1200.5,1300],"l":[900,1000],
               "c":[1100,1250.5],"v":[1500,20]})",
           R"({"result":[{"t":1706572800,"o":1000,"h":1200.5,"l":900,"c":1100,"v":1500},
                         {"t":1706659200,"o":1100,"h":1300,"l":1000,"c":1250.5,"v":20}]})",
       }) {
    SCOPED_TRACE(text);
    const BarColumns bars = read_text(text).bars.columns();
    EXPECT_THAT(bars.time, ElementsAre(19'752 * kDay, 19'753 * kDay));
    const std::vector<std::vector<double>> expected{
        {1000, 1100}, {1200.5, 1300}, {900, 1000}, {1100, 1250.5}, {1500, 20}};
    EXPECT_EQ((std::vector{bars.open, bars.high, bars.low, bars.close, bars.volume}), expected);
  }
}

TEST(Tables, ReadsTimesInEverySpelling) {
  const ReadOptions new_york{.timezone = "America/New_York"};
  for (const Case& test : std::vector<Case>{
           {"2024-01-31T09:30:00.25-05:00", "2024-01-31T14:30:00.250000Z"},
           {"2024-01-31 09:30:00+05:45", "2024-01-31T03:45:00Z"},
           {"2024-01-31T23:30:00-03:30", "2024-02-01T03:00:00Z"},
           {"1/31/2024 12:05 AM", "2024-01-31T00:05:00Z"},
           {"2024-01-31 08-PM", "2024-01-31T20:00:00Z"},
           {"31.01.2024 01:00:00.000 GMT+0100", "2024-01-31T00:00:00Z"},
           {"20240131 09:30:00 America/New_York", "2024-01-31T14:30:00Z"},
           {"202401310930", "2024-01-31T09:30:00Z"},
           {"1706659200000000000", "2024-01-31T00:00:00Z"},
           {"-1325721600", "1927-12-29T00:00:00Z"},
           {"03/04/2024", "2024-04-03T00:00:00Z", {.time_format = "dmy"}},
           {"45322.5", "2024-01-31T12:00:00Z", {.time_format = "excel"}},
           {"2024 031 09h30", "2024-01-31T09:30:00Z", {.time_format = "%Y %j %Hh%M"}},
           {"2024-07-01 09:30", "2024-07-01T13:30:00Z", new_york},
       }) {
    EXPECT_EQ(format_time(read_text("time,close\n" + test.text + ",1", test.options).bars.columns().time[0]),
              test.expected);
  }
}

TEST(Tables, AnIsoTimeIsReadAsItsSlashedTwinIs) {
  std::mt19937 random(1);
  int valid = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = "2024-02-28T19:30:50-05:30";
    text.resize(std::array{10, 19, 25}[trial % 3]);
    for (int change = 0; change < 2; ++change) text[random() % text.size()] = "0123456789+-: /"[random() % 15];
    data::Stamp stamp, twin;
    if (!data::read_iso(text, stamp)) continue;
    ++valid;
    text[4] = text[7] = '/';
    ASSERT_TRUE(data::read_stamp(text, data::DateOrder::kYmd, twin)) << text;
    ASSERT_EQ(std::tie(stamp.wall, stamp.offset, stamp.has_clock), std::tie(twin.wall, twin.offset, twin.has_clock))
        << text;
  }
  EXPECT_GT(valid, 1000);
}

TEST(Tables, EveryDateIsTheCalendars) {
  for (const int year : {1599, 1600, 1900, 2000, 2023, 2024, 2300, 2301}) {
    for (int month = 0; month <= 13; ++month) {
      for (int day = 0; day <= 32; ++day) {
        const auto date = std::chrono::year(year) / month / day;
        const bool is_valid = date.ok() && year >= 1600 && year <= 2300;
        data::Stamp stamp;
        ASSERT_EQ(data::read_iso(fmt::format("{}-{:02}-{:02}", year, month, day), stamp), is_valid);
        ASSERT_EQ(stamp.wall, is_valid ? std::chrono::sys_days(date).time_since_epoch().count() * kDay : 0);
      }
    }
  }
}

TEST(Tables, AnEpochsUnitMayChangeMidFile) {
  const Time first = 1735689480 * kSecond;
  EXPECT_THAT(read_text("time,close\n1735689480000,1\n1735689540000,1\n1735689600000000,1").bars.columns().time,
              ElementsAre(first, first + kMinute, first + 2 * kMinute));
}

TEST(Tables, TheRepeatedHourFollowsTheOrderOfRows) {
  const Reading reading =
      read_text("time,close\n2024-11-03 01:00,1\n2024-11-03 01:30,1\n2024-11-03 01:00,1\n2024-11-03 01:30,1\n",
                {.timezone = "America/New_York"});
  EXPECT_EQ(format_time(reading.bars.columns().time.back()), "2024-11-03T06:30:00Z");
  EXPECT_EQ(reading.bars.size(), 4);
  EXPECT_TRUE(reading.bars.columns().zone_known);
  EXPECT_TRUE(reading.warnings.empty());
}

TEST(Tables, ARefusalNamesItsCause) {
  for (const Case& test : std::vector<Case>{
           {"", "empty"},
           {"time,close\n", "no rows"},
           {std::string("t\0i\0", 4), "UTF-16"},
           {"time,close\n03/04/2024,1\n04/04/2024,1", "--time-format dmy for 2024-04-03"},
           {"time;close\n2024-01-01;1,234", "--decimal"},
           {"time,close\n2024-01-01,12,5", "3 cells under 2 names"},
           {"time,a,b\n2024-01-01,1,2", "--columns"},
           {"time,close,close\n2024-01-01,1,2", "could each be the close"},
           {"1706659200,1,4,2,3,9", "do not fit"},
           {"time,close\n1.70027E+12,1\n1.70028E+12,2", "spreadsheet has rounded", {.repair = true}},
           {"time,close\n2024-01-01,1\n2024-01-02,3l9.5", "f:3: close is \"3l9.5\", not a number"},
           {"time,close\n2024-01-01,1\n2024-02-30,1", "f:3: \"2024-02-30\" is not a time"},
           {"time,close\n2024-01-01,1\n2024-01-01,2", "f:3: the time 2024-01-01T00:00:00Z is repeated"},
           {"time,close\n2024-01-01,0\n2024-01-02,1\n2024-01-03,-1", "2 rows: lines 2, 4"},
           {"time,high,low,close\n2024-01-01,1,2,1", "high 1 is below low 2"},
           {"time,close,volume\n2024-01-01,12,5\n2024-01-02,1", "2 cells where the table has 3"},
           {"time,symbol,close\n2024-01-01,A,1\n2024-01-02,B,1", "symbol changes"},
           {"time,close\n2024-01-01 10:00Z,1\n2024-01-01 11:00,1", "--timezone"},
           {"time,close\n2024-03-10 02:30,1", "does not exist", {.timezone = "America/New_York"}},
           {"time,close\n2024-01-01,1", "unknown time zone", {.timezone = "Mars/Olympus"}},
           {"time,close\n2024-01-01,1", "needs an adjusted close", {.adjusted = true}},
           {"time,close\n\"2024-01-01,1", "never closed"},
           {"[[1706659200,1]", "cut off"},
           {std::string(2'000'000, 'x'), "limit of 1 MiB"},
           {std::string(40000, ','), "limit of 32768 columns"},
       }) {
    EXPECT_THAT(refusal(test.text, test.options), HasSubstr(test.expected));
  }
}

TEST(Tables, ARunOfLongerBarsIsWarnedOfButAThinMarketIsNot) {
  const auto warnings = [](auto minutes_to) {
    std::string text = "time,close\n";
    for (Time bar = 0, time = 19'723 * kDay; bar < 200; time += minutes_to(++bar) * kMinute)
      text += format_time(time) + ",1\n";
    return read_text(text, {}).warnings;
  };
  EXPECT_THAT(
      warnings([](Time bar) { return bar <= 40 ? 60 : 5; }),
      Contains(HasSubstr("to 2024-01-02T16:00:00Z are at least 1h apart, but each is taken to close after 5m")));
  EXPECT_THAT(warnings([](Time bar) { return bar > 160 ? 60 : 5; }), Contains(HasSubstr("1h apart")));
  EXPECT_THAT(warnings([](Time bar) { return bar > 40       ? 30
                                             : bar % 2 == 0 ? 1200
                                                            : 240; }),
              Contains(HasSubstr("4h apart")));
  EXPECT_THAT(warnings([](Time bar) { return bar <= 40 ? 10 + bar % 3 * 5 : 5; }), testing::IsEmpty());
}

TEST(Tables, AWarningSaysWhatWasDone) {
  for (const Case& test : std::vector<Case>{
           {"time,close\n2024-01-01,1\n2024-01-01,1", "one of each is kept"},
           {"time,close\n2024-01-01,1\n2024-01-02,null", "no prices (1 row)"},
           {"time,close\n2024-01-01,1\n2024-01-03,1\n2024-01-02,1", "sorted by time"},
           {"time,close\n2024-01-01,100\n2024-01-02,25", "looks like a split"},
           {"time,close,Adj Close\n2024-01-01,2,1", "--adjusted"},
           {"time,close\n2024-11-03 01:30,1", "occurs twice", {.timezone = "America/New_York"}},
           {"time,open,close\n2024-01-01,0,2", "--repair uses the close", {.repair = true}},
       }) {
    EXPECT_THAT(read_text(test.text, test.options).warnings, Contains(HasSubstr(test.expected)));
  }
}

TEST(Tables, RepairsThenAdjusts) {
  const BarColumns bars =
      read_text("when,open,high,low,x,y\n2024-01-01,9,9,9,9,9\n2024-01-01,0,6,12,8,4\n2024-01-02,1,1,1,0,0",
                {.columns = "close=x,adj_close=6", .repair = true, .adjusted = true})
          .bars.columns();
  EXPECT_EQ((std::vector{bars.open, bars.high, bars.low, bars.close}),
            (std::vector<std::vector<double>>{{4}, {6}, {3}, {4}}));
}

TEST(Tables, NamesOwnColumnsAndCountsGaps) {
  const Reading reading = read_text(
      "time,close,RSI,MA 20,ma-20,or,note\n2024-01-01,1,1,1,1,1,a\n2024-01-02,1,1,1,1,1,b\n2024-01-05,1,1,1,1,1,c");
  std::vector<std::string> names;
  names.reserve(4);
  for (const Column& column : reading.bars.columns().extra) names.push_back(column.name);
  EXPECT_THAT(names, ElementsAre("RSI", "ma_20", "ma_20_2", "or_2"));
  EXPECT_EQ(reading.gaps.count, 1);
  EXPECT_EQ(reading.gaps.longest, 3 * kDay);
}

TEST(Tables, ColumnsOfOneNameAreNumbered) {
  const Reading reading = read_text("time,close,x,x_3,x,x,x_2\n2024-01-01,1,1,1,1,1,1");
  EXPECT_EQ(reading.columns[4].name, "x_2");
  EXPECT_EQ(reading.columns[5].name, "x_4");
  EXPECT_EQ(reading.columns[6].name, "x_2_2");
}

TEST(Numbers, RoundAsTheStandardLibraryDoes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = std::to_string(random() >> (random() % 64));
    text.insert(random() % (text.size() + 1), ".");
    ASSERT_EQ(data::any_number(text), std::stod(text)) << text;
  }
}

TEST(Numbers, AStrayByteIsNeverTakenForADigitOrTheMark) {
  for (int byte = 0; byte < 256; ++byte) {
    const char stray = static_cast<char>(byte);
    const bool is_digit = byte >= '0' && byte <= '9', is_exponent = stray == 'e' || stray == 'E';
    double value = 0;
    EXPECT_EQ(data::read_number(std::string("912") + stray + "4", '.', value), is_digit || is_exponent || stray == '.')
        << byte;
    EXPECT_EQ(data::read_number(std::string("9,12") + stray + "4", ',', value), is_digit || is_exponent) << byte;
  }
}

}  // namespace
}  // namespace backsweep
