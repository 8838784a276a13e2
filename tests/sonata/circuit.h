// A small SONATA network in memory, which tests change and then write to disk.
#pragma once

#include <QTemporaryDir>
#include <map>

#include "engine/formats/load.h"

namespace spikehelm::test {

struct Dataset {
  enum class Type { f64, f32, u64, u32, i8, text, fixed_text, compound };
  enum class Storage { plain, gzip, unwritten, external_link, external_file, virtual_source };

  std::vector<double> numbers;
  Type type = Type::f64;
  std::map<std::string, std::string> attributes;
  std::vector<std::string> texts;
  Storage storage = Storage::plain;
  std::optional<std::vector<uint64_t>> shape;  // a list if absent; values are cut or padded to fit
};

// Four neurons "v1" of two types, in two groups, and two virtual nodes "lgn". It has every kind of input.
struct Circuit {
  Circuit();

  // Replaces the first `from` in a text file, and throws if there is none.
  Circuit& edit(const std::string& file, const std::string& from, const std::string& to);

  // Writes the files, skipping unchanged texts, and gives the path of config.json.
  std::filesystem::path write() const;
  Model load(ModelOptions options = {}) const;  // writes them first

  std::map<std::string, std::string> texts;
  std::map<std::string, Dataset> data;  // by path, all in network.h5
  std::shared_ptr<QTemporaryDir> folder = std::make_shared<QTemporaryDir>();
  std::shared_ptr<std::map<std::string, std::string>> written =
      std::make_shared<std::map<std::string, std::string>>();
};

// What these tests vary in a model, as text.
QString describe(const Model& model);

}  // namespace spikehelm::test
