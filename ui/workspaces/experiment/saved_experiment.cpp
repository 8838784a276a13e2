#include "ui/workspaces/experiment/saved_experiment.h"

#include <fstream>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/protocol/script.h"
#include "ui/store/session.h"

namespace spikehelm::ui::experiment {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScriptHeader = "#!/bin/sh\n# Repeats a Spikehelm experiment.\n";

// The run's own log is whole even if the window attached late.
std::vector<TimedCommand> commandsOf(const Session& session) {
  std::vector<TimedCommand> commands;
  if (session.history()->hasAllCommands()) {
    for (const SpikeCommand& given : session.history()->commands()) {
      if (given.outcome.origin != kTrialsOrigin)
        commands.push_back({given.outcome.time_ms, given.outcome.command});
    }
    return commands;
  }
  std::error_code error;
  if (session.folder().empty() || !fs::is_regular_file(session.folder() / kCommandLogFile, error)) {
    refuse(
        "This window has not seen the whole run, and cannot read the run's {}, so commands could be missing. "
        "Open the run's folder on the machine that has it, and save the experiment from there.",
        kCommandLogFile);
  }
  const double end_ms = session.latestMs() + session.history()->run().dt_ms / 2;
  for (TimedCommand& logged : read_script(session.folder() / kCommandLogFile)) {
    if (logged.time_ms < end_ms && changes_spikes(parse_command(logged.command)))
      commands.push_back(std::move(logged));
  }
  return commands;
}

bool isOtherFile(const fs::path& script) {
  std::string start(kScriptHeader.size(), '\0');
  if (fs::is_regular_file(script)) std::ifstream(script).read(start.data(), std::ssize(start));
  return fs::exists(script) && start != kScriptHeader;
}

}  // namespace

SavedExperiment::SavedExperiment(const Session& session)
    : run_("spikehelm run"), commands_(kCommandLogHeader) {
  const RunInfo& run = session.history()->run();
  const Frame& newest = *session.latest();
  if (run.arguments.empty())
    refuse("No command line starts this run: a program made its model, or an earlier version recorded it.");
  if (newest.repeated) refuse("The engine is in the middle of a rewind. Save when it has finished.");
  for (const std::string& word : run.arguments) run_.append(1, ' ').append(shell_word(word));
  run_ += fmt::format(" --duration {:.15g} --commands ", newest.end_ms);
  expectation_ = fmt::format("It runs for {:.15g} ms, and ends on the spike digest {}.", newest.end_ms,
                             format_digest(newest.spike_digest));
  for (const TimedCommand& each : commandsOf(session))
    commands_ += fmt::format("{:.15g}:{}\n", each.time_ms, each.command);
}

fs::path SavedExperiment::scriptOf(const fs::path& commands_file) {
  return fs::path(commands_file).replace_extension(".sh");
}

std::string SavedExperiment::commandLine(const fs::path& commands_file) const {
  return run_ + shell_word(fs::absolute(commands_file).string());
}

void SavedExperiment::save(const fs::path& commands_file) const {
  const fs::path script = scriptOf(commands_file);
  refuse_run_file(commands_file);
  refuse_run_file(script);
  if (script == commands_file)
    refuse("{}: the suffix .sh is for the script that goes with this file", commands_file.string());
  // The user was asked about replacing only the file that they named.
  if (isOtherFile(script))
    refuse("{}: the script would replace this file, which is no saved experiment", script.string());
  write_file(commands_file, commands_);
  write_file(script,
             fmt::format("{}# {}\nexec {}\"$(dirname \"$0\")\"/{} \"$@\"\n", kScriptHeader, expectation_,
                         run_, shell_word(commands_file.filename().string())),
             0755);
}

}  // namespace spikehelm::ui::experiment
