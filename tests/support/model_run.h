// Runs a model written in a test, and reads its results back as a user would.
#pragma once

#include "tests/support/program.h"

namespace spikehelm::test {

// A population's name as exported, a neuron, and a step of 0.1 ms.
using SeenSpike = std::tuple<QString, int, qint64>;

class ModelRun {
 public:
  // `table` is saved as table.csv beside the model.
  ModelRun(const QString& toml, const QString& options, const QString& table = "")
      : run_(save_files(toml, table) + " " + options) {}

  Run& run() { return run_; }

  QStringList exported(const QString& format) {
    run_.report();
    const Finished finished = spikehelm_program("export " + run_.folder() + " --format " + format);
    if (finished.status != 0) throw std::runtime_error("the export failed: " + finished.err.toStdString());
    return finished.out.split('\n', Qt::SkipEmptyParts).mid(1);
  }

  std::vector<SeenSpike> spikes() {
    std::vector<SeenSpike> seen;
    for (const QString& row : exported("csv")) {
      seen.emplace_back(row.section(',', 0, -3), row.section(',', -2, -2).toInt(),
                        qRound64(row.section(',', -1).toDouble() * 10));
    }
    return seen;
  }

  QList<qint64> spike_steps() {
    QList<qint64> steps;
    for (const SeenSpike& spike : spikes()) steps << std::get<2>(spike);
    return steps;
  }

  // Of a run that records one neuron, from step 1.
  QList<double> potentials() {
    QList<double> trace;
    for (const QString& row : exported("voltages")) trace << row.section(',', -1).toDouble();
    return trace;
  }

 private:
  QString save_files(const QString& toml, const QString& table) const {
    save(files_.filePath("table.csv"), table.toUtf8());
    return save(files_.filePath("model.toml"), ("format = 1\nname = \"test\"\n" + toml).toUtf8());
  }

  QTemporaryDir files_;
  Run run_;
};

inline QString population(const QString& name, qint64 size, const QString& neuron, const QString& rest = "") {
  return QString("[[population]]\nname = '%1'\nsize = %2\nneuron = '%3'\n%4\n")
      .arg(name, QString::number(size), neuron, rest);
}

inline QString joined(const QString& source, const QString& target, const QString& rule,
                      const QString& rest) {
  return QString("[[projection]]\nsource = '%1'\ntarget = '%2'\nrule = '%3'\n%4\n")
      .arg(source, target, rule, rest);
}

}  // namespace spikehelm::test
