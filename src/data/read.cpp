#include "data/read.h"

#include "backsweep/error.h"
#include "data/bar_draft.h"
#include "data/demo.h"

namespace backsweep {
namespace data {
namespace {

Reading read_one_symbol(Source source, const ReadOptions& options) {
  BarDraft draft(std::move(read_source(std::move(source), {kClose, options}).symbols.front()), options);
  return draft.finish(draft.evidence());
}

}  // namespace

Reading read_bars(File file, const ReadOptions& options) { return read_one_symbol({std::move(file)}, options); }

}  // namespace data

Reading read_bars(const std::string& path, const ReadOptions& options) {
  if (path == "demo") return data::read_demo(options);
  if (data::is_demo_universe(path)) throw InputError(path, "holds several symbols", "give one symbol's file here");
  return data::read_one_symbol({path}, options);
}

}  // namespace backsweep
