#include "data/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/merged_warnings.h"
#include "core/parallel.h"
#include "core/spelling.h"
#include "data/symbol_names.h"
#include "data/tables/frame_table.h"
#include "data/tables/symbol_column.h"
#include "data/tables/table.h"

namespace backsweep::data {
namespace {

// A folder with a long table for each day gives a symbol thousands of tiny tables, so they are joined as they come.
constexpr std::size_t kFilesAtOnce = 64;

struct FileContent {
  std::string name;
  ReadLog log{false};  // About its packing.
  std::vector<TableContent> tables;
};

// A table that is all one symbol's.
struct WholeTable {
  std::string file;
  std::string named_after;  // The outermost file that holds nothing else, so that a zip names its only member.
  SymbolRows content;
};

FileContent read_file(File file, const TableRequest& request) {
  FileContent content{file.name};
  visit_file(std::move(file), request.options.encoding, content.log,
             [&](std::string_view text, const std::string& name, Origin origin) {
               content.tables.push_back(read_table(text, name, origin, request));
             });
  return content;
}

// Whether most of the shorter table's times have another close in the other, so that they cannot be one series.
bool are_rivals(const Rows& one, const Rows& other) {
  if (one.values[kClose].empty() || other.values[kClose].empty()) return false;
  std::size_t differing = 0;
  for (std::size_t a = 0, b = 0; a < one.size() && b < other.size();) {
    const Time time = one.time[a], other_time = other.time[b];
    if (time == other_time && one.values[kClose][a] != other.values[kClose][b]) ++differing;
    a += time <= other_time ? 1 : 0;
    b += other_time <= time ? 1 : 0;
  }
  return differing > 1 && 2 * differing > std::min(one.size(), other.size());
}

class SourceReader {
 public:
  SourceReader(std::string source, const TableRequest& request)
      : source_(std::move(source)), request_(request), log_(request.options.repair) {}

  void add_path(const std::string& path) {
    std::vector<std::string> files = list_files(path, log_);
    const bool is_universe = request_.expect == Expect::kUniverse && is_folder(path);
    if (is_universe) choose_files(files);
    for (std::size_t first = 0; first < files.size(); first += kFilesAtOnce) {
      std::vector<FileContent> contents(std::min(kFilesAtOnce, files.size() - first));
      const TableRequest each = request_.shared_by(contents.size());
      in_parallel(contents.size(), request_.threads, [&](std::size_t number) {
        try {
          contents[number] = read_file(load_file(files[first + number], each.threads), each);
        } catch (const InputError& error) {
          if (!is_universe) throw;
          throw InputError(
              error.place(), error.finding(),
              fmt::format("{}{}move it out of the folder", error.remedy(), error.remedy().empty() ? "" : ", or "),
              error.details());
        }
      });
      for (FileContent& content : contents) add(std::move(content));
    }
  }

  void add(FileContent file) {
    log_.absorb(file.log);
    for (TableContent& table : file.tables) {
      const std::string& name = table.log.name(0);
      const std::uint32_t number = log_.add_file(name, table.log.origin(0));
      for (SymbolRows& symbol : table.symbols) {
        if (number == 0) break;
        for (RowPlace& place : symbol.rows.place) place.file = number;
      }
      table.has_several ? add_several(table) : add_whole(table, file.tables.size() == 1 ? file.name : name);
    }
  }

  SourceContent finish() {
    const std::vector<std::string> names = names_of_wholes();
    if (!is_by_symbol(names)) return joined_in_time();
    for (std::size_t table = 0; table < wholes_.size(); ++table) assign(std::move(wholes_[table]), names[table]);
    SourceContent content{.is_by_symbol = true, .unpicked = {unpicked_.begin(), unpicked_.end()}};
    for (auto& [name, symbol] : symbols_) content.symbols.push_back(std::move(symbol));
    content.notes = std::move(log_.notes);
    std::erase_if(content.notes, [](const std::string& note) { return note.ends_with("joined in time order"); });
    if (wholes_.size() > 1) content.notes.push_back(count_of(wholes_.size(), "file") + " by symbol");
    content.warnings = std::move(log_.warnings);
    for (std::string& warning : merge_warnings(table_warnings_, "file")) content.warnings.push_back(std::move(warning));
    return content;
  }

 private:
  // Where the files' names are all that is asked for, the rest need not be opened.
  void choose_files(std::vector<std::string>& files) {
    const std::vector<std::string> names = names_of_files(files);
    const std::set<std::string, std::less<>> known(names.begin(), names.end());
    if (request_.picked.empty() && known.size() > Universe::kMaxSymbols) refuse_too_many_symbols(source_);
    for (std::size_t file = 0; file < files.size(); ++file) listed_names_[files[file]] = names[file];
    if (request_.picked.empty() || !std::ranges::includes(known, request_.picked)) return;
    std::erase_if(files, [&](const std::string& file) { return !request_.keeps(listed_names_[file]); });
  }

  void add_several(TableContent& table) {
    table.log.refuse_if_bad();
    has_several_ = true;
    for (const std::string& note : table.log.notes) log_.note(note);
    table_warnings_.push_back({table.log.name(0), table.log.name(0), std::move(table.log.warnings)});
    unpicked_.insert(table.unpicked.begin(), table.unpicked.end());
    for (SymbolRows& part : table.symbols) {
      SymbolTables& symbol = tables_of(part.symbol);
      symbol.log.absorb(part.log);
      symbol.tables.push_back(std::move(part.rows));
      if (symbol.tables.size() < kFilesAtOnce) continue;
      Rows joined = join_tables(std::exchange(symbol.tables, {}), symbol.source);
      symbol.tables.push_back(std::move(joined));
    }
  }

  void add_whole(TableContent& table, const std::string& named_after) {
    SymbolRows& only = table.symbols.front();
    table.log.absorb(only.log);
    wholes_.push_back({table.log.name(0), named_after, {only.symbol, std::move(only.rows), table.log}});
  }

  SymbolTables& tables_of(const std::string& name) {
    auto found = symbols_.find(name);
    if (found != symbols_.end()) return found->second;
    if (symbols_.size() == Universe::kMaxSymbols) refuse_too_many_symbols(source_);
    const std::string source = fmt::format("{} ({})", source_, printable(name));
    return symbols_.emplace(name, SymbolTables{name, source, {}, log_.branch()}).first->second;
  }

  // A symbol column comes before a file's name, unless it is the file's name that was picked.
  std::vector<std::string> names_of_wholes() const {
    std::vector<std::string> paths(wholes_.size());
    std::ranges::transform(wholes_, paths.begin(), &WholeTable::named_after);
    std::vector<std::string> names = names_of_files(paths);
    for (std::size_t table = 0; table < names.size(); ++table) {
      if (const auto listed = listed_names_.find(paths[table]); listed != listed_names_.end())
        names[table] = listed->second;
      const std::string& own = wholes_[table].content.symbol;
      if (!own.empty() && (request_.keeps(own) || !request_.keeps(names[table]))) names[table] = own;
    }
    return names;
  }

  bool is_by_symbol(const std::vector<std::string>& names) {
    if (request_.expect == Expect::kOneSymbol) return false;
    if (request_.expect == Expect::kUniverse || has_several_) return true;
    std::set<std::string_view> in_columns;
    for (const WholeTable& table : wholes_) in_columns.insert(table.content.symbol);
    in_columns.erase("");
    const auto is_picked = [&](const std::string& name) { return request_.picked.contains(name); };
    if (in_columns.size() > 1 || (names.size() > 1 && std::ranges::any_of(names, is_picked))) return true;

    const auto rival =
        std::ranges::adjacent_find(wholes_, are_rivals, [](auto& table) -> auto& { return table.content.rows; });
    const bool may_be_one =
        request_.options.repair || request_.options.trade_bars + request_.options.trade_bars_if_needed > 0;
    if (rival == wholes_.end() || may_be_one) return false;
    if (request_.expect == Expect::kEither) {
      log_.warn(
          spell("{}: its files are different symbols, which takes portfolio(...) or `--symbol` elsewhere", source_));
      return true;
    }
    throw InputError(
        source_,
        fmt::format("{} and {} have other prices at the same times, so they cannot be joined in time", rival->file,
                    std::next(rival)->file),
        spell("if each file is a symbol, add portfolio(...) to the strategy, pick some with `--symbol`, or "
              "list the files to sweep each alone"));
  }

  SourceContent joined_in_time() {
    SymbolTables all{"", source_, {}, log_};
    for (WholeTable& table : wholes_) {
      if (all.name.empty()) all.name = table.content.symbol;
      all.log.absorb(table.content.log);
      all.tables.push_back(std::move(table.content.rows));
    }
    SourceContent content;
    content.symbols.push_back(std::move(all));
    return content;
  }

  void assign(WholeTable table, const std::string& name) {
    if (!request_.keeps(name)) {
      unpicked_.insert(name);
      return;
    }
    SymbolTables& symbol = tables_of(name);
    if (!symbol.tables.empty() && are_rivals(symbol.tables.back(), table.content.rows)) {
      throw InputError(source_,
                       fmt::format("the symbol '{}' is given twice, by {} and by {}", printable(name),
                                   log_.name(symbol.tables.back().place.front().file), table.file),
                       "leave one out, or rename it");
    }
    symbol.source = symbol.tables.empty() ? table.named_after : fmt::format("{} ({})", source_, printable(name));
    symbol.log.absorb(table.content.log);
    symbol.tables.push_back(std::move(table.content.rows));
  }

  std::string source_;
  const TableRequest& request_;
  ReadLog log_;
  std::map<std::string, std::string> listed_names_;
  std::vector<WholeTable> wholes_;
  bool has_several_ = false;
  std::map<std::string, SymbolTables> symbols_;
  std::set<std::string> unpicked_;
  std::vector<SymbolWarnings> table_warnings_;
};

}  // namespace

std::string Source::name() const {
  if (const auto* path = std::get_if<std::string>(&content)) return *path == "-" ? "standard input" : *path;
  return std::holds_alternative<File>(content) ? std::get<File>(content).name : std::get<Frame>(content).name;
}

Rows SymbolTables::take_joined(Role wanted) {
  Rows rows = join_tables(std::exchange(tables, {}), source);
  if (rows.size() > 0) return rows;
  log.refuse_if_bad();
  throw InputError(source, fmt::format("no row has a time and a {}", kRoleNames[wanted]), "export it again");
}

SourceContent read_source(Source source, const TableRequest& request) {
  SourceReader reader(source.name(), request);
  if (const auto* path = std::get_if<std::string>(&source.content)) {
    reader.add_path(*path);
  } else if (auto* file = std::get_if<File>(&source.content)) {
    reader.add(read_file(std::move(*file), request));
  } else {
    FileContent content{source.name()};
    content.tables.push_back(read_frame(std::move(std::get<Frame>(source.content)), request));
    reader.add(std::move(content));
  }
  return reader.finish();
}

}  // namespace backsweep::data
