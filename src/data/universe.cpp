#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/merged_warnings.h"
#include "core/parallel.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "data/bar_draft.h"
#include "data/demo.h"
#include "data/read.h"
#include "data/symbol_names.h"
#include "data/tables/symbol_column.h"
#include "data/universe_warnings.h"

namespace backsweep {
namespace data {
namespace {

// One symbol, at whichever stage it has reached. Bundled ones start at the last.
struct SymbolInReading {
  std::string name;
  std::optional<SymbolTables> tables;
  std::optional<BarDraft> draft;
  std::optional<Reading> reading;
};

struct SourceInReading {
  SourceContent content;
  std::vector<SymbolInReading> symbols;
};

void append_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& text : more) {
    if (std::ranges::find(all, text) == all.end()) all.push_back(text);
  }
}

// The paths' stems, or where two would be the same, the paths as typed.
std::vector<std::string> names_of_sources(const std::vector<Source>& sources) {
  std::vector<std::string> typed, stems;
  for (const Source& source : sources) {
    const auto* path = std::get_if<std::string>(&source.content);
    typed.push_back(path != nullptr ? *path : source.name());
    stems.push_back(stem_of(typed.back()));
  }
  const std::set<std::string> different(stems.begin(), stems.end());
  return different.size() == stems.size() && !different.contains("") ? stems : typed;
}

class UniverseReader {
 public:
  UniverseReader(const ReadOptions& options, const UniverseOptions& universe)
      : request_{kClose, options, universe.symbols.empty() ? universe.expect : Expect::kUniverse} {
    for (const std::string& name : universe.symbols) {
      if (name.empty())
        throw InputError(mention("--symbol"), "a name is empty", spell("give names, as in `--symbol KO,PEP`"));
      if (!request_.picked.insert(name).second)
        throw InputError(mention("--symbol"), fmt::format("'{}' is given twice", printable(name)), "give it once");
    }
  }

  UniverseReading read(std::vector<Source> sources) {
    if (sources.empty()) throw InputError("", "no data is given", "give at least one path");
    source_ = sources.front().name();
    if (sources.size() > 1) source_ += fmt::format(" and {} more", with_commas(sources.size() - 1));
    if (sources.size() > Universe::kMaxSymbols && request_.picked.empty()) refuse_too_many_symbols(source_);
    const std::vector<std::string> names = names_of_sources(sources);
    std::vector<SourceInReading> read(sources.size());
    const TableRequest each = request_.shared_by(sources.size());
    in_parallel(sources.size(), request_.threads, [&](std::size_t number) {
      read[number] = read_tables(std::move(sources[number]), names[number], each);
    });
    for (SourceInReading& source : read) take(source);
    check_names();
    make_bars();
    return finish();
  }

 private:
  SourceInReading read_tables(Source source, const std::string& name_of_path, const TableRequest& request) const {
    const std::string given = source.symbol, name = given.empty() ? name_of_path : given;
    const auto* path = std::get_if<std::string>(&source.content);
    const bool is_demo = path != nullptr && *path == "demo";
    SourceInReading result;
    if ((is_demo || !given.empty()) && !request_.keeps(name)) {
      result.content.unpicked = {name};
    } else if (is_demo) {
      result.symbols.push_back({.name = name, .reading = read_demo(request_.options)});
    } else if (path != nullptr && is_demo_universe(*path)) {
      if (!given.empty() || request_.expect == Expect::kOneSymbol)
        throw InputError(*path, "holds several symbols", "give one symbol's file here");
      result = read_demo_universe();
    } else {
      const TableRequest of_one_symbol{.wanted = kClose, .options = request.options, .threads = request.threads};
      result.content = read_source(std::move(source), given.empty() ? request : of_one_symbol);
      for (SymbolTables& symbol : result.content.symbols) {
        std::string own = result.content.is_by_symbol ? symbol.name : name;
        result.symbols.push_back({std::move(own), std::move(symbol)});
      }
    }
    return result;
  }

  SourceInReading read_demo_universe() const {
    SourceInReading result{{.is_by_symbol = true}};
    for (const auto& [name, bars] : demo_symbols()) {
      if (!request_.keeps(name)) {
        result.content.unpicked.push_back(name);
        continue;
      }
      Reading reading = bundled_reading(bars, "bundled random walks", request_.options);
      reading.gaps = find_gaps(bars);
      result.symbols.push_back({.name = name, .reading = std::move(reading)});
    }
    return result;
  }

  void take(SourceInReading& source) {
    is_by_symbol_ |= source.content.is_by_symbol;
    append_new(layout_, source.content.notes);
    append_new(warnings_, source.content.warnings);
    std::ranges::move(source.content.unpicked, std::back_inserter(unpicked_));
    std::ranges::move(source.symbols, std::back_inserter(symbols_));
    if (symbols_.size() > Universe::kMaxSymbols) refuse_too_many_symbols(source_);
  }

  void check_names() {
    std::set<std::string_view> found;
    for (const SymbolInReading& symbol : symbols_) found.insert(symbol.name);
    const auto unknown = std::ranges::find_if(request_.picked, [&](auto& name) { return !found.contains(name); });
    if (unknown == request_.picked.end()) return;
    std::vector<std::string> known = std::move(unpicked_);
    known.insert(known.end(), found.begin(), found.end());
    std::ranges::sort(known);
    const auto in_other_case = std::ranges::find(known, lower(*unknown), lower);
    const std::optional<std::string> nearest =
        in_other_case != known.end() ? *in_other_case : nearest_name(*unknown, known);
    for (std::string& name : known) name = printable(name);
    throw InputError(mention("--symbol"), fmt::format("{} has no symbol '{}'", source_, printable(*unknown)),
                     nearest ? fmt::format("did you mean '{}'?", printable(*nearest)) : "it has " + a_few_of(known));
  }

  void make_bars() {
    in_parallel(symbols_.size(), request_.threads, [&](std::size_t number) {
      SymbolInReading& symbol = symbols_[number];
      if (symbol.tables) symbol.draft.emplace(std::move(*symbol.tables), request_.options);
    });
    ActionEvidence evidence;
    for (const SymbolInReading& symbol : symbols_) {
      if (!symbol.draft) continue;
      evidence.splits.add(symbol.draft->evidence().splits.sum());
      evidence.dividends.add(symbol.draft->evidence().dividends.sum());
    }
    in_parallel(symbols_.size(), request_.threads, [&](std::size_t number) {
      SymbolInReading& symbol = symbols_[number];
      if (symbol.draft) symbol.reading = symbol.draft->finish(evidence);
    });
  }

  UniverseReading finish() {
    std::vector<Symbol> symbols;
    std::vector<Reading> readings;
    std::vector<SymbolWarnings> warnings;
    for (SymbolInReading& symbol : symbols_) {
      if (!symbol.reading) continue;
      const Reading& reading = readings.emplace_back(std::move(*symbol.reading));
      symbols.push_back({symbol.name, reading.bars});
      warnings.push_back({symbol.name, reading.bars.columns().source, reading.warnings});
      append_new(layout_, reading.layout);
    }
    UniverseReading result{Universe(symbols, source_), std::move(warnings_), std::move(layout_)};
    result.columns = readings.front().columns;
    result.gaps.resize(symbols.size());
    for (std::size_t given = 0; given < symbols.size(); ++given) {
      result.order.push_back(result.universe.find(symbols[given].name).value_or(0));
      result.gaps[result.order.back()] = readings[given].gaps;
    }
    append_new(result.warnings, merge_warnings(warnings));
    if (is_by_symbol_ || request_.expect != Expect::kSeries)
      append_new(result.warnings, warn_of_lifetimes(result.universe));
    return result;
  }

  TableRequest request_;
  std::string source_;
  bool is_by_symbol_ = false;
  std::vector<SymbolInReading> symbols_;
  std::vector<std::string> unpicked_;
  std::vector<std::string> layout_;
  std::vector<std::string> warnings_;
};

}  // namespace

UniverseReading read_universe(std::vector<Source> sources, const ReadOptions& options,
                              const UniverseOptions& universe) {
  return UniverseReader(options, universe).read(std::move(sources));
}

}  // namespace data

UniverseReading read_universe(const std::vector<std::string>& paths, const ReadOptions& options,
                              const UniverseOptions& universe) {
  std::vector<data::Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back({path});
  return data::read_universe(std::move(sources), options, universe);
}

}  // namespace backsweep
