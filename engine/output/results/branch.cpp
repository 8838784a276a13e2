#include "engine/output/results/branch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>

#include "engine/base/run_files.h"
#include "engine/base/text.h"
#include "engine/output/results/file_copy.h"
#include "engine/output/results/merge.h"
#include "engine/output/results/stored_run.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartial = ".partial";
constexpr std::string_view kPlanKind = "branch";
constexpr uint32_t kPlanFormat = 1;

std::optional<uint32_t> number_in(const fs::path& folder, std::string_view suffix = "") {
  const std::string name = folder.filename().string();
  uint32_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number > 0 && name == fmt::format("{}{}", number, suffix) ? std::optional(number) : std::nullopt;
}

std::vector<fs::path> list_numbered(const fs::path& run_folder, std::string_view suffix) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(run_folder / kBranchesFolder, ignored)) {
    if (number_in(entry.path(), suffix)) folders.push_back(entry.path());
  }
  std::ranges::sort(folders, {}, [&](const fs::path& folder) { return number_in(folder, suffix); });
  return folders;
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return whole.has_filename() ? whole : whole.parent_path();
}

bool exists_in(const fs::path& folder, std::string_view name) {
  std::error_code ignored;
  return fs::exists(folder / name, ignored);
}

// Either the branch or the folder of all branches may be reached through a link.
fs::path run_folder_of(const fs::path& branch) {
  fs::path as_named = (fs::absolute(branch) / ".." / "..").lexically_normal();
  std::error_code ignored;
  if (fs::equivalent(as_named / kBranchesFolder, branch / "..", ignored)) return as_named;
  return resolved(branch / ".." / "..");
}

fs::path plan_file(const fs::path& branch) { return unfinished_folder(branch) / "plan.bin"; }

BranchPlan read_plan(const fs::path& branch) {
  SectionReader file(plan_file(branch), kPlanKind, kPlanFormat);
  return file.decode<BranchPlan>(file.require_next());
}

}  // namespace

fs::path branch_name(uint32_t number) { return fs::path(kBranchesFolder) / std::to_string(number); }

fs::path partial_branch_name(uint32_t number) { return branch_name(number) += kPartial; }

// A folder of the user's own may have such a name, and must never be removed as a branch.
std::vector<fs::path> list_branches(const fs::path& run_folder) {
  std::vector<fs::path> folders = list_numbered(run_folder, "");
  std::erase_if(folders, [](const fs::path& folder) {
    return !exists_in(folder, kRecordingFile) && !exists_in(folder, kCommandLogFile);
  });
  return folders;
}

bool is_branch(const fs::path& folder) {
  const fs::path place = resolved(folder);
  return number_in(place) && place.parent_path().filename() == kBranchesFolder &&
         exists_in(place.parent_path().parent_path(), kRecordingFile);
}

bool is_in_branch_of(const fs::path& path, const fs::path& run_folder) {
  const fs::path within = resolved(path).lexically_relative(resolved(run_folder / kBranchesFolder));
  return !within.empty() && number_in(*within.begin());
}

void remove_partial_branches(const fs::path& run_folder) {
  std::error_code ignored;  // no reader takes one for a branch
  for (const fs::path& folder : list_numbered(run_folder, kPartial)) fs::remove_all(folder, ignored);
  rmdir((run_folder / kBranchesFolder).c_str());  // if it is empty
}

void remove_branches(const fs::path& run_folder) {
  remove_partial_branches(run_folder);
  // Each loses its name first, so that a kill leaves no part of it that passes for whole.
  for (const fs::path& folder : list_branches(run_folder)) fs::rename(folder, fs::path(folder) += kPartial);
  remove_partial_branches(run_folder);
}

fs::path unfinished_folder(const fs::path& branch) { return branch / "unfinished"; }

fs::path journal_end_file(const fs::path& branch, uint32_t part) {
  return unfinished_folder(branch) / fmt::format("journal-end-{}.bin", part);
}

void write_branch_plan(const fs::path& branch, const BranchPlan& plan) {
  const std::string bytes = format_line(kPlanKind, kPlanFormat) + encode_section(encode_fields(plan), 0);
  plan.keeps_journal ? write_file(plan_file(branch), bytes) : write_transient_file(plan_file(branch), bytes);
}

bool is_unfinished_branch(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(plan_file(folder), ignored);
}

UnfinishedBranch::UnfinishedBranch(fs::path folder)
    : folder_(std::move(folder)), lock_(open(plan_file(folder_).c_str(), O_RDWR | O_CLOEXEC)) {
  // NFS locks only a file that is open for writing, but another user's reader may still be able to wait.
  if (!lock_) lock_.reset(open(plan_file(folder_).c_str(), O_RDONLY | O_CLOEXEC));
  is_locked_ = lock_ && TEMP_FAILURE_RETRY(flock(lock_.get(), LOCK_EX)) == 0;
}

bool UnfinishedBranch::is_left() const {
  return is_unfinished_branch(folder_) && !fs::exists(folder_ / kReportFile);
}

// Readers start from part 0, so it comes last.
void UnfinishedBranch::join_journal() {
  if (!is_left() || fs::exists(folder_ / kJournalFile)) return;
  const BranchPlan plan = read_plan(folder_);
  const fs::path run_folder = run_folder_of(folder_);
  const fs::path draft = unfinished_folder(folder_) / "journal.partial";
  if (plan.shared_bytes.size() > 1) fs::create_directory(folder_ / kJournalPartsFolder);
  for (auto part = static_cast<uint32_t>(plan.shared_bytes.size()); part-- > 0;) {
    const fs::path end = journal_end_file(folder_, part), whole = journal_part(folder_, part);
    join_pieces({{journal_part(run_folder, part), 0, plan.shared_bytes[part]}, {end, 0, fs::file_size(end)}},
                draft);
    if (plan.keeps_journal) sync_to_disk(draft);
    plan.keeps_journal ? rename_on_disk(draft, whole) : fs::rename(draft, whole);
  }
}

void UnfinishedBranch::complete() {
  if (!is_unfinished_branch(folder_)) return;
  const BranchPlan plan = read_plan(folder_);
  if (is_left()) {
    join_journal();
    if (!plan.shared_bytes.empty()) {
      const uint64_t digest = parse_report(plan.report, plan_file(folder_)).digest;
      write_drafts(Communicator(MPI_COMM_SELF), folder_, {plan.end, plan.spikes_by_group, digest}, true);
      rename_drafts(folder_);
    }
    for (const std::string_view file : {kRecordingFile, kCommandLogFile}) sync_to_disk(folder_ / file);
    write_file(folder_ / kReportFile, plan.report);
  }
  if (!plan.keeps_journal) remove_journal(folder_);
  fs::remove(plan_file(folder_));
  lock_.reset();            // NFS keeps an open file under another name
  std::error_code ignored;  // what stays does no harm
  fs::remove_all(unfinished_folder(folder_), ignored);
}

void await_branch(const fs::path& folder) try {
  if (!is_unfinished_branch(folder)) return;
  UnfinishedBranch branch(folder);
  if (!is_unfinished_branch(folder)) return;
  if (!branch.is_locked()) {
    refuse("its run may still be writing it. If that was killed: spikehelm recover {}",
           shell_word(folder.string()));
  }
  branch.complete();
} catch (const std::runtime_error& error) {
  refuse("{}: this branch is not complete: {}", folder.string(), error.what());
}

}  // namespace spikehelm::results
