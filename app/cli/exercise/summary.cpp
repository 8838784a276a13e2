#include "app/cli/exercise/summary.h"

namespace spikehelm::cli {

using Json = nlohmann::ordered_json;

Json summary_of(const Recognition& found) {
  const auto figures = [](const Effort& effort) {
    return Json{{"rounds", effort.rounds}, {"messages", effort.messages}, {"total_bytes", effort.bytes}};
  };
  Json json = {{"ranks", found.ranks},        {"finding", found.sentence()}, {"collective", nullptr},
               {"algorithms", Json::array()}, {"cycle", found.cycle},        {"missed", found.missed}};
  for (const Algorithm algorithm : found.algorithms) json["algorithms"].push_back(name_of(algorithm));
  json.update(figures(found.effort));
  if (!found.collective) return json;
  json["collective"] = name_of(*found.collective);
  if (has_root(*found.collective)) json["root"] = found.root;
  json["bytes"] = found.vector_bytes;
  json["lower_bounds"] = figures(found.bounds());
  return json;
}

std::string effort_in_words(const Recognition& found) {
  const Effort& effort = found.effort;
  const std::string words = fmt::format("It took {}, {} and {}.", counted(effort.rounds, "round"),
                                        counted(effort.messages, "message"), counted(effort.bytes, "byte"));
  const Effort least = found.collective ? found.bounds() : Effort();
  return !found.collective
             ? words
             : fmt::format("{} The lower bounds are {}, {} and {}.", words, format_count(least.rounds),
                           format_count(least.messages), format_count(least.bytes));
}

}  // namespace spikehelm::cli
