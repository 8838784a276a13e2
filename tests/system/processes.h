// Finds the processes of a run that a test has started.
#pragma once

#include <QDir>

#include "tests/support/program.h"

namespace spikehelm::test {

// Those whose command line names this folder, which is ours alone.
inline QList<int> processes_of(const QString& folder) {
  QList<int> found;
  for (const QString& entry : QDir("/proc").entryList(QDir::Dirs)) {
    if (entry.toInt() > 0 && contents("/proc/" + entry + "/cmdline").contains(folder.toUtf8()))
      found << entry.toInt();
  }
  return found;
}

// Of a run that mpirun has started. Throws if there is none.
inline int process_of_rank(const QString& folder, int rank) {
  const QByteArray setting = "OMPI_COMM_WORLD_RANK=" + QByteArray::number(rank);
  for (const int process : processes_of(folder)) {
    if (contents(QString("/proc/%1/environ").arg(process)).split('\0').contains(setting)) return process;
  }
  throw std::runtime_error("no process has that rank");
}

}  // namespace spikehelm::test
