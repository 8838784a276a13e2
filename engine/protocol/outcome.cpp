#include "engine/protocol/outcome.h"

#include <nlohmann/json.hpp>

#include "engine/base/overloaded.h"
#include "engine/protocol/details.h"

namespace spikehelm {

void Details::set(const std::string& key, Value value) { entries_.emplace_back(key, std::move(value)); }

std::string Details::to_json() const {
  using Tree = nlohmann::ordered_json;
  Tree json = Tree::object();
  for (const auto& [key, value] : entries_) {
    json[key] = std::visit(Overloaded{[](const Json& nested) { return Tree::parse(nested.text); },
                                      [](const auto& plain) { return Tree(plain); }},
                           value);
  }
  return json.dump(-1, ' ', false, Tree::error_handler_t::replace);
}

std::string to_json(const Outcome& outcome) {
  using Json = nlohmann::ordered_json;
  Json json = {{"command", outcome.command},
               {"time_ms", outcome.time_ms},
               {"status", outcome.applied ? "applied" : "refused"}};
  if (!outcome.applied) json["reason"] = outcome.reason;
  if (const Json details = Json::parse(outcome.details, nullptr, false); details.is_object())
    json.update(details);
  json["origin"] = outcome.origin;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace spikehelm
