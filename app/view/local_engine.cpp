#include "app/view/local_engine.h"

#include <fcntl.h>

#include <QFile>
#include <csignal>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/protocol/construction.h"
#include "ui/shell/start/run_request.h"

namespace spikehelm::view {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kMostLogBytes = 2000;
constexpr auto kTimeToExplain = 5s;

}  // namespace

std::vector<std::string> cortexCommand(int ranks, double speed) {
  std::vector<std::string> words = {sibling_program("spikehelm"), "run", "cortex", "--listen"};
  words.insert(words.end(), {"--ranks", std::to_string(ranks), "--threads", "1", "--placement", "area"});
  words.insert(words.end(), {"--record", "none", "--at", fmt::format("0:speed {}", speed)});
  return words;
}

LocalEngine::LocalEngine(std::vector<std::string> command, const fs::path& kept)
    : folder_(QDir::temp().absoluteFilePath("spikehelm-XXXXXX")),
      run_folder_(kept.empty() ? fs::path(folder_.filePath("run").toStdString()) : kept),
      is_kept_(!kept.empty()) {
  if (const QString problem = ui::folderProblem(kept.c_str()); !problem.isEmpty())
    refuse("{}: {}", kept.string(), problem.toStdString());
  folder_is_new_ = !QFile::exists(kept.c_str());
  if (!folder_.isValid()) {
    fail("{}: cannot make a temporary folder: {}", QDir::tempPath().toStdString(),
         folder_.errorString().toStdString());
  }
  // A window that is killed cannot remove the temporary folder, so this process waits to do that.
  cleaner_.emplace(std::vector<std::string>{"/bin/sh", "-c", R"(read -r _; rm -rf -- "$1")",
                                            "spikehelm-cleaner", folder_.path().toStdString()},
                   ChildOptions{.input = in_use_.reading.get(),
                                .output = ChildOptions::kNull,
                                .errors = ChildOptions::kNull,
                                .group = ProcessGroup::own_session});

  log_.reset(open(folder_.filePath("engine.log").toStdString().c_str(),
                  O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  command.insert(command.end(), {"--out", runFolder().string(), "--no-hints"});
  // Ctrl-C reaches only the window, which then ends the engine in order.
  engine_.emplace(command, ChildOptions{.output = log_.get(),
                                        .errors = log_.get(),
                                        .passed = {in_use_.writing.get()},
                                        .group = ProcessGroup::own_session,
                                        .parent_death_signal = SIGTERM});
}

LocalEngine::~LocalEngine() {
  finish(false);
  while (!hasEnded()) engine_->wait_for(20ms);
}

void LocalEngine::finish(bool told_to_stop, std::chrono::milliseconds patience) {
  std::deque<TimedSignal> schedule = {{told_to_stop ? 3s : 0s, SIGTERM}};
  schedule.push_back(is_kept_ ? TimedSignal{kTimeToExplain, 0} : TimedSignal{patience, SIGKILL});
  beginEnding(std::move(schedule));
}

// Ranks that are building die of the first interrupt. The second ends an mpirun that had no ranks yet.
void LocalEngine::cancel() {
  if (!ending_) cancelled_ = true;
  beginEnding({{0s, SIGINT}, {300ms, SIGINT}, {5s, SIGKILL}});
}

void LocalEngine::beginEnding(std::deque<TimedSignal> schedule) {
  if (std::exchange(ending_, true)) return;
  schedule_ = std::move(schedule);
  ending_since_ = std::chrono::steady_clock::now();
  hasEnded();
}

bool LocalEngine::hasEnded() {
  if (engine_->ended()) {
    if (std::exchange(cancelled_, false)) removeUnusedFiles();
    return true;
  }
  if (!schedule_.empty() && std::chrono::steady_clock::now() >= ending_since_ + schedule_.front().after) {
    if (const int signal = schedule_.front().signal; signal != 0) {
      engine_->send_signal(signal);
    } else {
      fmt::print(stderr, "Waiting for the engine (process {}) to finish writing {}\n", engine_->id(),
                 run_folder_.string());
    }
    schedule_.pop_front();
  }
  return false;
}

// The folder was empty, so files with these names are this engine's. A report means that it did run.
void LocalEngine::removeUnusedFiles() const {
  std::error_code ignored;
  if (fs::exists(run_folder_ / kReportFile, ignored)) return;
  for (const std::string_view name : kRunFiles) fs::remove_all(run_folder_ / name, ignored);
  remove_construction(run_folder_);
  if (folder_is_new_) fs::remove(run_folder_, ignored);  // only if it is empty
}

bool LocalEngine::isListening() const { return QFile::exists(run_folder_ / kConnectionFile); }

std::string LocalEngine::failure() {
  const int status = engine_->ended().value_or(ProcessExit()).status;
  if (status == 0) return {};
  const std::string words(trim(log_ ? read_tail(log_, kMostLogBytes) : ""));
  // Its own error message is enough. Anything else, such as a complaint from MPI, is passed on whole.
  constexpr std::string_view kPrefix = "\nspikehelm: ";
  if (const size_t at = ('\n' + words).find(kPrefix); at != std::string::npos) {
    const std::string message = words.substr(at + kPrefix.size() - 1);
    return message.starts_with("the engine") ? message : "the engine failed: " + message;
  }
  return fmt::format("the engine failed with exit status {}{}{}", status, words.empty() ? "" : ":\n", words);
}

}  // namespace spikehelm::view
