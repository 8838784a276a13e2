#include "engine/formats/sonata/config.h"

#include "engine/formats/common/paths.h"
#include "engine/formats/sonata/file_limits.h"
#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

Config::Config(const fs::path& path, Notes& notes) : notes_(notes) { add_part(JsonValue::read(path), {}); }

void Config::add_part(const JsonValue& root, std::vector<fs::path> named_by) {
  if (named_by.size() > kReferenceDepth)
    root.refuse("files name one another more than {} deep", kReferenceDepth);
  parts_.insert(parts_.begin(), root);
  check_keys(root, {"manifest", "network", "simulation", "networks", "components", "run", "inputs", "reports",
                    "node_sets", "node_sets_file", "conditions"});
  named_by.push_back(root.file());
  for (const char* key : {"network", "simulation"}) {
    const auto value = root.find(key);
    if (!value || value->is_null()) continue;
    if (value->is_object()) {
      add_part(*value, named_by);
      continue;
    }
    const fs::path named = path(*value);
    const auto is_named = [&](const fs::path& other) {
      std::error_code ignored;
      return fs::equivalent(other, named, ignored);
    };
    if (std::ranges::any_of(named_by, is_named)) continue;
    if (const auto known = std::ranges::find_if(parts_, is_named, &JsonValue::file); known != parts_.end()) {
      std::rotate(parts_.begin(), known, known + 1);
    } else if (!is_file(named) && root.file() != named_by[0] && parts_.back().find(key)) {
      ignore(*value);  // a stale name, where the file on the command line has its own
    } else {
      add_part(JsonValue::read(file(*value)), named_by);
    }
  }
}

std::vector<JsonValue> Config::all(const std::string& key) const {
  std::vector<JsonValue> values;
  for (const JsonValue& part : parts_) {
    if (const auto value = part.find(key); value && !value->is_null()) values.push_back(*value);
  }
  return values;
}

std::map<std::string, JsonValue> Config::section(const std::string& key) const {
  std::map<std::string, JsonValue> members;
  const std::vector<JsonValue> objects = all(key);
  if (objects.empty()) return members;
  for (const std::string& name : objects[0].keys()) members.emplace(name, objects[0].at(name));
  for (const JsonValue& object : objects) {
    if (object != objects[0]) ignore(object);
  }
  return members;
}

bool Config::is_disputed(const std::string& key, const std::string& member) const {
  std::vector<JsonValue> values;
  for (const JsonValue& whole : all(key)) {
    if (const auto value = member.empty() ? whole : whole.find(member)) values.push_back(*value);
  }
  return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

std::string Config::variable(const JsonValue& user, const std::string& name, int depth) const {
  Variables& known = variables_[user.file()];
  if (const auto found = known.find(name); found != known.end()) {
    const std::optional<std::string>& value = found->second;
    if (!value) user.refuse("the variable {} is defined through itself", in_quotes("$" + name));
    return *value;
  }
  if (depth > kReferenceDepth)
    user.refuse("variables refer to one another more than {} deep", kReferenceDepth);
  std::vector<std::string> names = {"${configdir}"};
  for (const JsonValue& manifest : all("manifest")) {
    if (manifest.file() != user.file()) continue;
    for (const std::string& key : {"$" + name, "${" + name + "}", name}) {
      const auto definition = manifest.find(key);
      if (!definition) continue;
      known[name].reset();
      std::string value = definition->is_number() ? fmt::format("{}", definition->number({-1e300, 1e300}))
                                                  : expand(*definition, depth + 1);
      known[name] = value;
      return value;
    }
    for (const std::string& key : manifest.keys()) names.push_back(key);
  }
  if (name == "configdir") return fs::absolute(user.file()).parent_path();
  if (name == "workingdir") return fs::current_path();
  user.refuse("this file's manifest has no variable {}; {}", in_quotes("$" + name),
              suggest("$" + name, names));
}

std::string Config::expand(const JsonValue& value, int depth) const {
  const std::string& text = value.text();
  std::string expanded;
  for (size_t at = 0; at < text.size();) {
    const bool braced = text.compare(at, 2, "${") == 0;
    const size_t start = at + (braced ? 2 : 1);
    size_t end = start;
    while (text[at] == '$' && end < text.size() && is_name_character(text[end])) ++end;
    if (braced && (end == start || text[end] != '}'))
      value.refuse("'${{' needs a name and a '}}' in {}", in_quotes(text));
    if (end == start) {
      expanded += text[at++];
    } else {
      expanded += variable(value, text.substr(start, end - start), depth);
      at = end + (braced ? 1 : 0);
    }
    if (expanded.size() > kTextBytes) value.refuse("the text is longer than {} bytes", kTextBytes);
  }
  return expanded;
}

std::string Config::text(const JsonValue& value) const { return std::string(trim(expand(value, 0))); }

double Config::number(const JsonValue& value, Range allowed) const {
  const std::optional<double> written = value.is_text() ? parse_number(text(value)) : std::nullopt;
  if (!written) return value.number(allowed);
  Checker(value.file().string()).number(value.place(), *written, allowed);
  return *written;
}

fs::path Config::path(const JsonValue& value) const {
  const std::string name = text(value);
  if (!is_file_name(name)) value.refuse("{} is not a path; write folders with /", in_quotes(name));
  return path_below(value.file().parent_path(), name);
}

fs::path Config::file(const JsonValue& value) const {
  fs::path found = path(value);
  if (!is_file(found)) value.refuse("there is no file {}", found.string());
  return found;
}

JsonValue Config::parameters(const std::string& folder_key, std::string name,
                             const std::string& named_at) const {
  if (!is_file_name(name)) spikehelm::refuse("{}: {} is not the name of a file", named_at, in_quotes(name));
  for (const JsonValue& components : all("components")) {
    const auto folder = components.find(folder_key);
    if (!folder) continue;
    const fs::path found = path_below(path(*folder), std::move(name));
    if (!is_file(found)) spikehelm::refuse("{}: there is no file {}", named_at, found.string());
    return JsonValue::read(found);
  }
  refuse(fmt::format("components.{} is missing, and {} needs it to find {}", folder_key, named_at,
                     in_quotes(name)));
}

void Config::check_keys(const JsonValue& object, const std::vector<std::string>& used) const {
  std::vector<std::string> absent = used;
  std::erase_if(absent, [&](const std::string& key) { return object.find(key).has_value(); });
  for (const std::string& key : object.keys()) {
    if (std::ranges::count(used, key) > 0) continue;
    // SONATA lets simulators add keys, and some of theirs are close to ours: dL to dt, node_set to node_sets.
    const bool may_be_misspelled =
        (key.size() > 3 && key != "node_set") || std::ranges::count(absent, to_lower(key)) > 0;
    if (may_be_misspelled && !absent.empty()) {
      const std::string hint = suggest(key, absent);
      if (hint.starts_with("did you mean")) object.refuse("unknown key {}; {}", in_quotes(key), hint);
    }
    ignore(object.at(key));
  }
}

void Config::ignore(const JsonValue& value) const {
  notes_.list("ignored in " + value.file().filename().string(), value.place());
}

bool is_enabled(const JsonValue& object, Notes& notes) {
  const auto enabled = object.find("enabled");
  if (!enabled || enabled->flag()) return true;
  notes.list("left out, as not enabled", object.place());
  return false;
}

}  // namespace spikehelm::sonata
