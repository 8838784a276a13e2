#include "ui/shell/start/run_request.h"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>

namespace spikehelm::ui {
namespace {

QStringList sharedArguments(const QString& verb, const RunRequest& request) {
  QStringList words{verb, request.model, "--ranks", QString::number(request.ranks)};
  if (request.scale != 1) words << "--scale" << QString::number(request.scale, 'g', 12);
  if (request.indegree_scale != 1)
    words << "--indegree-scale" << QString::number(request.indegree_scale, 'g', 12);
  if (request.thalamus) words << "--thalamus";
  if (request.plastic) words << "--plastic";
  if (!request.data.isEmpty()) words << "--data" << request.data;
  return words;
}

}  // namespace

QStringList RunRequest::runArguments() const {
  return sharedArguments("run", *this)
         << "--backend" << backend << "--memory-level" << memory_level << "--seed" << QString::number(seed)
         << "--record" << (record_spikes ? "spikes" : "none") << "--listen";
}

QStringList RunRequest::estimateArguments() const {
  return sharedArguments("estimate", *this)
         << "--backend" << (backend == "cuda" ? "cuda" : "cpu") << "--json";
}

QString absolutePath(const QString& typed) {
  if (typed.trimmed().isEmpty()) return {};
  const bool at_home = typed == "~" || typed.startsWith("~/");
  return QDir::cleanPath(QFileInfo(at_home ? QDir::homePath() + typed.mid(1) : typed).absoluteFilePath());
}

QString folderProblem(const QString& folder) {
  if (folder.isEmpty()) return {};
  QFileInfo nearest(folder);
  if (nearest.isDir() && !QDir(folder).isEmpty())
    return "The run folder is not empty. Choose a new or an empty one.";
  while (!nearest.exists() && !nearest.isRoot()) nearest = QFileInfo(nearest.absolutePath());
  if (!nearest.isDir()) return "The run folder cannot be made: " + nearest.filePath() + " is a file.";
  if (!nearest.isWritable()) return "The run folder cannot be made: " + nearest.filePath() + " is read-only.";
  return {};
}

QString suggestFolder(const QString& model) {
  const QDir base = QFileInfo(QDir::currentPath()).isWritable() ? QDir::current() : QDir::home();
  const QString name =
      QFileInfo(model).completeBaseName().left(40).replace(QRegularExpression("[^A-Za-z0-9]"), "-");
  const QString stem = base.filePath("runs/" + (name.isEmpty() ? "model" : name) +
                                     QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss"));
  QString folder = stem;
  for (int copy = 2; QFileInfo::exists(folder); ++copy) folder = stem + '-' + QString::number(copy);
  return folder;
}

}  // namespace spikehelm::ui
