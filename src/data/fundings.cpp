#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backsweep/error.h"
#include "core/merged_warnings.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "data/rates.h"
#include "data/read.h"

namespace backsweep {
namespace data {
namespace {

Funding funding_of(SymbolTables symbol) {
  Rows rows = symbol.take_joined(kRate);
  put_in_order(rows, symbol.log);
  symbol.log.refuse_if_bad();
  check_rates(rows, symbol.source, symbol.log);
  return {symbol.source, std::move(rows.time), std::move(rows.values[kRate]), std::move(symbol.log.warnings)};
}

Funding read_one_funding(Source source, const ReadOptions& options) {
  return funding_of(std::move(read_source(std::move(source), {kRate, options}).symbols.front()));
}

class FundingReader {
 public:
  FundingReader(const FundedSymbols& symbols, const ReadOptions& options)
      : symbols_(symbols), request_{kRate, options, Expect::kSeries, {symbols.names.begin(), symbols.names.end()}} {}

  void add(Source source) {
    if (source.symbol.empty()) return add_unnamed(std::move(source));
    const std::string name = source.symbol;
    if (request_.keeps(name)) return add_own(name, read_one_funding(std::move(source), request_.options));
    if (!symbols_.are_picked) {
      throw InputError(mention("--funding"), fmt::format("the data has no symbol '{}'", printable(name)),
                       nearest_name(name, symbols_.names) ? did_you_mean(name, symbols_.names).substr(2)
                                                          : "it has " + a_few_of(symbols_.names));
    }
  }

  std::vector<std::string> finish(MarketOptions& market) {
    market.funding = std::move(for_all_);
    for (auto& [name, funding] : own_) {
      if (symbols_.names.size() == 1) {
        market.funding = std::move(funding);
      } else {
        market.symbol_fundings.push_back({name, std::move(funding)});
      }
    }
    return std::move(warnings_);
  }

 private:
  void add_unnamed(Source source) {
    const std::string name = source.name();
    SourceContent content = read_source(std::move(source), request_);
    if (content.symbols.empty()) {
      throw InputError(
          name,
          fmt::format("has funding for {}, and the data has {}", a_few_of(content.unpicked), a_few_of(symbols_.names)),
          "name the symbols alike in both");
    }
    std::ranges::move(content.warnings, std::back_inserter(warnings_));
    if (content.is_by_symbol || (symbols_.is_portfolio && request_.keeps(content.symbols.front().name))) {
      for (SymbolTables& symbol : content.symbols) {
        const std::string own = symbol.name;
        add_own(own, funding_of(std::move(symbol)));
      }
    } else if (for_all_) {
      throw InputError(mention("--funding"), fmt::format("{} and {} are both for every symbol", for_all_->source, name),
                       "keep one, or put its symbol before each, as in BTCUSDT=btc.csv");
    } else {
      for_all_ = funding_of(std::move(content.symbols.front()));
    }
  }

  void add_own(const std::string& name, const Funding& funding) {
    const auto [first, is_new] = own_.try_emplace(name, funding);
    if (is_new) return;
    throw InputError(
        mention("--funding"),
        fmt::format("the symbol '{}' is given twice, by {} and by {}", name, first->second.source, funding.source),
        "leave one out");
  }

  const FundedSymbols& symbols_;
  TableRequest request_;
  std::optional<Funding> for_all_;
  std::map<std::string, Funding> own_;
  std::vector<std::string> warnings_;
};

}  // namespace

Funding read_funding(File file, const ReadOptions& options) { return read_one_funding({std::move(file)}, options); }

std::vector<std::string> read_fundings(std::vector<Source> sources, const FundedSymbols& symbols,
                                       const ReadOptions& options, MarketOptions& market) {
  FundingReader reader(symbols, options);
  for (Source& source : sources) reader.add(std::move(source));
  return reader.finish(market);
}

}  // namespace data

Funding read_funding(const std::string& path, const ReadOptions& options) {
  return data::read_one_funding({path}, options);
}

}  // namespace backsweep
