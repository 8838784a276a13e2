#include "engine/steering/outcome.h"

#include <nlohmann/json.hpp>

namespace spikehelm {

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
