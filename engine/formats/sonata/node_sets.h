// Works out which nodes an input or a report means.
#pragma once

#include "engine/formats/sonata/reading.h"

namespace spikehelm::sonata {

// For each node population, whether each row is chosen.
using Selection = std::vector<std::vector<bool>>;

class NodeSets {
 public:
  explicit NodeSets(Reading& reading);

  // The nodes that an input or a report chooses under `key`, or all if it has no such key. Only the simulated
  // ones are kept if `simulated` is true, and otherwise only the virtual ones.
  Selection select(const JsonValue& user, const std::string& key, bool simulated);

  // The simulated neurons that it chooses, in ascending order for each population of the model.
  std::map<uint32_t, std::vector<uint32_t>> neurons(const JsonValue& user, const std::string& key);

  // Whether `choice` is a name that stands for nothing, and is not a misspelling of one that does.
  bool is_undefined(const JsonValue& choice) const;

 private:
  std::vector<std::string> names() const;
  Selection all_or_none(bool chosen) const;
  Selection evaluate(const JsonValue& definition, int depth);
  Selection named(const JsonValue& name, int depth);
  Selection matching(const JsonValue& rules);
  Selection with_ids(const JsonValue& ids) const;
  Selection with_attribute(const std::string& key, const JsonValue& values, const Selection& among);

  Reading& reading_;
  std::map<std::string, JsonValue> definitions_;
  std::optional<JsonValue> absent_file_;                   // the name of a node_sets_file that does not exist
  std::map<std::string, std::optional<Selection>> known_;  // empty while being worked out
};

}  // namespace spikehelm::sonata
