// A temporary folder with a model file and its table.
#pragma once

#include <QTemporaryDir>

#include "engine/base/files.h"
#include "engine/formats/load.h"

namespace spikehelm::test {

// Two populations of 2,000, on lines 1 to 6.
const std::string kTwoPopulations =
    "[[population]]\nname = 'A'\nsize = 2000\n[[population]]\nname = 'B'\nsize = 2000\n";
const std::string kListedProjection =
    kTwoPopulations + "[[projection]]\nsource = 'A'\ntarget = 'B'\nrule = 'from_file'\nfile = 't.csv'\n";
const std::string kSpikeSource = "[[population]]\nname = 'in'\nsize = 3\nneuron = 'spike_source'\n";

class Folder {
 public:
  std::string path(const std::string& name) const { return folder_.path().toStdString() + "/" + name; }

  // Replacing a file would wait for the disk, so it is removed first.
  void save(const std::string& name, std::string_view bytes) const {
    std::filesystem::remove(path(name));
    AppendFile(path(name)).append(bytes);
  }

  Model load(const std::string& toml, const std::string& table = "", ModelOptions options = {}) const {
    save("t.csv", table);
    options.model = path("m.toml");
    save("m.toml", toml);
    return load_model(options);
  }

 private:
  QTemporaryDir folder_;
};

inline QString notes_of(const Model& model) { return QString::fromStdString(join(model.notes, "\n")); }

}  // namespace spikehelm::test
