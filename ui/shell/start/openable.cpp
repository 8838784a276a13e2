#include "ui/shell/start/openable.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>

#include "engine/base/error.h"
#include "engine/base/run_files.h"
#include "ui/shell/start/resume_dialog.h"

namespace spikehelm::ui {
namespace {

constexpr qint64 kLargestConnectionFile = 4096;

QString named(std::string_view file) { return QString::fromStdString(std::string(file)); }

bool isRunFolder(const QDir& folder) {
  return folder.exists(named(kRecordingFile)) || folder.exists(named(kConnectionFile)) ||
         folder.exists(named(kWatchFile));
}

// A copy may have any name.
bool isConnectionFile(const QFileInfo& file) {
  if (file.fileName() == named(kConnectionFile)) return true;
  QFile content(file.filePath());
  return file.size() <= kLargestConnectionFile && content.open(QIODevice::ReadOnly) &&
         QJsonDocument::fromJson(content.read(kLargestConnectionFile)).object().contains("token");
}

}  // namespace

Openable identify(const QString& path) {
  using Kind = Openable::Kind;
  const QFileInfo file(path);
  const QString whole = QDir::cleanPath(file.absoluteFilePath()), suffix = file.suffix().toLower();
  if (!file.exists()) refuse("{}: no such file or folder", whole.toStdString());
  if (file.isDir()) {
    const QDir folder(whole);
    if (isRunFolder(folder)) return {Kind::run, whole};
    if (!checkpointsAt(whole).isEmpty()) return {Kind::checkpoint, whole};
    for (const char* name : {"config.json", "simulation_config.json"}) {
      if (folder.exists(name)) return {Kind::model, folder.filePath(name)};
    }
    refuse("{}: this folder holds no recording, connection file or SONATA config.json", whole.toStdString());
  }
  if (!file.isFile()) refuse("{}: this is not a file", whole.toStdString());
  if (suffix == "ckpt") return {Kind::checkpoint, whole};
  if (suffix == "toml") return {Kind::model, whole};
  if (file.fileName() == named(kRecordingFile)) return {Kind::run, file.absolutePath()};
  if (suffix == "rec" || isConnectionFile(file)) return {Kind::run, whole};
  if (suffix == "json" && file.fileName() != named(kReportFile)) return {Kind::model, whole};
  if (isRunFolder(file.dir())) return {Kind::run, file.absolutePath()};
  refuse(
      "{}: this is not a model (.toml or SONATA .json), a recording (.rec), a checkpoint (.ckpt) or a "
      "connection file",
      whole.toStdString());
}

}  // namespace spikehelm::ui
