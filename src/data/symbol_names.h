#pragma once

#include <string>
#include <vector>

// The names of symbols whose tables do not name them.
namespace backsweep::data {

/// A path without its folders and endings: "SPY" of "data/SPY.csv.gz".
std::string stem_of(std::string path);

/// For the files of one folder or zip: their stems, or their subfolders where only those can be symbols, as in
/// AAPL/2023.csv and MSFT/2023.csv.
std::vector<std::string> names_of_files(const std::vector<std::string>& paths);

}  // namespace backsweep::data
