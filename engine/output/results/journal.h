// A run's spikes and potentials, in a form that is quick to write and survives a kill at any moment. Each
// rank appends to a part of its own: rank 0 to journal.bin, and the others to files in journal.parts/.
#pragma once

#include <memory>

#include "engine/base/files.h"
#include "engine/network/time_grid.h"
#include "engine/output/results/file_marks.h"
#include "engine/output/results/section_file.h"
#include "engine/output/results/stretch.h"

namespace spikehelm::results {

// One of `count` processes that divide some work.
struct Worker {
  uint32_t index = 0, count = 1;
};

std::filesystem::path journal_part(const std::filesystem::path& folder, uint32_t part);

class JournalWriter {
 public:
  // `run_id` is the same in all parts of a journal. Readers start from part 0, so it must be made last.
  JournalWriter(const std::filesystem::path& folder, const Model& model, bool with_spikes, Worker part = {},
                uint64_t run_id = 0);

  // The steps since the last call, up to `end`. Steps that it has already are passed over, so `end` must stop
  // at its own end on the way. A spike's population is that of the model.
  void add(Step end, std::span<const RecordedSpike> spikes, std::span<const Potential> potentials);
  void add(Stretch stretch);  // from a reader of an earlier run's journal
  AppendFile& file() { return *file_; }
  void reopen();  // after which other hosts can read all of it

  // How to drop all after a step. The bytes before `kept.offset` stay, and `rest` is then added again.
  struct Cut {
    FileMarks::Mark kept;
    Stretch rest;
    std::vector<uint64_t> spikes_by_group;  // of the bytes that stay
  };
  Cut plan_cut(Step step) const;  // changes nothing
  void cut(Cut cut);

  const std::filesystem::path& path() const { return path_; }
  uint64_t bytes() const { return bytes_; }
  Step end() const { return end_; }
  const NodeMap& nodes() const { return nodes_; }
  const std::vector<uint64_t>& spikes_by_group() const { return spikes_by_group_; }

 private:
  NodeMap nodes_;
  std::vector<const NodeMap::Part*> parts_;  // by the model's populations; null for a spike source
  bool with_spikes_;
  std::filesystem::path path_;
  std::unique_ptr<AppendFile> file_;
  FileMarks marks_;
  uint64_t sections_ = 1, bytes_ = 0;
  Step end_ = 0;
  std::vector<uint64_t> spikes_by_group_;
};

// Joins a journal's parts. Every failure is an InputError that names the file.
class JournalReader {
 public:
  // It reads only the parts that fall to `worker`, which may be none.
  explicit JournalReader(const std::filesystem::path& folder, Worker worker = {});

  // The run's model, with only the names, sizes, node ids, and recorded neurons and variables of its
  // populations.
  const Model& outline() const { return outline_; }
  const NodeMap& nodes() const { return nodes_; }
  TimeGrid grid() const { return TimeGrid(outline_.dt_ms); }
  bool has_spikes() const { return with_spikes_; }

  // For a reader of all parts: the next frame. Empty after the last one that all parts have whole.
  std::optional<Stretch> next();

  // Reads towards `target` until a few MiB are held, and returns the step up to which they can be taken.
  // Throws if the journal ends before the target.
  Step read_towards(Step target);
  Stretch take(Step end);

  // Of all that has been taken.
  Step end() const { return held_.begin; }
  uint64_t digest() const { return digest_; }

  [[noreturn]] void damaged(std::string_view cause) const { first_.damaged(cause); }

 private:
  struct Part {
    SectionReader file;
    Step end = 0;
  };

  bool read_block(Part& part);
  Part* advance();  // moves held_.end on, or returns the part that has ended

  SectionReader first_;
  Model outline_;
  NodeMap nodes_;
  bool with_spikes_ = false;
  std::vector<Part> parts_;
  Stretch held_;  // whole up to its end; parts that are ahead have added later steps too
  uint64_t digest_ = 0;
};

void remove_journal(const std::filesystem::path& folder);

// Whether the result files of two models have the same form.
bool records_alike(const Model& a, const Model& b);

}  // namespace spikehelm::results
