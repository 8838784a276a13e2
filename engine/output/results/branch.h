// The folders of a run's branches. The start of a branch's journal is also in its run's, so a rewind saves
// only the rest, with a plan. Joining the two and making the result files can then happen beside the run, or
// after a kill.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/base/descriptor.h"
#include "engine/base/fields.h"
#include "engine/network/spike.h"

namespace spikehelm::results {

// These two are relative to the run folder. A branch has the second name until it has all that it needs.
std::filesystem::path branch_name(uint32_t number);
std::filesystem::path partial_branch_name(uint32_t number);

std::vector<std::filesystem::path> list_branches(const std::filesystem::path& run_folder);  // in order
bool is_branch(const std::filesystem::path& folder);
bool is_in_branch_of(const std::filesystem::path& path, const std::filesystem::path& run_folder);

void remove_partial_branches(const std::filesystem::path& run_folder);
void remove_branches(const std::filesystem::path& run_folder);  // the partial ones too

struct BranchPlan {
  std::vector<uint64_t> shared_bytes;  // by part of the journal, which may have none
  bool keeps_journal = false;          // for its checkpoints
  Step end = 0;
  std::vector<uint64_t> spikes_by_group;
  std::string report;

  SPIKEHELM_FIELDS(shared_bytes, keeps_journal, end, spikes_by_group, report)
};

// The folder within a branch that holds its plan and the ends of its journal's parts, until it is complete.
std::filesystem::path unfinished_folder(const std::filesystem::path& branch);
std::filesystem::path journal_end_file(const std::filesystem::path& branch, uint32_t part);
void write_branch_plan(const std::filesystem::path& branch, const BranchPlan& plan);

// The work that is left of a branch. Only one process at a time has it, and the constructor waits for its
// turn. Each step may be repeated after a failure or a kill.
class UnfinishedBranch {
 public:
  explicit UnfinishedBranch(std::filesystem::path folder);

  bool is_locked() const { return is_locked_; }  // some cluster file systems have no locks
  void join_journal();                           // after this, the run's own journal may be cut
  void complete();

 private:
  bool is_left() const;

  std::filesystem::path folder_;
  Descriptor lock_;
  bool is_locked_ = false;
};

bool is_unfinished_branch(const std::filesystem::path& folder);

// For readers. If the folder is an unfinished branch, it waits for its run to complete it, or does so itself
// if that was killed. Throws InputError if it cannot.
void await_branch(const std::filesystem::path& folder);

}  // namespace spikehelm::results
