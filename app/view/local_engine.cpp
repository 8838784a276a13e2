#include "app/view/local_engine.h"

#include <fcntl.h>

#include <QFile>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::view {
namespace {

constexpr qint64 kMostLogBytes = 2000;

}  // namespace

LocalEngine::LocalEngine(std::vector<std::string> command)
    : folder_(QDir::temp().absoluteFilePath("spikehelm-XXXXXX")) {
  if (!folder_.isValid()) {
    fail("{}: cannot make a temporary folder: {}", QDir::tempPath().toStdString(),
         folder_.errorString().toStdString());
  }
  // If the viewer is killed it cannot tidy up. The sweeper does, once viewer and engine have both let go of
  // the pipe.
  sweeper_ =
      std::make_unique<Child>(std::vector<std::string>{"/bin/sh", "-c", R"(read -r _; rm -rf -- "$1")",
                                                       "spikehelm-sweeper", folder_.path().toStdString()},
                              Child::Options{.input = lifeline_.reading.get(), .outlives_us = true});

  const Descriptor log(open(logPath().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  command.insert(command.end(), {"--out", runFolder().string()});
  engine_ = std::make_unique<Child>(
      command, Child::Options{.output = log.get(), .inherited = {lifeline_.writing.get()}});
}

std::filesystem::path LocalEngine::runFolder() const { return folder_.filePath("run").toStdString(); }

std::filesystem::path LocalEngine::logPath() const { return folder_.filePath("engine.log").toStdString(); }

bool LocalEngine::isListening() const { return QFile::exists(folder_.filePath("run/connection.json")); }

std::string LocalEngine::failure() {
  const int status = engine_->exitStatus().value_or(0);
  if (status == 0) return {};
  QFile log(logPath());
  if (log.open(QIODevice::ReadOnly)) log.seek(std::max<qint64>(0, log.size() - kMostLogBytes));
  const std::string words(trim(log.readAll().toStdString()));
  // Its own error message is enough. Anything else, such as a complaint from MPI, is passed on whole.
  constexpr std::string_view kPrefix = "\nspikehelm: ";
  if (const size_t at = ('\n' + words).find(kPrefix); at != std::string::npos) {
    const std::string message = words.substr(at + kPrefix.size() - 1);
    return message.starts_with("the engine") ? message : "the engine failed: " + message;
  }
  return fmt::format("the engine failed with exit status {}{}{}", status, words.empty() ? "" : ":\n", words);
}

}  // namespace spikehelm::view
