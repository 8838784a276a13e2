// A SONATA configuration: JSON files that are read as one, each with a manifest of its own.
#pragma once

#include <map>

#include "engine/formats/common/json_value.h"
#include "engine/formats/sonata/notes.h"

namespace spikehelm::sonata {

class Config {
 public:
  Config(const std::filesystem::path& path, Notes& notes);

  // The files, the one that wins first. As in BMTK, a file's `simulation` wins over its `network`, and both
  // win over the file that names them.
  const std::vector<JsonValue>& parts() const { return parts_; }

  // A top-level key in each file that has it, in that order.
  std::vector<JsonValue> all(const std::string& key) const;

  // The members of a top-level object in the first file that has it.
  std::map<std::string, JsonValue> section(const std::string& key) const;

  // Whether two files give different values to a top-level key, or to that member of it.
  bool is_disputed(const std::string& key, const std::string& member = "") const;

  // These replace the manifest's variables.
  std::string text(const JsonValue& value) const;
  double number(const JsonValue& value, Range allowed) const;
  std::filesystem::path path(const JsonValue& value) const;
  std::filesystem::path file(const JsonValue& value) const;  // which must exist

  // The dynamics_params file `name`, in the folder that `components` gives under `folder_key`.
  JsonValue parameters(const std::string& folder_key, std::string name, const std::string& named_at) const;

  // Notes the keys of `object` that are not `used`, and refuses one that looks like a misspelling.
  void check_keys(const JsonValue& object, const std::vector<std::string>& used) const;
  void ignore(const JsonValue& value) const;

  [[noreturn]] void refuse(const std::string& cause) const { parts_.back().refuse("{}", cause); }

 private:
  using Variables = std::map<std::string, std::optional<std::string>>;  // empty while being worked out

  void add_part(const JsonValue& root, std::vector<std::filesystem::path> named_by);
  std::string expand(const JsonValue& value, int depth) const;
  std::string variable(const JsonValue& user, const std::string& name, int depth) const;

  Notes& notes_;
  std::vector<JsonValue> parts_;
  mutable std::map<std::filesystem::path, Variables> variables_;  // by file
};

// False if the object says "enabled": false, which is noted.
bool is_enabled(const JsonValue& object, Notes& notes);

}  // namespace spikehelm::sonata
