#include "engine/results/stored_file.h"

#include <unistd.h>

#include <cstring>

namespace spikehelm::results {

StoredFile::StoredFile(const StoredRun& run, std::string_view name, const std::string& top)
    : path_(run.folder / name), recoverable_(!run.report && run.has(kJournalFile)) {
  if (access(path_.c_str(), R_OK) != 0)
    refuse("{}: cannot be read: {}", path_.string(), std::strerror(errno));
  read([&] {
    root_ = hdf5::open_file(path_);
    read_header();
    read_populations(top);
    if (run.report) check_against(*run.report);
  });
}

void StoredFile::damaged(std::string_view cause) const {
  const std::string way_out =
      recoverable_ ? "; to write it afresh: spikehelm recover " + shell_word(path_.parent_path().string())
                   : "";
  refuse("{}: the file is damaged, or is not this run's: {}{}", path_.string(), cause, way_out);
}

void StoredFile::read_header() {
  if (const uint64_t format = hdf5::get_whole(root_, "spikehelm_format"); format != kFormat) {
    refuse("{}: the file has format {}, and this version of Spikehelm reads format {}", path_.string(),
           format, kFormat);
  }
  const double dt_ms = hdf5::get_real(root_, "dt_ms");
  if (!(dt_ms >= limits::kShortestStepMs && dt_ms <= limits::kLongestStepMs)) damaged("its step is absurd");
  grid_ = TimeGrid(dt_ms);
  const std::optional<Step> end = grid_.step_at(hdf5::get_real(root_, "end_ms"));
  if (!end) damaged("its end is not a whole number of steps");
  end_ = *end;
}

void StoredFile::read_populations(const std::string& top) {
  const hdf5::Handle parent = hdf5::open_group(root_, top);
  for (const std::string& member : hdf5::members(parent, limits::kPopulations)) {
    const hdf5::Handle group = hdf5::open_group(parent, member);
    populations_.push_back({population_name(member), fmt::format("{}/{}", top, member),
                            hdf5::get_whole(group, "neurons"), hdf5::get_whole(group, "order")});
    if (populations_.back().neurons > limits::kNeurons) damaged("a population is absurdly large");
  }
  std::ranges::sort(populations_, {}, &StoredPopulation::order);
  if (std::ranges::adjacent_find(populations_, {}, &StoredPopulation::order) != populations_.end())
    damaged("two populations have the same place");
}

void StoredFile::check_against(const StoredReport& report) const {
  if (hdf5::get_whole(root_, "complete") == 0) damaged("it was not written to its end");
  if (grid_.dt_ms() != report.dt_ms || end_ != report.end) {
    damaged(fmt::format("it has {} steps of {} ms, and the report {} of {} ms", end_, grid_.dt_ms(),
                        report.end, report.dt_ms));
  }
  for (const StoredPopulation& population : populations_) {
    if (population.order >= report.populations.size() ||
        report.populations[population.order].name != population.name ||
        report.populations[population.order].neurons != population.neurons) {
      damaged(fmt::format("its population {} is not as in the report", in_quotes(population.name)));
    }
  }
}

}  // namespace spikehelm::results
