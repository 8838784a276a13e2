// Times every algorithm of a collective, and the library's own, against the size and against the ranks.
#include "engine/protocol/collective/crossover.h"

#include <nlohmann/json.hpp>

#include "engine/teaching/laboratory/laboratory.h"
#include "engine/teaching/laboratory/reference.h"
#include "engine/teaching/laboratory/timing.h"

namespace spikehelm {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kRepeats = 3;
constexpr uint64_t kLargestBlock = 1 << 20;
constexpr uint64_t kMostJobBytes = 32 << 20;  // of all ranks' buffers; more would keep a class waiting
constexpr uint32_t kModelledRanks = 256;
constexpr double kMeasuredMargin = 1.15, kModelledMargin = 1.001;
constexpr const char* kLibrary = "mpi";

void measure_all(CollectiveSpec spec, const Communicator& group, double origin_s, Sweep& sweep) {
  const std::vector<Algorithm> algorithms = algorithms_for(spec.collective);
  sweep.timings.resize(algorithms.size() + 1, {kLibrary});
  for (size_t i = 0; i < algorithms.size(); ++i) {
    spec.algorithm = algorithms[i];
    const Schedule schedule(spec, group.size());
    Reference reference(schedule, group);
    ScheduleRunner runner(schedule, group);
    SlotRow row;
    sweep.timings[i].name = name_of(spec.algorithm);
    sweep.timings[i].seconds.push_back(time_on_all(
        group, origin_s, kRepeats, [&] { runner.run(row); }, [&] { row = reference.input(); }));
    if (i == 0)
      sweep.timings.back().seconds.push_back(
          time_on_all(group, origin_s, kRepeats, [&] { reference.run(); }));
  }
}

// The library only ever runs one of the algorithms, or one like them, so it takes no part in crossovers.
Json describe(Sweep sweep, Varied varied, double margin) {
  Json json = {{"at", sweep.at}, {"seconds", Json::object()}, {"crossovers", Json::array()}};
  for (const Timings& timings : sweep.timings) json["seconds"][timings.name] = timings.seconds;
  std::erase_if(sweep.timings, [](const Timings& timings) { return timings.name == kLibrary; });
  for (const Crossover& each : find_crossovers(sweep, varied, margin))
    json["crossovers"].push_back({{"at", std::round(each.at)}, {"from", each.from}, {"to", each.to}});
  return json;
}

}  // namespace

void Laboratory::run_crossover(CollectiveSpec spec, Details& details) {
  const uint32_t ranks = world_.size();
  if (ranks < 2) refuse("a crossover needs two ranks");
  spec.algorithm = algorithms_for(spec.collective)[0];
  const Schedule whole = prepare(spec, ranks);
  fit_link_once();

  Sweep by_bytes, by_ranks{doubling_up_to(ranks)};
  const uint64_t blocks = whole.splits_vector() ? 1 : whole.slot_count();
  const uint64_t largest = std::min({kLargestBlock, kMostRowBytes / blocks, kMostJobBytes / blocks / ranks});
  for (CollectiveSpec sized = spec; spec.collective != Collective::barrier;) {
    sized.bytes = Schedule::kElementBytes << 2 * by_bytes.at.size();
    if (sized.bytes > largest) break;
    by_bytes.at.push_back(static_cast<double>(sized.bytes));
    measure_all(sized, world_, origin_s_, by_bytes);
  }
  for (const double count : by_ranks.at) {
    Communicator group = world_.split(static_cast<uint32_t>(count));
    group.set_patience(world_.patience());
    if (world_.rank() < count) measure_all(spec, group, origin_s_, by_ranks);
    world_.barrier(Patience::idle());
  }
  if (!world_.is_root()) return;

  std::vector<double> sizes, counts = by_ranks.at;
  for (uint64_t bytes = Schedule::kElementBytes; bytes <= kLargestBlock && !by_bytes.at.empty(); bytes *= 2)
    sizes.push_back(static_cast<double>(bytes));
  for (uint32_t count = 2 * std::bit_floor(ranks); count <= kModelledRanks; count *= 2)
    counts.push_back(count);
  const auto both = [&](const Sweep& measured, Varied varied, const std::vector<double>& at) {
    const Json json = {
        {"measured", describe(measured, varied, kMeasuredMargin)},
        {"modelled", describe(model_sweep(spec, ranks, varied, at, *link_), varied, kModelledMargin)}};
    return Details::Json{json.dump()};
  };
  details.set("collective", name_of(spec.collective));
  details.set("ranks", uint64_t{ranks});
  details.set("bytes", whole.spec().bytes);
  details.set("by_bytes", both(by_bytes, Varied::bytes, sizes));
  details.set("by_ranks", both(by_ranks, Varied::ranks, counts));
  describe_link(details);
}

}  // namespace spikehelm
