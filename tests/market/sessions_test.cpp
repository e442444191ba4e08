#include "core/tie.h"
#include "market/helpers.h"

namespace backsweep::test {
namespace {

TEST(Market, SharesTheBarsByDefault) {
  BarColumns columns = counting_bars("2024-01-01", kHour, 3);
  columns.extra = {{"forecast", {1, 2, 3}}};
  const Bars bars(columns);
  const Market market(bars, {});
  EXPECT_EQ(market.bars().time().data(), bars.columns().time.data());
  EXPECT_EQ(market.bars().values(series::kHigh).data(), bars.columns().high.data());
  EXPECT_EQ(market.bars().scale(series::kHigh).data(), bars.columns().close.data());
  EXPECT_EQ(market.bars().values(series::kFirstExtra).data(), bars.columns().extra[0].values.data());
  EXPECT_TRUE(market.funding().empty());
}

TEST(Market, FindsEachUtcDateWhateverItsNumberOfBars) {
  BarColumns bars;
  std::vector<int> want;
  for (int day = 1; day <= 70; ++day) {
    for (int bar = 0; bar < day; ++bar) bars.time.push_back((2 * day - 50) * kDay + bar * kMinute);
    want.insert(want.end(), {2 * day - 50, static_cast<int>(bars.time.size()) - 1});
  }
  bars.close.assign(bars.time.size(), 1);
  const Market market(Bars(bars), {});
  std::vector<int> got;
  for (const Day& day : market.days()) got.insert(got.end(), {day.date, day.last_bar});
  EXPECT_EQ(got, want);
}

TEST(Market, ReadsTheClockBefore1970) {
  const Market market(Bars(counting_bars("1969-12-28T23:45", 30 * kMinute, 2)), {});
  EXPECT_THAT(listed(market.bars().values(series::kWeekday)), ElementsAre(7, 1));
  EXPECT_THAT(listed(market.bars().values(series::kHour)), ElementsAre(23, 0));
  EXPECT_THAT(listed(market.bars().values(series::kMinute)), ElementsAre(45, 15));
}

TEST(Session, KeepsAndDatesItsBars) {
  struct Case {
    const char *session, *start, *days;
  };
  // 72 hourly bars. New York's clocks change on 10 March and 3 November.
  for (const auto& [session, start, days] : {
           Case{"09:30-16:00@America/New_York", "2024-03-09", " 03-09:6 03-10:6 03-11:6"},
           Case{"18:00-17:00@America/New_York", "2024-03-08T23:00", " 03-09:23 03-10:22 03-11:23 03-12:1"},
           Case{"17:00-17:00@America/New_York", "2024-03-08T22:00", " 03-09:24 03-10:23 03-11:24 03-12:1"},
           Case{"17:00-17:00@America/New_York", "2024-11-01T21:00", " 11-02:24 11-03:25 11-04:23"},
           Case{"02:30-05:00@America/New_York", "2024-03-09", " 03-09:2 03-10:2 03-11:2"},
           Case{"01:00-03:00@America/New_York", "2024-11-02", " 11-02:2 11-03:3 11-04:2"},
           Case{"00:00-24:00@Asia/Tokyo", "2024-01-01", " 01-01:15 01-02:24 01-03:24 01-04:9"},
           Case{"0:00-0:00@UTC", "2024-01-01", " 01-01:24 01-02:24 01-03:24"},
           Case{"20:00-00:00@UTC", "2024-01-01", " 01-01:4 01-02:4 01-03:4"},
           Case{"09:00-10:00@Etc/GMT-14", "2024-01-01", " 01-02:1 01-03:1 01-04:1"},
           Case{"09:00-10:00@US/Eastern", "2024-01-01", " 01-01:1 01-02:1 01-03:1"},
       }) {
    EXPECT_EQ(days_of(Market(Bars(counting_bars(start, kHour, 72)), {.session = session})), days) << session;
  }
}

TEST(Session, SetsTheClockThroughARepeatedHour) {
  const Market market(Bars(counting_bars("2024-11-03T03:00", kHour, 5)), {.session = "17:00-17:00@America/New_York"});
  EXPECT_THAT(listed(market.bars().values(series::kHour)), ElementsAre(23, 0, 1, 1, 2));
  EXPECT_THAT(listed(market.bars().values(series::kWeekday)), ElementsAre(6, 7, 7, 7, 7));
}

TEST(Session, MarksALateFirstBarButNotAnEarlyLastOne) {
  const Market market(Bars(counting_bars("2024-01-01T10:00", kHour, 25)), {.session = "09:00-12:00@UTC"});
  EXPECT_THAT(listed(market.bars().values(series::kSessionStart)), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(listed(market.bars().values(series::kSessionEnd)), ElementsAre(0, 1, 0, 0));
}

TEST(Session, SaysWhatIsWrong) {
  BarColumns bars = counting_bars("2024-01-01", kHour, 3);
  for (const char* text : {"09:30-16:00", "09:30-16:00@", "0930-1600@UTC", "09:30@UTC", "9:3-16:00@UTC", "@UTC",
                           "09:60-16:00@UTC", "09:30-24:01@UTC", "09:30-4pm@UTC", ":30-16:00@UTC"}) {
    EXPECT_THAT(refusal(bars, {.session = text}), HasSubstr("is not a session; write")) << text;
  }
  for (const std::string zone : {"America/NewYork", "america/new_york", "New_York"}) {
    EXPECT_THAT(refusal(bars, {.session = "09:30-16:00@" + zone}), HasSubstr("did you mean 'America/New_York'?"));
  }
  EXPECT_THAT(refusal(bars, {.session = "09:30-16:00@Nowhere"}), HasSubstr("unknown time zone 'Nowhere'; write"));
  EXPECT_THAT(refusal(bars, {.session = "09:30-16:00@UTC"}), HasSubstr("no bar of data opens inside"));
}

TEST(Session, RefusesIntradayTimesWithNoZone) {
  const BarColumns zoned = counting_bars("2024-01-01", kHour, 3);
  BarColumns naive = zoned, daily = counting_bars("2024-01-01", kDay, 3);
  naive.zone_known = daily.zone_known = false;
  const std::string session = "00:00-12:00@UTC";
  EXPECT_THAT(refusal(naive, {.session = session}), HasSubstr("--timezone"));
  EXPECT_THAT(refusal(zoned, {.session = session, .others = {{"btc", Bars(naive)}}}), HasSubstr("--timezone"));
  EXPECT_EQ(refusal(daily, {.session = session}), "accepted");
  EXPECT_EQ(refusal(naive, {}), "accepted");
}

}  // namespace
}  // namespace backsweep::test
