#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "backsweep/backsweep.h"

NB_MODULE(_core, module) {
  using namespace backsweep;
  module.def("version", &version);
  module.def("sweep", [](const std::string& strategy, const std::string& data, const std::string& fill, double fee) {
    const SweepResult result = sweep(Strategy::find(strategy), read_bars(data).bars,
                                     {.trading = {.fill = parse_fill(fill), .round_trip_fee_pct = fee}});
    std::map<std::string, std::vector<double>> columns;
    for (const Column& column : result.parameters) columns[column.name] = column.values;
    for (const Column& column : result.metrics) columns[column.name] = column.values;
    return columns;
  });
}
