#include "engine/base/run_files.h"

#include <algorithm>

#include "engine/base/error.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVariablePrefix = "variable-", kVariableSuffix = ".h5";

// Empty if it is not the name of a variable's file.
std::string_view variable_in(std::string_view name) {
  if (!name.starts_with(kVariablePrefix) || !name.ends_with(kVariableSuffix)) return {};
  name.remove_prefix(kVariablePrefix.size());
  name.remove_suffix(kVariableSuffix.size());
  return name;
}

bool holds_a_run(const fs::path& folder) {
  std::error_code ignored;
  // A report alone does not count, as users give that name to other files too.
  return std::ranges::any_of(kRunFiles, [&](std::string_view name) {
    return name != kReportFile && fs::exists(folder / name, ignored);
  });
}

}  // namespace

std::string variable_file(std::string_view variable) {
  if (variable == "V_m") return std::string(kVoltageFile);
  return fmt::format("{}{}{}", kVariablePrefix, variable, kVariableSuffix);
}

std::vector<std::string> list_variable_files(const fs::path& folder, std::string_view suffix) {
  std::vector<std::string> variables;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (!name.ends_with(suffix)) continue;
    const std::string_view variable =
        variable_in(std::string_view(name).substr(0, name.size() - suffix.size()));
    if (!variable.empty()) variables.emplace_back(variable);
  }
  std::ranges::sort(variables);
  return variables;
}

void refuse_run_file(const fs::path& path) {
  std::error_code ignored;
  fs::path place = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  bool taken = place.extension() == ".ckpt" && fs::exists(place, ignored);
  for (; !taken && place.has_relative_path(); place = place.parent_path()) {
    const std::string name = place.filename().string();
    taken = (name == kCheckpointFolder || std::ranges::count(kRunFiles, name) > 0 ||
             !variable_in(name).empty()) &&
            holds_a_run(place.parent_path());
  }
  if (taken) refuse("{}: this is one of the run's own files; choose another name", path.string());
}

}  // namespace spikehelm
