#include "app/cli/commands.h"
#include "app/cli/exercise/summary.h"
#include "engine/protocol/own_algorithm.h"

namespace spikehelm::cli {

int rounds_command(Words words) {
  constexpr size_t kOnLine = 6;
  std::string folder;
  bool as_json = false;
  const Usage usage{
      "spikehelm rounds",
      "Finds the rounds of a program's own collective from the order of its messages.",
      {text_option("DIR", "", "The run folder that 'spikehelm watch' wrote", folder), json_flag(as_json)}};
  if (!parse_arguments(usage, words)) return kExitDone;
  const Recognition found = read_own_algorithm(folder);
  if (as_json) {
    nlohmann::ordered_json json = {{"format", 1}};
    json.update(summary_of(found));
    auto& list = json["message_list"] = nlohmann::ordered_json::array();
    for (const OrderedMessage& each : found.messages)
      list.push_back({{"round", each.round},
                      {"sender", each.sender},
                      {"receiver", each.receiver},
                      {"bytes", each.bytes}});
    fmt::print("{}\n", json.dump(2));
    return kExitDone;
  }
  fmt::print("{}\n", found.sentence());
  if (found.messages.empty()) return kExitDone;
  fmt::print("{}\n", effort_in_words(found));
  for (size_t round = 0, in_round = 0; const OrderedMessage& each : found.messages) {
    if (std::exchange(round, each.round) != each.round) in_round = 0;
    if (in_round++ % kOnLine == 0) fmt::print("\n{:10}", in_round == 1 ? fmt::format("Round {}", round) : "");
    fmt::print("{:<17} ", fmt::format("{}>{} ({} B)", each.sender, each.receiver, each.bytes));
  }
  fmt::print("\n");
  return kExitDone;
}

}  // namespace spikehelm::cli
