#include "engine/protocol/command.h"

#include <charconv>
#include <cmath>
#include <ranges>
#include <set>
#include <span>

namespace spikehelm {
namespace {

using Words = std::span<const std::string>;

using Type = Argument::Type;

// Splits at blanks. Double quotes keep a word together, and a backslash inside them escapes.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!quoted && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (static_cast<unsigned char>(c) < 0x20) refuse("a command is one line without control characters");
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '"') {
      quoted = !quoted;
    } else {
      const bool escapes =
          quoted && c == '\\' && i + 1 < text.size() && (text[i + 1] == '"' || text[i + 1] == '\\');
      words.back() += escapes ? text[++i] : c;
    }
  }
  if (quoted) refuse("a double quote is not closed");
  return words;
}

bool accepts(const Argument& argument, const std::string& word) {
  if (argument.type == Type::keyword) return to_lower(word) == argument.name;
  if (argument.type == Type::choice) return std::ranges::count(argument.choices, to_lower(word)) > 0;
  return !word.empty();
}

command::Assignment parse_assignment(const std::string& word) {
  const size_t equals = word.find('=');
  if (equals == 0 || equals == std::string::npos)
    refuse("expected PARAM=VALUE with no blanks, as in I_e=100, not {}", in_quotes(word));
  const std::string name = word.substr(0, equals), text = word.substr(equals + 1);
  const std::optional<double> value = parse_number(text);
  if (!value && to_lower(text) != "model")
    refuse("{} must be a number or the word model, not {}", in_quotes(name), in_quotes(text));
  return {name, value};
}

std::vector<command::Assignment> parse_assignments(std::string_view text) {
  std::vector<command::Assignment> assignments;
  for (const std::string& word : split_words(text)) {
    const command::Assignment next = parse_assignment(word);
    if (std::ranges::count(assignments, next.parameter, &command::Assignment::parameter) > 0)
      refuse("{} is given twice", in_quotes(next.parameter));
    assignments.push_back(next);
  }
  return assignments;
}

std::string join_words(Words words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), quote_word);
  return join(quoted, " ");
}

// The value in its one standard spelling. Throws InputError if it does not fit the argument.
std::string checked_value(const Argument& argument, const std::string& word) {
  if (argument.type == Type::choice && !accepts(argument, word))
    refuse("unknown {} {}; {}", argument.placeholder, in_quotes(word), suggest(word, argument.choices));
  if (argument.type == Type::choice || argument.type == Type::keyword) return to_lower(word);
  if (argument.type == Type::assignments) parse_assignments(word);
  if (argument.type != Type::number && argument.type != Type::whole_number) return word;

  const std::string what = argument.keyed ? argument.name : "the " + argument.name;
  const std::optional<double> value = parse_number(word);
  if (!value) refuse("{} must be a number, not {}", what, in_quotes(word));
  if (*value < argument.low || *value > argument.high)
    refuse("{} must be from {:g} to {:g}, not {:g}", what, argument.low, argument.high, *value);
  if (argument.type == Type::number) return fmt::format("{}", *value);
  // An id may have more digits than a double holds, so digits are kept as they are.
  uint64_t whole = 0;
  const char* const end = word.data() + word.size();
  if (const auto [stop, error] = std::from_chars(word.data(), end, whole);
      stop != end || error != std::errc()) {
    if (*value != std::floor(*value) || *value > 0x1p53)
      refuse("{} must be a whole number of at most 64 bits, not {}", what, in_quotes(word));
    whole = static_cast<uint64_t>(*value);
  }
  return std::to_string(whole);
}

std::vector<std::string> keys_of(const Verb& verb) {
  std::set<std::string> keys;
  for (const Form& form : verb.forms) {
    for (const Argument& argument : form) {
      if (argument.keyed) keys.insert(argument.name);
    }
  }
  return {keys.begin(), keys.end()};
}

// Whether an optional argument leaves this word to a later one. Otherwise it takes the word even if it does
// not fit, so that the message can suggest what was meant.
bool passes_over(std::span<const Argument> rest, const std::string& word) {
  if (!rest[0].optional || accepts(rest[0], word)) return false;
  return word.find('=') != std::string::npos ||
         std::ranges::any_of(rest.subspan(1),
                             [&](const Argument& later) { return !later.keyed && accepts(later, word); });
}

// Gives each word to an argument, without checking the values. Empty if the words have another form.
std::optional<Command::Values> match(const Verb& verb, const Form& form, Words words) {
  Command::Values values;
  for (std::span rest(form); !rest.empty() && !words.empty(); rest = rest.subspan(1)) {
    if (rest[0].keyed || passes_over(rest, words[0])) continue;
    if (rest[0].type == Type::assignments || rest[0].type == Type::command) {
      const auto is_keyed = [&](const std::string& word) {
        return rest[0].type == Type::command && word.find('=') != std::string::npos;
      };
      const size_t keyed = std::ranges::find_if_not(words, is_keyed) - words.begin();
      if (keyed < words.size()) values[rest[0].name] = join_words(words.subspan(keyed));
      words = words.first(keyed);
      break;
    }
    if (rest[0].type != Type::choice && !accepts(rest[0], words[0])) return std::nullopt;
    values[rest[0].name] = words[0];
    words = words.subspan(1);
  }
  const std::vector<std::string> keys = keys_of(verb);
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    // A keyword that ends the form may also follow the keyed words.
    if (!form.empty() && form.back().type == Type::keyword && form.back().optional &&
        accepts(form.back(), word) && values.emplace(form.back().name, word).second) {
      continue;
    }
    if (equals == std::string::npos || keys.empty()) return std::nullopt;
    const std::string key = to_lower(word.substr(0, equals));
    if (std::ranges::count(keys, key) == 0) refuse("unknown key {}; {}", in_quotes(key), suggest(key, keys));
    if (std::ranges::count(form, key, &Argument::name) == 0) return std::nullopt;
    if (!values.emplace(key, word.substr(equals + 1)).second) refuse("{} is given twice", key);
  }
  for (const Argument& argument : form) {
    if (!argument.default_value.empty()) values.emplace(argument.name, argument.default_value);
    if (!argument.optional && !values.contains(argument.name)) return std::nullopt;
  }
  return values;
}

}  // namespace

Command parse_command(std::string_view text) {
  if (text.size() > kMaxCommandBytes) refuse("a command may have {} bytes at most", kMaxCommandBytes);
  const std::vector<std::string> words = split_words(trim(text));
  if (words.empty()) refuse("the command is empty");
  const Verb& verb = find_verb(words[0]);
  // A form that is only a keyword comes last, and wins over one that would take that word as a value.
  for (const Form& form : verb.forms | std::views::reverse) {
    std::optional<Command::Values> values = match(verb, form, Words(words).subspan(1));
    if (!values) continue;
    for (const Argument& argument : form) {
      if (const auto value = values->find(argument.name); value != values->end())
        value->second = checked_value(argument, value->second);
    }
    Command command(verb, std::move(*values));
    if (verb.check != nullptr) verb.check(command);
    return command;
  }
  if (verb.forms[0].empty()) refuse("unexpected {}: this command takes no arguments", in_quotes(words[1]));
  refuse("usage: {}", join(verb.usage(), ", or "));
}

std::optional<Command> applied_command(const Outcome& outcome) try {
  return outcome.applied ? std::optional(parse_command(outcome.command)) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

bool changes_spikes(const Command& command) {
  static constexpr std::array kVerbs = {"stimulate", "set", "scale", "drive", "silence", "cancel", "trials"};
  return std::ranges::any_of(kVerbs, [&](const char* verb) { return command.is(verb); });
}

std::string quote_word(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\"") == std::string_view::npos) return std::string(word);
  std::string out = "\"";
  for (const char c : word) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

command::Stimulate stimulus_of(const Command& command) {
  command::Stimulate stimulus{command.text("target"), command.number("duration"), command.number("current"),
                              command.number("rate"), command.number("weight"),   command.number("frequency"),
                              command.number("x"),    command.number("y"),        command.number("radius")};
  if (command.has("receptor_type")) stimulus.receptor = command.whole_number("receptor_type");
  return stimulus;
}

std::vector<command::Assignment> assignments_of(const Command& command) {
  return parse_assignments(command.text("values"));
}

command::Balance balance_of(const Command& command) {
  if (command.has("off")) return {};
  return {true, command.choice<Strategy>("strategy"), command.number("interval"),
          command.number("threshold")};
}

command::Alarm alarm_of(const Command& command) {
  if (command.has("off")) return {};
  return {command.number("rate"), command.choice<AlarmAction>("action"), command.number("window")};
}

CollectiveSpec collective_of(const Command& command) {
  return {command.choice<Collective>("name"),
          command.choice<Algorithm>("algorithm"),
          static_cast<uint32_t>(command.whole_number("root")),
          command.whole_number("bytes"),
          command.choice<Operator>("operator"),
          static_cast<uint32_t>(command.whole_number("segments"))};
}

std::string to_text(const command::Stimulate& stimulus) {
  const std::string amount = stimulus.rate_hz != 0 || stimulus.weight != 0
                                 ? fmt::format("rate={} weight={}", stimulus.rate_hz, stimulus.weight)
                                 : fmt::format("current={}", stimulus.current_pa);
  const std::string sine =
      stimulus.frequency_hz > 0 ? fmt::format(" frequency={}", stimulus.frequency_hz) : "";
  const std::string spot =
      stimulus.radius > 0 ? fmt::format(" x={} y={} radius={}", stimulus.x, stimulus.y, stimulus.radius) : "";
  const std::string port = stimulus.receptor ? fmt::format(" receptor_type={}", *stimulus.receptor) : "";
  return fmt::format("stimulate {} {} duration={}{}{}{}", quote_word(stimulus.target), amount,
                     stimulus.duration_ms, sine, spot, port);
}

std::string to_text(const command::Balance& balance) {
  if (!balance.automatic) return "balance off";
  return fmt::format("balance auto {} interval={} threshold={}", name_of(balance.strategy),
                     balance.interval_ms, balance.threshold);
}

std::string to_text(const command::Alarm& alarm) {
  if (alarm.rate_hz == 0) return "alarm off";
  return fmt::format("alarm rate={} action={} window={}", alarm.rate_hz, name_of(alarm.action),
                     alarm.window_ms);
}

std::string to_text(const CollectiveSpec& spec) {
  return fmt::format(
      "collective {} algorithm={} root={} bytes={} operator={}{}", name_of(spec.collective),
      name_of(spec.algorithm), spec.root, spec.bytes, name_of(spec.op),
      spec.algorithm == Algorithm::pipelined ? fmt::format(" segments={}", spec.segments) : "");
}

}  // namespace spikehelm
