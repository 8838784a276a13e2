#include "ui/workspaces/collectives/lesson_file.h"

#include <QCollator>
#include <QDir>

#include "engine/base/files.h"
#include "engine/base/toml/document.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/run_values.h"

namespace spikehelm::ui {
namespace {

using Strings = std::vector<std::string>;

constexpr uint64_t kMostFileBytes = 64 << 10;
constexpr size_t kMostRuns = 12, kMostFigures = 2, kMostBars = 8;
constexpr uint32_t kMostLessonNodes = 256;  // more would hold up the window

class LessonReader {
 public:
  explicit LessonReader(const TomlValue& root) {
    root.allow_keys(
        Strings{"format", "title", "story", "question", "evidence", "moral", "run", "choice", "figure"});
    if (const TomlValue* format = root.find("format"); format != nullptr && format->number() != 1)
      format->refuse("this version reads lessons of format 1, not {}", format->number());
    lesson_.title = text(root.require("title").text()).simplified();
    lesson_.story = withBraces(root.require("story"), before_);
    lesson_.question = withBraces(root.require("question"), before_);
    for (const TomlValue& run : listed(root, "run", kMostRuns)) readRun(run);
    for (const TomlValue& choice : listed(root, "choice", kMostChoices)) {
      choice.allow_keys(Strings{"text", "when"});
      lesson_.choices.push_back(
          {withBraces(choice.require("text"), before_), formula(choice.require("when"))});
    }
    for (const TomlValue& figure : listed(root, "figure", kMostFigures)) readFigure(figure);
    lesson_.evidence = withBraces(root.require("evidence"), after_);
    lesson_.moral = withBraces(root.require("moral"), after_);
  }

  LessonFile take() { return std::move(lesson_); }

 private:
  static std::span<const TomlValue> listed(const TomlValue& table, const char* key, size_t most) {
    const TomlValue& given = table.require(key);
    const std::span<const TomlValue> all = table.tables(key);
    if (all.empty() || all.size() > most)
      given.refuse("there must be 1 to {} of '{}', not {}", most, key, all.size());
    return all;
  }

  // What follows a second dot depends on the run, and is checked after it.
  static void checkNames(const TomlValue& value, const Strings& names, const Strings& known) {
    for (const std::string& name : names) {
      const size_t dot = name.find('.');
      const std::string start = name.substr(0, dot == std::string::npos ? dot : name.find('.', dot + 1));
      if (std::ranges::count(known, start) == 0)
        value.refuse("{} is not known here; {}", in_quotes(name), suggest(start, known));
    }
  }

  static LessonText withBraces(const TomlValue& value, const Strings& known) {
    LessonText read{value.text(), value.place()};
    checkNames(value, read.namesInBraces(), known);
    return read;
  }

  LessonText formula(const TomlValue& value) const {
    LessonText read{value.kind == TomlValue::Kind::text ? value.text() : fmt::format("{}", value.number()),
                    value.place()};
    checkNames(value, read.namesInFormula(), after_);
    return read;
  }

  void readRun(const TomlValue& table) {
    table.allow_keys(Strings{"name", "command", "network", "nodes"});
    const TomlValue& name = table.require("name");
    LessonRun run{name.text(), withBraces(table.require("command"), before_)};
    const auto is_plain = [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '_'); };
    if (run.name.empty() || run.name.size() > 32 ||
        std::isdigit(static_cast<unsigned char>(run.name[0])) != 0 ||
        !std::ranges::all_of(run.name, is_plain))
      name.refuse("a name has up to 32 letters, digits and _, and starts with no digit, unlike {}",
                  in_quotes(run.name));
    if (std::ranges::count(lesson_.runs, run.name, &LessonRun::name) > 0)
      name.refuse("two runs are called {}", in_quotes(run.name));
    const Command command = run.parsed(sample_);
    if (const TomlValue* network = table.find("network")) {
      if (!command.is("collective")) network->refuse("only a collective can be modelled on a network");
      run.network = network->choice<Topology>();
      run.nodes = static_cast<uint32_t>(table.require("nodes").whole_number(kMostLessonNodes));
      if (run.nodes < 2 || !Machine::exists(*run.network, run.nodes))
        network->refuse("there is no {} of {}", name_of(*run.network), counted(run.nodes, "node"));
    } else if (const TomlValue* nodes = table.find("nodes")) {
      nodes->refuse("'nodes' needs a 'network'");
    }
    for (const std::string& key : keysOfRun(command, run.network.has_value()))
      after_.push_back(run.name + '.' + key);
    lesson_.runs.push_back(std::move(run));
  }

  void readFigure(const TomlValue& table) {
    LessonFigure figure;
    bool has_rounds = false;
    if (const TomlValue* name = table.find("run")) {
      table.allow_keys(Strings{"run"});
      const auto run = std::ranges::find(lesson_.runs, name->text(), &LessonRun::name);
      if (run == lesson_.runs.end()) name->refuse("no run is called {}", in_quotes(name->text()));
      if (run->network || run->parsed(sample_).is("exchange"))
        name->refuse("this run has no figure of its own; draw its numbers as bars");
      figure.run = run - lesson_.runs.begin();
      has_rounds = drawsRounds(run->parsed(sample_));
    } else {
      table.allow_keys(Strings{"title", "axis", "bars", "run"});
      figure.title = withBraces(table.require("title"), before_);
      figure.axis = withBraces(table.require("axis"), before_);
      for (const TomlValue& bar : listed(table, "bars", kMostBars)) {
        bar.allow_keys(Strings{"label", "value"});
        figure.bars.push_back({withBraces(bar.require("label"), after_), formula(bar.require("value"))});
      }
    }
    if (std::exchange(has_rounds_, has_rounds) != has_rounds && !lesson_.figures.empty())
      table.refuse("a lesson shows rounds or plots, but not both");
    lesson_.figures.push_back(std::move(figure));
  }

  LessonFile lesson_;
  NamedValues sample_ = valuesBeforeRun(16, 1e-3);  // stands in for the engine's, to check the commands
  Strings before_ = {"ranks", "exchange_interval_s"}, after_ = before_;
  bool has_rounds_ = false;
};

}  // namespace

Command LessonRun::parsed(const NamedValues& values) const {
  const std::string words = command.filledPlainly(values);
  try {
    Command read = parse_command(words);
    const Strings allowed = {"collective", "ping-pong", "crossover", "send-first", "speedup", "exchange"};
    if (std::ranges::count(allowed, read.verb().name) == 0)
      refuse("a lesson can run {}, but not {}", join(allowed), read.verb().name);
    return read;
  } catch (const InputError& error) {
    refuse("{}: {}", command.place, error.what());
  }
}

NamedValues valuesBeforeRun(uint32_t ranks, double exchange_interval_s) {
  return {{{"ranks", ranks}, {"exchange_interval_s", exchange_interval_s}}};
}

bool drawsRounds(const Command& command) { return command.is("collective") || command.is("send-first"); }

LessonFile readLessonFile(const std::filesystem::path& path) {
  return LessonReader(read_toml_text(read_text_file(path, kMostFileBytes), path, "lesson")).take();
}

std::vector<LessonFile> readCourse(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return {readLessonFile(path)};
  const QDir folder(path, "*.toml", QDir::NoSort, QDir::Files);
  QStringList names = folder.entryList();
  QCollator order(QLocale::English);
  order.setNumericMode(true);  // 2 comes before 10
  std::ranges::sort(names, order);
  if (names.empty()) refuse("{}: this folder has no .toml file that can be read", path.string());
  std::vector<LessonFile> course;
  for (const QString& name : names) course.push_back(readLessonFile(path / name.toStdString()));
  return course;
}

const std::vector<LessonFile>& builtInLessons() {
  static const std::vector<LessonFile> kLessons = [] {
    std::vector<LessonFile> lessons;
    for (const LessonSource& source : builtInLessonSources())
      lessons.push_back(LessonReader(read_toml_text(source.text, source.name, "lesson")).take());
    return lessons;
  }();
  return kLessons;
}

}  // namespace spikehelm::ui
