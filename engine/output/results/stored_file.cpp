#include "engine/output/results/stored_file.h"

#include <unistd.h>

#include <cstring>

namespace spikehelm::results {

StoredFile::StoredFile(const StoredRun& run, std::string_view name, std::string top)
    : path_(run.folder / name), top_(std::move(top)), recoverable_(run.has(kJournalFile)) {
  if (access(path_.c_str(), R_OK) != 0)
    refuse("{}: cannot be read: {}", path_.string(), std::strerror(errno));
  read([&] {
    root_ = hdf5::open_file(path_);
    read_header();
    read_nodes();
    if (run.report) check_against(*run.report);
  });
}

void StoredFile::damaged(std::string_view cause) const {
  const std::string advice =
      recoverable_ ? "; to write it again: spikehelm recover " + shell_word(path_.parent_path().string())
                   : "";
  refuse("{}: the file is damaged, or is not this run's: {}{}", path_.string(), cause, advice);
}

void StoredFile::read_header() {
  const uint64_t format = hdf5::get_whole(root_, "spikehelm_format");
  if (format == 0 || format > kHdf5Format) {
    refuse("{}: the file has format {}, and this version of Spikehelm reads formats up to {}", path_.string(),
           format, kHdf5Format);
  }
  if (format > 1) checksum_ = hdf5::get_whole(root_, "checksum");
  const double dt_ms = hdf5::get_real(root_, "dt_ms");
  if (!(dt_ms >= limits::kShortestStepMs && dt_ms <= limits::kLongestStepMs))
    damaged("its time step is out of range");
  grid_ = TimeGrid(dt_ms);
  const std::optional<Step> end = grid_.step_at(hdf5::get_real(root_, "end_ms"));
  if (!end) damaged("its end is not a whole number of steps");
  end_ = *end;
}

void StoredFile::read_nodes() {
  std::map<uint64_t, std::pair<NodeMap::Part, std::string>> by_order;
  const auto add = [&](const hdf5::Handle& owner, const std::string& name, const std::string& group,
                       std::vector<uint64_t> ids) {
    const uint64_t neurons = hdf5::get_whole(owner, "neurons"), order = hdf5::get_whole(owner, "order");
    if (neurons > limits::kNeurons) damaged("a population is larger than any model's");
    if (!ids.empty() && ids.size() != neurons) damaged("a population's node ids are missing");
    NodeMap::Part part{
        {.name = population_name(name), .size = static_cast<uint32_t>(neurons), .node_ids = std::move(ids)},
        order};
    if (!by_order.try_emplace(order, std::move(part), population_name(group)).second)
      damaged("two populations have the same place");
  };
  const hdf5::Handle top = hdf5::open(root_, top_);
  const bool any_parts = hdf5::has_member(root_, kPartsGroup);
  for (const std::string& group : hdf5::members(top, limits::kPopulations)) {
    const std::string path = fmt::format("{}/{}", kPartsGroup, group);
    if (!any_parts || !hdf5::has_member(root_, path)) {
      add(hdf5::open(top, group), group, group, {});
      continue;
    }
    const hdf5::Handle parts = hdf5::open(root_, path);
    for (const std::string& name : hdf5::members(parts, limits::kPopulations)) {
      const hdf5::Handle ids = hdf5::open(parts, name);
      add(ids, name, group, hdf5::read_list(ids));
    }
  }
  for (auto& [order, entry] : by_order) nodes_.add(std::move(entry.first), entry.second);
}

void StoredFile::check_contents(uint64_t checksum) const {
  for (const NodeMap::Group& group : nodes_.groups()) checksum += nodes_.checksum(group);
  if (checksum_ && checksum != *checksum_) damaged("its contents do not give its checksum");
}

void StoredFile::check_against(const StoredReport& report) const {
  if (hdf5::get_whole(root_, "complete") == 0) damaged("it was not written to its end");
  const bool may_be_late = path_.filename() != kSpikeFile && path_.filename() != kVoltageFile;
  if (grid_.dt_ms() != report.dt_ms || (end_ != report.end && !(may_be_late && end_ + 1 == report.end))) {
    damaged(fmt::format("it has {} steps of {} ms, and the report {} of {} ms", end_, grid_.dt_ms(),
                        report.end, report.dt_ms));
  }
  for (const NodeMap::Part& population : nodes_.parts()) {
    if (population.order >= report.populations.size() ||
        report.populations[population.order].name != population.name ||
        report.populations[population.order].neurons != population.size) {
      damaged(fmt::format("its population {} is not as in the report", in_quotes(population.name)));
    }
  }
}

}  // namespace spikehelm::results
