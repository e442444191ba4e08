#include <fmt/format.h>
#include <gmock/gmock.h>

#include "data/reading.h"

namespace backsweep {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each day is "close,dividend,split".
std::string days_of(const std::vector<std::string>& days, std::string_view symbol = "A") {
  std::string text;
  for (std::size_t day = 0; day < days.size(); ++day)
    text += fmt::format("2024-01-{:02},{},{}\n", day + 1, symbol, days[day]);
  return text;
}

constexpr const char* kActionsHeader = "Date,Ticker,Close,Dividends,Stock Splits\n";

Reading read_adjusted(const std::vector<std::string>& days) {
  return read_text(kActionsHeader + days_of(days), {.adjusted = true});
}

TEST(Actions, PricesThatShowTheJumpsAreAdjusted) {
  // The split halves all before it, and the dividend of 2 on a close of 48 takes another 48/50.
  const Reading reading = read_adjusted({"100,0,0", "100,0,1", "50,0,2", "50,,", "48,2,0", "48,0,0"});
  EXPECT_THAT(reading.bars.columns().close, testing::Each(DoubleEq(48)));
  EXPECT_THAT(reading.bars.columns().adjustment,
              ElementsAre(DoubleEq(0.48), DoubleEq(0.48), DoubleEq(0.96), DoubleEq(0.96), 1, 1));
  EXPECT_THAT(reading.warnings, IsEmpty());
}

TEST(Actions, PricesThatAreAdjustedAlreadyAreLeft) {
  const Reading reading = read_adjusted({"48,0,0", "48,0,0", "48,0,2", "48,0,0", "48,2,0", "48,0,0"});
  EXPECT_THAT(reading.bars.columns().close, testing::Each(48));
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("adjusted already")));
}

TEST(Actions, PricesThatAreAdjustedForSplitsAloneGetTheirDividends) {
  EXPECT_THAT(read_adjusted({"50,0,0", "50,0,0", "50,0,2", "50,0,0", "48,2,0", "48,0,0"}).bars.columns().close,
              testing::Each(DoubleEq(48)));
}

TEST(Actions, DoubtIsRefused) {
  for (const auto& [days, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"50,0,0", "52,0,0", "50,0,0", "49.9,0.1,0", "51,0,0"},
            "do not show whether they are adjusted for the dividends"},
           {{"100,0,0", "100,0,0", "50,0,2", "50,0,0", "50,0,2"}, "adjusted for the splits"},
           {{"100,0,0", "100,0,0", "50,0,2", "25,0,2", "25,0,0", "25,0,2"},
            "f:7: the price does not jump at the split"},
           {{"100,0,0", "100,0,0", "50,0,0.5"}, "f:4: the split is 0.5, but the price goes from 100 to 50"},
           {{"100,0,0", "100,0,0", "50,0,2:1"}, "Stock Splits\", which holds text"},
           {{"1,0,0", "1,0,0", "1,5,0"}, "the dividend 5 is not between 0 and the close"},
           {{"50,0,2", "50,0,2", "50,0,2", "50,0,2", "50,0,2"}, "on row after row"},
       }) {
    EXPECT_THAT(refusal(kActionsHeader + days_of(days), {.adjusted = true}), HasSubstr(message));
  }
}

TEST(Actions, ASymbolInDoubtGoesWithTheOthersUnlessTheyDiffer) {
  const std::string doubtful = kActionsHeader + days_of({"50,0,0", "52,0,0", "49.5,0.5,0", "51,0,0"});
  const std::string traded = days_of({"100,0,0", "100,0,0", "50,0,2"}, "B"),
                    adjusted = days_of({"50,0,0", "50,0,0", "50,0,2"}, "C");
  const Universe universe = read_symbols_text(doubtful + traded, {.adjusted = true}).universe;
  EXPECT_DOUBLE_EQ(universe.symbols().front().bars.columns().close.front(), 49.5);
  EXPECT_THAT(refusal_of([&] { read_symbols_text(doubtful + traded + adjusted, {.adjusted = true}); }),
              HasSubstr("f (A): the prices do not show"));
}

TEST(Actions, AnAdjustedCloseComesFirstAndOtherFilesNeedOne) {
  const std::string split = "date,close,split,adj_close\n2024-01-01,100,1,7\n2024-01-02,50,2,8";
  EXPECT_THAT(read_text(split, {.adjusted = true}).bars.columns().close, ElementsAre(7, 8));
  EXPECT_THAT(read_text(split, {.columns = "time,close,split,-", .adjusted_if_present = true}).bars.columns().close,
              ElementsAre(100, 50));
}

}  // namespace
}  // namespace backsweep
