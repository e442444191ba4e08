#pragma once

#include <map>
#include <string>
#include <vector>

#include "pine/builtins/arguments.h"
#include "pine/compile.h"

namespace backsweep::pine {

/// A script's inputs. One that is swept becomes a parameter, and any other its default.
class Inputs {
 public:
  /// Finds the script's inputs, and names them.
  Inputs(Toolkit& tools, const Script& script, const Request& request);

  void add_enum(const Node& definition) { enums_.push_back(&definition); }
  /// Nothing unless it is a call of `input`.
  std::optional<Value> call(Arguments& call);
  /// The calls that no translation has reached, since they lie in branches that never run.
  std::vector<const Node*> unreached() const;
  void finish(Translation& translation) const;

 private:
  struct Entry {
    const Node* call;
    Input input;
    const Parameter* swept = nullptr;
    std::vector<std::string> labels;  ///< Of its axis.
    int parameter = -1;
    std::optional<Value> value;
  };

  void name_all(const Script& script, const Request& request);
  Value read_number(Entry& entry, const Value& given, const Arguments& call);
  Value read_text(Entry& entry, const Value& given, const Arguments& call);
  Value read_source(Entry& entry, const Value& given);
  /// One of `values`, which go with the input's labels.
  Value chosen(Entry& entry, const std::vector<Value>& values);
  Value chosen_time(Entry& entry);
  /// Likewise, with the labels of its axis.
  Value by_position(const Entry& entry, const std::vector<Value>& values);
  ExprId parameter(const Entry& entry, Range range);

  Toolkit& tools_;
  std::vector<Entry> entries_;
  std::map<const Node*, std::size_t> positions_;
  std::vector<const Node*> enums_;
};

}  // namespace backsweep::pine
