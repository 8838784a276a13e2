#include "engine/protocol/help/steering_help.h"

#include "engine/base/text.h"
#include "engine/protocol/verbs.h"

namespace spikehelm {
namespace {

using Type = Argument::Type;

void add_offers(const Argument& argument, const std::string& partial, std::vector<std::string>& offers) {
  const std::string key = argument.keyed ? argument.name + '=' : "";
  if (!partial.starts_with(key)) return offers.push_back(key);
  if (argument.type == Type::keyword) offers.push_back(argument.name);
  for (const std::string& choice : argument.choices) offers.push_back(key + choice);
}

std::vector<std::string> complete_trial(std::span<const std::string> earlier, const std::string& partial) {
  if (earlier.empty()) return {"drive", "scale", "set", "silence", "stimulate"};
  return complete_steering_command(earlier, partial);
}

}  // namespace

std::vector<VerbHelp> steering_help() {
  std::vector<VerbHelp> help;
  for (const Verb& verb : verbs()) {
    const std::string keys = verb.outcome.empty() ? "" : " The outcome adds " + join(verb.outcome) + '.';
    help.push_back({join(verb.usage(), ", or "), verb.summary + '.' + keys});
  }
  return help;
}

std::vector<std::string> complete_steering_command(std::span<const std::string> earlier,
                                                   const std::string& partial) {
  std::vector<std::string> offers;
  for (const Verb& verb : verbs()) {
    if (earlier.empty()) offers.push_back(verb.name);
    if (earlier.empty() || verb.name != to_lower(earlier[0])) continue;
    const size_t place = earlier.size() - 1;
    for (const Form& form : verb.forms) {
      if (form.empty()) continue;
      if (form.back().type == Type::command && place + 1 >= form.size())
        return complete_trial(earlier.subspan(form.size()), partial);
      // Only the model knows its other names.
      if (place < form.size() && (form[place].type == Type::target || form[place].type == Type::source))
        return {"all"};
      for (const Argument& argument : form) add_offers(argument, partial, offers);
    }
  }
  return offers;
}

std::vector<std::string> complete_timed_command(std::span<const std::string> /*earlier*/,
                                                const std::string& partial) {
  const size_t colon = partial.find(':');
  if (colon == std::string::npos) return {};
  std::vector<std::string> offers = complete_steering_command({}, "");
  for (std::string& offer : offers) offer.insert(0, partial, 0, colon + 1);
  return offers;
}

}  // namespace spikehelm
