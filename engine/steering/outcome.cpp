#include "engine/steering/outcome.h"

#include <nlohmann/json.hpp>

#include "engine/steering/details.h"

namespace spikehelm {

using Json = nlohmann::ordered_json;

void Details::set(const std::string& key, Value value) { entries_.emplace_back(key, std::move(value)); }

std::string Details::to_json() const {
  Json json = Json::object();
  for (const auto& entry : entries_)
    std::visit([&](const auto& value) { json[entry.first] = value; }, entry.second);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Outcome& outcome) {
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
