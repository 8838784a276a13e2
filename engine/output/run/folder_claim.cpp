#include "engine/output/run/folder_claim.h"

#include <fmt/chrono.h>

#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/output/checkpoint/checkpoint_file.h"
#include "engine/output/results/branch.h"
#include "engine/output/results/folder_lock.h"
#include "engine/output/results/journal.h"
#include "engine/output/results/merge.h"
#include "engine/output/results/weight_file.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

bool make_folder(const fs::path& path) {
  std::error_code error;
  const bool is_new = fs::create_directories(path, error);
  if (error) refuse("{}: cannot be made a run folder: {}", path.string(), to_lower(error.message()));
  return is_new;
}

fs::path make_dated_folder(std::string name) {
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '-';
  }
  const std::string stem =
      fmt::format("runs/{:.40}-{:%Y%m%d-%H%M%S}", name, fmt::localtime(std::time(nullptr)));
  fs::path path = stem;
  for (int copy = 2; !make_folder(path); ++copy) path = fmt::format("{}-{}", stem, copy);
  return path;
}

void empty_folder(const fs::path& path, bool force) {
  const auto exists = [&](std::string_view name) { return fs::exists(path / name); };
  if (!force && (std::ranges::any_of(kRunFiles, exists) || !list_checkpoints(path).empty() ||
                 !results::list_branches(path).empty() || !list_variable_files(path).empty())) {
    refuse("{}: this folder holds an earlier run; choose another --out, or add --force to replace it",
           path.string());
  }
  remove_checkpoints(path);
  fs::remove(path / kReportFile);  // first, so that a kill leaves nothing that passes for whole
  results::remove_branches(path);
  results::remove_journal(path);
  results::remove_drafts(path);
  results::remove_weights(path);
  for (const std::string& variable : list_variable_files(path)) fs::remove(path / variable_file(variable));
  for (const std::string_view name : kRunFiles) fs::remove(path / name);
}

}  // namespace

ClaimedFolder claim_folder(const std::optional<fs::path>& path, const std::string& name, bool force) {
  if (path && results::is_branch(*path))
    refuse("{}: this folder is for a branch of another run; choose another --out", path->string());
  if (path) make_folder(*path);
  ClaimedFolder folder{path ? *path : make_dated_folder(name), Descriptor()};
  folder.lock = results::lock_folder(folder.path);
  empty_folder(folder.path, force);
  return folder;
}

}  // namespace spikehelm
