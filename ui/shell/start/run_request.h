// What File > New run asks for, and the command lines that follow from it.
#pragma once

#include <QStringList>

namespace spikehelm::ui {

struct RunRequest {
  QString model = "cortex";  // a built-in's name or a file's absolute path
  QString data;              // for multi-area
  double scale = 1, indegree_scale = 1;
  bool thalamus = false;  // for microcircuit
  bool plastic = false;   // for balanced
  int ranks = 1;
  QString backend = "auto", memory_level = "2";
  quint64 seed = 1;
  bool record_spikes = true;
  QString folder;  // absolute; empty for a temporary one

  // The words after `spikehelm`. Those of the run leave out the folder, which its owner adds.
  QStringList runArguments() const;
  QStringList estimateArguments() const;
};

QString absolutePath(const QString& typed);  // with a leading ~ as the home folder; empty stays empty

// Why a new run cannot be kept there, or nothing.
QString folderProblem(const QString& folder);

// A folder that does not exist yet, named as `spikehelm run` names its own.
QString suggestFolder(const QString& model);

}  // namespace spikehelm::ui
