#include "data/symbol_names.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "data/text.h"

namespace backsweep::data {
namespace {

// A partitioned table has folders such as symbol=AAPL.
std::string folder_name_of(const std::string& path) {
  const std::string name = std::filesystem::path(path).parent_path().filename().string();
  const std::size_t equals = name.find('=');
  return equals != std::string::npos && is_among(lower(name.substr(0, equals)), "symbol ticker")
             ? name.substr(equals + 1)
             : name;
}

std::string stem_in_any_case(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename().string();
  std::string stem = stem_of(lower(name));
  for (const std::string_view ending : {".jsonl", ".arrow"}) {
    if (stem.ends_with(ending)) stem.resize(stem.size() - ending.size());
  }
  return name.substr(0, stem.size());
}

}  // namespace

std::string stem_of(std::string path) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"/", ".gz", ".zst", ".zip", ".csv", ".tsv", ".txt", ".json", ".parquet", ".feather"});
  for (const std::string_view ending : kEndings) {
    if (path.ends_with(ending)) path.resize(path.size() - ending.size());
  }
  return path.erase(0, path.rfind('/') + 1);
}

std::vector<std::string> names_of_files(const std::vector<std::string>& paths) {
  std::vector<std::string> stems(paths.size()), folders(paths.size());
  std::ranges::transform(paths, stems.begin(), stem_in_any_case);
  std::ranges::transform(paths, folders.begin(), folder_name_of);
  const auto count_different = [](const auto& names) { return std::set(names.begin(), names.end()).size(); };
  const auto has_letter = [](const std::string& name) { return std::ranges::any_of(name, is_letter); };
  const std::size_t different = count_different(stems);
  const bool stems_say_nothing = different == 1 || std::ranges::none_of(stems, has_letter);
  const bool is_by_folder = different < stems.size() && stems_say_nothing && count_different(folders) > 1 &&
                            std::ranges::any_of(folders, has_letter);
  return is_by_folder ? folders : stems;
}

}  // namespace backsweep::data
