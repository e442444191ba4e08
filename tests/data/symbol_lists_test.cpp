#include <fmt/format.h>
#include <gmock/gmock.h>

#include "data/reading.h"

namespace backsweep {
namespace {

using testing::HasSubstr;

std::string spans_of(const std::string& text) {
  std::string spans;
  for (const auto& [symbol, first, last] : data::read_members(data::File{"f", text}).spans)
    spans += fmt::format("{} {:.13} {:.13};", symbol, format_time(first), last ? format_time(*last) : "on");
  return spans;
}

TEST(Members, AreReadAsPeopleWriteThem) {
  for (const char* text : {
           "ticker,start_date,end_date\nNA,2020-01-02,2021-03-24\n005930,2020-05-06,",
           "NA,2020-01-02,2021-03-24\n005930,2020-05-06",
           "Index members\n\nName;Date removed;Symbol;Date "
           "added\nNano;24.03.2021;NA;02.01.2020\nSamsung;;005930;06.05.2020",
           ",symbol,first,last\n0,NA,2020-01-02 00:00:00+09:00,2021-03-24 00:00:00+09:00\n1,005930,2020-05-06 "
           "00:00:00+09:00,NaT",
           "Wert,von,bis\nNA,20200102,20210324\n005930,20200506,",
       }) {
    EXPECT_EQ(spans_of(text), "NA 2020-01-02T00 2021-03-24T00;005930 2020-05-06T00 on;") << text;
  }
}

TEST(Members, BadOnesAreRefused) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"symbol,first,last\nA,2020-01-02,2019-01-01", "f:2: the last date \"2019-01-01\" is before the first"},
           {"symbol,first,last\nA,2020-01-02,\nB,,", "f:3: \"\" is not a date"},
           {"symbol,first,last\nA,2020-01-02,soon", "f:2: \"soon\" is not a date"},
           {"symbol,first,last\nA,01/02/2020,03/04/2021", "is ambiguous"},
           {"symbol,first,last\n,2020-01-02,", "f:2: the symbol is blank"},
           {"date,tickers\n2020-01-02,\"A,B\"", "were not found"},
           {"symbol\nA\nB", "were not found"},
           {"symbol,first,last\n", "there are no rows"},
       }) {
    EXPECT_THAT(refusal_of([&] { spans_of(text); }), HasSubstr(message));
  }
}

TEST(Instruments, ABlankKeepsTheDefault) {
  const std::vector<Instrument> read =
      data::read_instruments(data::File{"f", "Name;Symbol;Point value;tick\nE-mini;ES;50;0,25\nCrude;CL;;0,01"});
  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(std::tuple(read[0].symbol, read[0].point_value, read[0].tick), std::tuple("CL", std::nullopt, 0.01));
  EXPECT_EQ(std::tuple(read[1].point_value, read[1].lot, read[1].tick), std::tuple(50.0, std::nullopt, 0.25));
}

TEST(Instruments, BadOnesAreRefused) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"symbol,lot,point_valeu\nES,1,50", "the column \"point_valeu\" is unknown"},
           {"symbol,point_value\nES,0", "f:2: point_value is \"0\""},
           {"symbol,lot\nES,1\nCL,one", "f:3: lot is \"one\""},
           {"symbol,lot\nES,1\nES,2", "f:3: the symbol 'ES' is given twice"},
           {"symbol,tick\nES,0,25", "f:2: 3 cells where the table has 2"},
           {"ES,50", "no column is headed symbol"},
           {"symbol,exchange\nES,CME", "no column gives a value"},
       }) {
    EXPECT_THAT(refusal_of([&] { data::read_instruments(data::File{"f", text}); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace backsweep
