#include "engine/output/results/merge.h"

#include <fcntl.h>

#include <deque>
#include <fstream>

#include "engine/base/descriptor.h"
#include "engine/comm/shared_failure.h"
#include "engine/output/results/file_skeleton.h"
#include "engine/output/results/layout.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

// One rank's handle on a skeleton whose datasets all ranks fill.
class Draft {
 public:
  Draft(const Communicator& ranks, fs::path path, const auto& create)
      : ranks_(ranks), path_(std::move(path)) {
    on_every_rank(ranks, [&] {
      if (!uses_hdf5()) return;
      datasets_ = create(path_);
      // An NFS client sends all of a page that it has cached, which would undo other hosts' writes to that
      // page.
      const Descriptor skeleton(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
      if (ranks.size() > 1) posix_fadvise(skeleton.get(), 0, 0, POSIX_FADV_DONTNEED);
    });
    datasets_ = ranks.all_gather<ByteRange>(datasets_);
    on_every_rank(ranks, [&] { file_.emplace(path_, AppendFile::Existing{}); });
  }

  template <class T>
  void write(size_t dataset, uint64_t first, const std::vector<T>& values) {
    if (values.empty()) return;
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    const uint64_t offset = datasets_[dataset].offset + first * sizeof(T);
    file_->write_at(offset, bytes);
    unmatched_ += hash_at(offset, bytes);
  }

  // `checksum` is that of the values that this rank wrote.
  void finish(uint64_t checksum, bool complete) {
    on_every_rank(ranks_, [&] {
      file_->sync();
      file_->close();
    });
    on_every_rank(ranks_, [&] { read_back(); });
    std::array sums = {unmatched_, checksum};
    ranks_.add_up(sums);
    on_every_rank(ranks_, [&] {
      if (!uses_hdf5()) return;
      if (sums[0] != 0) fail("{}: the file does not hold what was written to it", path_.string());
      finish_file(path_, sums[1], complete);
    });
  }

 private:
  // The library takes a few MiB, and rank 0 already has the frames and the report to hold.
  bool uses_hdf5() const { return ranks_.rank() + 1 == ranks_.size(); }

  // A sum over the words and their places, so the ranks may cut a file differently for writing and for
  // reading.
  static uint64_t hash_at(uint64_t offset, std::string_view bytes) {
    uint64_t sum = 0;
    for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
      uint32_t word = 0;
      std::memcpy(&word, bytes.data() + at, sizeof word);
      sum += mix(std::rotl(offset + at, 32) ^ word);
    }
    return sum;
  }

  // The ranks take the pieces of all datasets in turn.
  void read_back() {
    constexpr uint64_t kPieceBytes = 1 << 20;
    std::ifstream stream(path_, std::ios::binary);
    std::string bytes;
    uint64_t piece = 0;
    for (const auto& [offset, size] : datasets_) {
      for (uint64_t at = 0; at < size; at += kPieceBytes) {
        if (piece++ % ranks_.size() != ranks_.rank()) continue;
        bytes.resize(std::min(kPieceBytes, size - at));
        if (!stream.seekg(static_cast<std::streamoff>(offset + at)).read(bytes.data(), std::ssize(bytes)))
          fail("{}: the file cannot be read back", path_.string());
        unmatched_ -= hash_at(offset + at, bytes);
      }
    }
  }

  const Communicator& ranks_;
  fs::path path_;
  std::vector<ByteRange> datasets_;
  std::optional<AppendFile> file_;
  uint64_t unmatched_ = 0;  // the hash of what this rank wrote, less that of what it read back
};

// Cuts the steps of `own` into a stretch for each rank, all with about as many values, and returns this
// rank's stretch with the values of all ranks.
Stretch share_by_time(const Communicator& ranks, Stretch own) {
  if (ranks.size() == 1) return own;
  const auto row_of = [&](const auto& value) { return value.step - own.begin - 1; };
  std::vector<uint64_t> counts(own.end - own.begin);
  for (const RecordedSpike& spike : own.spikes) ++counts[row_of(spike)];
  for (const Potential& potential : own.potentials) ++counts[row_of(potential)];
  ranks.add_up(counts);
  const uint64_t total = std::accumulate(counts.begin(), counts.end(), uint64_t{1});
  std::vector<uint64_t> owners(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), owners.begin(), uint64_t{0});
  for (uint64_t& owner : owners) owner = owner * ranks.size() / total;

  const auto exchange = [&]<class T>(std::vector<T>& values) {
    std::vector<std::vector<T>> leaving(ranks.size());
    for (const T& value : std::exchange(values, {})) leaving[owners[row_of(value)]].push_back(value);
    return ranks.all_to_all(leaving);
  };
  const auto [first, last] = std::ranges::equal_range(owners, uint64_t{ranks.rank()});
  return {own.begin + (first - owners.begin()), own.begin + (last - owners.begin()), exchange(own.spikes),
          exchange(own.potentials)};
}

std::vector<uint64_t> sums_over_lower_ranks(const Communicator& ranks, const std::vector<uint64_t>& counts) {
  std::vector<uint64_t> sums(counts.size());
  if (ranks.size() == 1) return sums;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iexscan(counts.data(), sums.data(), static_cast<int>(sums.size()), MPI_UINT64_T, MPI_SUM,
              ranks.handle(), &request);
  ranks.wait({&request, 1});
  if (ranks.is_root()) std::ranges::fill(sums, 0);  // MPI leaves them undefined
  return sums;
}

// `rows` counts each node population's spikes in the rounds so far, and is brought up to date.
void write_spikes(const Communicator& ranks, Draft& draft, const JournalReader& journal, Stretch& stretch,
                  std::vector<uint64_t>& rows) {
  const std::vector<size_t> starts = sort_by_group(stretch, journal.nodes());
  std::vector<uint64_t> counts(rows.size());
  for (size_t g = 0; g < rows.size(); ++g) counts[g] = starts[g + 1] - starts[g];
  const std::vector<uint64_t> earlier = sums_over_lower_ranks(ranks, counts);
  ranks.add_up(counts);
  on_every_rank(ranks, [&] {
    const TimeGrid grid = journal.grid();
    std::vector<double> times;
    std::vector<uint64_t> ids;
    for (size_t g = 0; g < rows.size(); ++g) {
      times.clear();
      ids.clear();
      for (const RecordedSpike& spike :
           std::span(stretch.spikes).subspan(starts[g], starts[g + 1] - starts[g])) {
        times.push_back(grid.to_ms(spike.step));
        ids.push_back(journal.nodes().parts()[spike.population].id_of(spike.neuron));
      }
      draft.write(2 * g, rows[g] + earlier[g], times);
      draft.write(2 * g + 1, rows[g] + earlier[g], ids);
      rows[g] += counts[g];
    }
  });
}

// Returns the checksum of the rows.
uint64_t write_values(Draft& draft, const NodeMap& nodes, const NodeMap::Report& report,
                      const ReportTables& tables) {
  uint64_t checksum = 0;
  for (size_t g = 0; g < tables.by_group.size(); ++g) {
    const std::vector<float>& table = tables.by_group[g];
    const size_t columns = report.ids[g].size();
    draft.write(g, tables.begin * columns, table);
    for (size_t row = 0; row * columns < table.size(); ++row)
      checksum += checksum_of_row(tables.begin + row + 1, nodes.groups()[g].order,
                                  std::span(table).subspan(row * columns, columns));
  }
  return checksum;
}

// The result files that may have a draft in the folder.
std::vector<std::string> drafted_files(const fs::path& folder) {
  std::vector<std::string> files = {std::string(kSpikeFile), std::string(kVoltageFile)};
  for (const std::string& variable : list_variable_files(folder, ".partial"))
    files.push_back(variable_file(variable));
  return files;
}

}  // namespace

fs::path draft_of(const fs::path& folder, std::string_view file) {
  return folder / fmt::format("{}.partial", file);
}

void remove_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const std::string& file : drafted_files(folder)) fs::remove(draft_of(folder, file), ignored);
}

void rename_drafts(const fs::path& folder) {
  for (const std::string& file : drafted_files(folder)) {
    if (const fs::path draft = draft_of(folder, file); fs::exists(draft))
      rename_on_disk(draft, folder / file);
  }
}

void write_drafts(const Communicator& ranks, const fs::path& folder, const JournalTotals& totals,
                  bool complete) try {
  std::optional<JournalReader> journal;
  on_every_rank(ranks, [&] { journal.emplace(folder, Worker{ranks.rank(), ranks.size()}); });
  const NodeMap& nodes = journal->nodes();
  std::optional<Draft> spikes;
  if (journal->has_spikes()) {
    spikes.emplace(ranks, draft_of(folder, kSpikeFile), [&](const fs::path& path) {
      return create_spike_file(path, nodes, journal->grid(), totals.end, totals.spikes_by_group);
    });
  }
  std::deque<Draft> reports;
  for (const NodeMap::Report& report : nodes.reports()) {
    reports.emplace_back(
        ranks, draft_of(folder, variable_file(report.variable.name)), [&](const fs::path& path) {
          return create_report_file(path, nodes, report, journal->grid(), report.end_of(totals.end));
        });
  }

  std::vector<uint64_t> rows(nodes.groups().size());
  std::vector<uint64_t> checksums(reports.size());
  while (journal->end() < totals.end) {
    Step reached = 0;
    on_every_rank(ranks, [&] { reached = journal->read_towards(totals.end); });
    Stretch stretch = share_by_time(ranks, journal->take(std::ranges::min(ranks.all_gather_one(reached))));
    if (spikes) write_spikes(ranks, *spikes, *journal, stretch, rows);
    if (reports.empty()) continue;
    on_every_rank(ranks, [&] {
      const std::vector<ReportTables> tables = report_tables(stretch, nodes);
      for (size_t r = 0; r < reports.size(); ++r)
        checksums[r] += write_values(reports[r], nodes, nodes.reports()[r], tables[r]);
    });
  }

  const uint64_t digest = ranks.sum(journal->digest());
  on_root(ranks, [&] {
    if (spikes && (digest != totals.digest || rows != totals.spikes_by_group))
      journal->damaged("its spikes do not give the run's digest");
  });
  if (spikes) spikes->finish(journal->digest(), complete);
  for (size_t r = 0; r < reports.size(); ++r) reports[r].finish(checksums[r], complete);
} catch (const SharedFailure&) {
  if (ranks.is_root()) remove_drafts(folder);
  throw;
}

}  // namespace spikehelm::results
