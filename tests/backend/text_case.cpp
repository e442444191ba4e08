#include "backend/text_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <sstream>

namespace backsweep::test {
namespace {

using Words = std::span<const std::string>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

double read_value(const std::string& word) {
  return word == "-" ? std::numeric_limits<double>::quiet_NaN() : std::stod(word);
}

std::vector<double> read_values(Words words) {
  std::vector<double> values;
  std::transform(words.begin(), words.end(), std::back_inserter(values), read_value);
  return values;
}

void read_named_values(Words words, std::map<std::string, double>& values) {
  for (const std::string& word : words) values[split(word, '=').at(0)] = read_value(split(word, '=').at(1));
}

std::vector<Time> regular_times(const std::string& start, const std::string& interval, std::size_t count) {
  std::vector<Time> times(count, parse_time(start, "start"));
  for (std::size_t bar = 1; bar < count; ++bar) times[bar] = times[bar - 1] + parse_duration(interval, "interval");
  return times;
}

std::string swap_words(std::string text, const std::string& a, const std::string& b) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_a = text.compare(at, a.size(), a) == 0;
    if (!is_a && text.compare(at, b.size(), b) != 0) continue;
    text.replace(at, (is_a ? a : b).size(), is_a ? b : a);
    at += (is_a ? b : a).size() - 1;
  }
  return text;
}

std::string mirrored(const std::string& line) {
  return swap_words(swap_words(swap_words(swap_words(line, "long", "short"), "high", "low"), "buy(", "short("), "sell(",
                    "cover(");
}

class CaseReader {
 public:
  explicit CaseReader(bool is_mirrored) : is_mirrored_(is_mirrored) {
    case_.recipe.strategy = is_mirrored ? "way = -1\n" : "way = 1\n";
  }

  TextCase read(Words lines) {
    case_.name = lines[0].substr(5) + (is_mirrored_ ? ", mirrored" : "");
    for (const std::string& line : lines.subspan(1)) {
      const std::string text = is_mirrored_ ? mirrored(line) : line;
      const std::vector<std::string> words = split(text, ' ');
      const Words rest = Words(words).subspan(1);
      if (!read_input(words[0], rest) && !read_expectation(words[0], rest, text)) case_.recipe.strategy += text + "\n";
    }
    BarColumns& bars = case_.recipe.bars;
    if (bars.time.empty()) bars.time = regular_times("2024-01-01", "1d", bars.close.size());
    std::vector<double> numbers(bars.close.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    bars.extra.push_back({"bar", numbers});
    return case_;
  }

 private:
  double price(double written) const { return is_mirrored_ ? 200 - written : written; }

  void add_bars(Words words, BarColumns& bars) const {
    for (const std::string& word : words) {
      std::vector<double> prices = read_values(split(word == "F" ? "100/101/99/100" : word, '/'));
      prices.resize(4, double{prices[0]});
      bars.open.push_back(price(prices[0]));
      bars.high.push_back(price(prices[is_mirrored_ ? 2 : 1]));
      bars.low.push_back(price(prices[is_mirrored_ ? 1 : 2]));
      bars.close.push_back(price(prices[3]));
    }
  }

  void add_symbol(Words words, BarColumns& bars) const {
    const std::vector<Time> times = regular_times("2024-01-01", "1d", words.size());
    bars.extra = {{"bar"}};
    for (std::size_t time = 0; time < words.size(); ++time) {
      if (words[time] == "-") continue;
      add_bars(words.subspan(time, 1), bars);
      bars.time.push_back(times[time]);
      bars.extra[0].values.push_back(static_cast<double>(time));
    }
  }

  bool read_input(const std::string& keyword, Words words) {
    Recipe& recipe = case_.recipe;
    if (keyword == "bars") {
      add_bars(words, recipe.bars);
    } else if (keyword == "symbol") {
      add_symbol(words.subspan(1), recipe.symbols[words[0]]);
    } else if (keyword == "member") {
      if (!recipe.members) recipe.members.emplace();
      const auto last = words.size() > 2 ? std::optional(parse_time(words[2], "member")) : std::nullopt;
      recipe.members->spans.push_back({words[0], parse_time(words[1], "member"), last});
    } else if (keyword == "instrument") {
      std::map<std::string, double> values;
      read_named_values(words.subspan(1), values);
      recipe.instruments.push_back({words[0], values.at("point_value"), values.at("lot")});
    } else if (keyword == "every") {
      recipe.bars.time = regular_times(words[2], words[0], recipe.bars.close.size());
    } else if (keyword == "times") {
      for (const std::string& time : words.subspan(1)) {
        recipe.bars.time.push_back(parse_time(words[0] + time, "times"));
      }
    } else if (keyword == "volume") {
      recipe.bars.volume = read_values(words);
    } else if (keyword == "column") {
      recipe.bars.extra.push_back({words[0], read_values(words.subspan(1))});
    } else if (keyword == "with") {
      BarColumns& other = recipe.others[words[0]];
      add_bars(words.subspan(6), other);
      other.time = regular_times(words[4], words[2], other.close.size());
    } else if (keyword == "funding") {
      if (!recipe.funding) recipe.funding.emplace();
      recipe.funding->time.push_back(parse_time(words[0], "funding"));
      recipe.funding->rate.push_back(read_value(words[1]));
    } else if (keyword == "option") {
      words[0] == "allow-negative" ? void(recipe.bars.allow_negative = true)
                                   : void(recipe.options[words[0]] = words.back());
    } else if (keyword == "adjustment") {
      recipe.bars.adjustment = read_values(words);
    } else if (keyword == "window") {
      case_.window = {std::stoi(words[0]), std::stoi(words[1]), words.back() == "close_at_end"};
    } else {
      return keyword == "mirror";
    }
    return true;
  }

  bool read_expectation(const std::string& keyword, Words words, const std::string& line) {
    if (keyword == "show") {
      const std::size_t is = line.find(" is ");
      case_.shown.push_back({line.substr(5, is - 5), read_values(split(line.substr(is + 4), ' '))});
    } else if (keyword == "trade") {
      read_trade(words);
    } else if (keyword == "fills") {
      for (const std::string& word : words) {
        const std::vector<double> numbers = read_values(split(split(word, ':').at(1), '@'));
        case_.fills += fmt::format("{}:{:.9g}@{:.9g}{} ", std::stoi(word), is_mirrored_ ? -numbers[0] : numbers[0],
                                   price(numbers[1]), word.substr(std::min(word.find('/'), word.size())));
      }
    } else if (keyword == "expect") {
      read_named_values(words, case_.outcome);
    } else if (keyword == "equity") {
      case_.equity = read_values(words);
    } else {
      return false;
    }
    return true;
  }

  void read_trade(Words words) {
    const auto fill = [&](const std::string& word) {
      return fmt::format("{}@{:.9g}", split(word, '@').at(0), price(read_value(split(word, '@').at(1))));
    };
    auto& trade = case_.trades.emplace_back();
    trade.summary = fmt::format("{} {} {} {}", words[0], fill(words[1]), fill(words[2]), words[3]);
    read_named_values(words.subspan(4), trade.numbers);
    if (trade.numbers.contains("exit_level")) trade.numbers["exit_level"] = price(trade.numbers["exit_level"]);
  }

  bool is_mirrored_;
  TextCase case_;
};

}  // namespace

std::vector<TextCase> read_cases(std::string_view text) {
  std::vector<std::string> lines = split(std::string(text), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
  std::vector<TextCase> cases;
  for (auto begin = lines.begin(); begin != lines.end();) {
    const auto end = std::find_if(begin + 1, lines.end(), [](const auto& line) { return line.starts_with("case "); });
    cases.push_back(CaseReader(false).read({begin, end}));
    if (std::find(begin, end, "mirror") != end) cases.push_back(CaseReader(true).read({begin, end}));
    begin = end;
  }
  return cases;
}

}  // namespace backsweep::test
