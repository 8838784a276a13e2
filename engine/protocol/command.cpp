#include "engine/protocol/command.h"

#include <charconv>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "engine/base/overloaded.h"
#include "engine/protocol/verbs.h"

namespace spikehelm {
namespace {

using Words = std::span<const std::string>;

constexpr double kMaxDurationMs = 1e12;
constexpr double kMaxAmplitude = 1e9;
constexpr double kMaxRateHz = 1e7;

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

double number_in(std::string_view what, std::string_view text, double low, double high) {
  const std::optional<double> value = parse_number(text);
  if (!value) refuse("{} must be a number, not {}", what, in_quotes(text));
  if (*value < low || *value > high)
    refuse("{} must be from {:g} to {:g}, not {:g}", what, low, high, *value);
  return *value;
}

uint32_t whole_number_in(std::string_view what, std::string_view text, double low, double high) {
  const double value = number_in(what, text, low, high);
  if (value != std::floor(value)) refuse("{} must be a whole number, not {}", what, in_quotes(text));
  return static_cast<uint32_t>(value);
}

double duration_in(std::string_view what, std::string_view text) {
  return number_in(what, text, 1e-6, kMaxDurationMs);
}

const std::string& only_word(Words words, std::string_view usage) {
  if (words.size() != 1) refuse("usage: {}", usage);
  return words[0];
}

template <class Plain>
Command parse_plain(Words words) {
  if (!words.empty()) refuse("unexpected {}: this command takes no arguments", in_quotes(words[0]));
  return Plain{};
}

Command parse_step(Words words) {
  return command::Step{duration_in("the step in ms", only_word(words, "step MS"))};
}

Command parse_speed(Words words) {
  const std::string& word = only_word(words, "speed FACTOR|max");
  if (to_lower(word) == "max") return command::Speed{};
  return command::Speed{number_in("the speed (or 'max')", word, 1e-4, 1e9)};
}

Command parse_level(Words words) {
  return command::SetMemoryLevel{
      parse_name<MemoryLevel>(only_word(words, "memory-level 0|1|2|3|procedural"))};
}

Command parse_exchange(Words words) {
  return command::SetExchange{parse_name<ExchangeKind>(
      only_word(words, "exchange p2p|allgather|alltoall|ring|recursive-doubling|bruck"))};
}

// Words of the form key=value.
std::map<std::string, std::string> keyed_values(Words words, const std::vector<std::string>& keys,
                                                std::string_view usage) {
  std::map<std::string, std::string> given;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos) refuse("unexpected {}; {}", in_quotes(word), usage);
    const std::string key = to_lower(word.substr(0, equals));
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      refuse("unknown key {}; {}", in_quotes(key), suggest(key, keys));
    }
    if (!given.emplace(key, word.substr(equals + 1)).second) refuse("{} is given twice", key);
  }
  return given;
}

Command parse_stimulate(Words words) {
  constexpr std::string_view kUsage =
      "usage: stimulate TARGET current=PA duration=MS, or stimulate TARGET rate=HZ weight=W duration=MS";
  if (words.empty()) refuse("{}", kUsage);
  auto given = keyed_values(words.subspan(1), {"current", "rate", "weight", "duration"}, kUsage);
  const bool by_current = given.size() == 2 && given.contains("current");
  const bool by_rate = given.size() == 3 && given.contains("rate") && given.contains("weight");
  if (!given.contains("duration") || !(by_current || by_rate)) refuse("{}", kUsage);

  command::Stimulate stimulus{words[0], duration_in("duration", given["duration"])};
  if (by_current) {
    stimulus.current_pa = number_in("current", given["current"], -kMaxAmplitude, kMaxAmplitude);
  } else {
    stimulus.rate_hz = number_in("rate", given["rate"], 0, kMaxRateHz);
    stimulus.weight = number_in("weight", given["weight"], -kMaxAmplitude, kMaxAmplitude);
  }
  return stimulus;
}

Command parse_rebalance(Words words) {
  command::Rebalance rebalance;
  const std::string last = words.empty() ? "" : to_lower(words.back());
  if (last == "undo" && words.size() == 1) return command::Rebalance{.mode = command::Rebalance::Mode::undo};
  if (last == "force" || last == "preview") {
    rebalance.mode = last == "force" ? command::Rebalance::Mode::force : command::Rebalance::Mode::preview;
    words = words.first(words.size() - 1);
  }
  if (!words.empty()) {
    rebalance.strategy = parse_name<Strategy>(
        only_word(words, "rebalance [knapsack|sfc|graph] [preview|force], or rebalance undo"));
  }
  return rebalance;
}

Command parse_balance(Words words) {
  constexpr std::string_view kUsage =
      "usage: balance off, or balance auto [knapsack|sfc|graph] [interval=MS] [threshold=X]";
  const std::string mode = words.empty() ? "" : to_lower(words[0]);
  if (mode == "off" && words.size() == 1) return command::Balance{};
  if (mode != "auto") refuse("{}", kUsage);
  command::Balance balance{true};
  words = words.subspan(1);
  if (!words.empty() && words[0].find('=') == std::string::npos) {
    balance.strategy = parse_name<Strategy>(words[0]);
    words = words.subspan(1);
  }
  auto given = keyed_values(words, {"interval", "threshold"}, kUsage);
  if (given.contains("interval")) balance.interval_ms = duration_in("interval", given["interval"]);
  if (given.contains("threshold")) balance.threshold = number_in("threshold", given["threshold"], 1, 1000);
  return balance;
}

Command parse_probe(Words words) {
  const bool off = !words.empty() && to_lower(words.back()) == "off";
  if (off && words.size() == 1) return command::Probe{};
  if (words.size() != (off ? 3 : 2) || words[0].empty())
    refuse("usage: probe POPULATION ID [off], or probe off");
  uint64_t id = 0;
  const char* const end = words[1].data() + words[1].size();
  // An id may have more digits than a double holds.
  if (const auto [stop, error] = std::from_chars(words[1].data(), end, id);
      stop != end || error != std::errc())
    id = whole_number_in("the id", words[1], 0, 4e9);
  return command::Probe{words[0], id, !off};
}

Command parse_alarm(Words words) {
  constexpr std::string_view kUsage =
      "usage: alarm rate=HZ [action=mark|pause|stop] [window=MS], or alarm off";
  if (words.size() == 1 && to_lower(words[0]) == "off") return command::Alarm{};
  auto given = keyed_values(words, {"rate", "action", "window"}, kUsage);
  if (!given.contains("rate")) refuse("{}", kUsage);
  command::Alarm alarm{number_in("rate", given["rate"], 1e-3, kMaxRateHz)};
  if (given.contains("action")) alarm.action = parse_name<AlarmAction>(given["action"]);
  if (given.contains("window")) alarm.window_ms = duration_in("window", given["window"]);
  return alarm;
}

Command parse_cost(Words words) {
  return command::SetCost{parse_name<CostSource>(only_word(words, "cost counts|timer|device-clock|cupti"))};
}

Command parse_slow_rank(Words words) {
  if (words.size() != 2) refuse("usage: slow-rank RANK FACTOR");
  return command::SlowRank{whole_number_in("the rank", words[0], 0, 1e6),
                           number_in("the factor", words[1], 1, 100)};
}

Command parse_collective(Words words) {
  constexpr std::string_view kUsage =
      "usage: collective NAME algorithm=A [root=R] [bytes=B] [operator=sum|max|subtract]";
  if (words.empty()) refuse("{}", kUsage);
  CollectiveSpec spec{parse_name<Collective>(words[0])};
  auto given = keyed_values(words.subspan(1), {"algorithm", "root", "bytes", "operator"}, kUsage);
  if (!given.contains("algorithm")) refuse("{}", kUsage);
  spec.algorithm = parse_name<Algorithm>(given["algorithm"]);
  check_algorithm(spec);
  if (given.contains("root")) spec.root = whole_number_in("root", given["root"], 0, 1e6);
  if (given.contains("bytes")) spec.bytes = whole_number_in("bytes", given["bytes"], 1, kMostBlockBytes);
  if (given.contains("operator")) spec.op = parse_name<Operator>(given["operator"]);
  return command::RunCollective{spec};
}

const std::map<std::string, Command (*)(Words)>& parsers() {
  static const std::map<std::string, Command (*)(Words)> kVerbs = {
      {"status", parse_plain<command::Status>},
      {"pause", parse_plain<command::Pause>},
      {"resume", parse_plain<command::Resume>},
      {"stop", parse_plain<command::Stop>},
      {"checkpoint", parse_plain<command::Checkpoint>},
      {"step", parse_step},
      {"speed", parse_speed},
      {"stimulate", parse_stimulate},
      {"rebalance", parse_rebalance},
      {"balance", parse_balance},
      {"cost", parse_cost},
      {"slow-rank", parse_slow_rank},
      {"diagnose", parse_plain<command::Diagnose>},
      {"trace", parse_plain<command::Trace>},
      {"collective", parse_collective},
      {"ping-pong", parse_plain<command::PingPong>},
      {"probe", parse_probe},
      {"alarm", parse_alarm},
      {"memory-level", parse_level},
      {"exchange", parse_exchange}};
  return kVerbs;
}

}  // namespace

std::vector<std::string> steering_verbs() {
  std::vector<std::string> verbs;
  verbs.reserve(parsers().size());
  for (const auto& entry : parsers()) verbs.push_back(entry.first);
  return verbs;
}

Command parse_command(std::string_view text) {
  if (text.size() > kMaxCommandBytes) refuse("a command may have {} bytes at most", kMaxCommandBytes);
  const std::vector<std::string> words = split_words(trim(text));
  if (words.empty()) refuse("the command is empty");
  const auto verb = parsers().find(to_lower(words[0]));
  if (verb == parsers().end())
    refuse("unknown command {}; {}", in_quotes(words[0]), suggest(words[0], steering_verbs()));
  return verb->second(Words(words).subspan(1));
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

std::string to_text(const Command& command) {
  using namespace command;
  using Text = std::string;
  const auto stimulate = [](const Stimulate& c) {
    const Text amount = c.rate_hz != 0 || c.weight != 0
                            ? fmt::format("rate={} weight={}", c.rate_hz, c.weight)
                            : fmt::format("current={}", c.current_pa);
    return fmt::format("stimulate {} {} duration={}", quote_word(c.target), amount, c.duration_ms);
  };
  const auto rebalance = [](const Rebalance& c) -> Text {
    if (c.mode == Rebalance::Mode::undo) return "rebalance undo";
    constexpr std::array kModes = {"", " force", " preview"};
    return "rebalance " + name_of(c.strategy) + kModes.at(static_cast<size_t>(c.mode));
  };
  const auto balance = [](const Balance& c) -> Text {
    if (!c.automatic) return "balance off";
    return fmt::format("balance auto {} interval={} threshold={}", name_of(c.strategy), c.interval_ms,
                       c.threshold);
  };
  const auto collective = [](const RunCollective& c) {
    const CollectiveSpec& spec = c.spec;
    return fmt::format("collective {} algorithm={} root={} bytes={} operator={}", name_of(spec.collective),
                       name_of(spec.algorithm), spec.root, spec.bytes, name_of(spec.op));
  };
  const auto probe = [](const Probe& c) -> Text {
    if (c.population.empty()) return "probe off";
    return fmt::format("probe {} {}{}", quote_word(c.population), c.id, c.on ? "" : " off");
  };
  const auto alarm = [](const Alarm& c) -> Text {
    if (c.rate_hz == 0) return "alarm off";
    return fmt::format("alarm rate={} action={} window={}", c.rate_hz, name_of(c.action), c.window_ms);
  };
  return std::visit(
      Overloaded{[](Status) -> Text { return "status"; },
                 [](Pause) -> Text { return "pause"; },
                 [](Resume) -> Text { return "resume"; },
                 [](Stop) -> Text { return "stop"; },
                 [](Step c) { return fmt::format("step {}", c.duration_ms); },
                 [](Speed c) { return c.factor ? fmt::format("speed {}", *c.factor) : "speed max"; },
                 [](SetMemoryLevel c) { return "memory-level " + name_of(c.level); },
                 [](SetExchange c) { return "exchange " + name_of(c.kind); },
                 [](SetCost c) { return "cost " + name_of(c.source); },
                 [](SlowRank c) { return fmt::format("slow-rank {} {}", c.rank, c.factor); },
                 [](Checkpoint) -> Text { return "checkpoint"; },
                 [](Diagnose) -> Text { return "diagnose"; },
                 [](Trace) -> Text { return "trace"; },
                 [](command::PingPong) -> Text { return "ping-pong"; },
                 stimulate,
                 rebalance,
                 balance,
                 collective,
                 probe,
                 alarm},
      command);
}

}  // namespace spikehelm
