#include "engine/output/results/journal.h"

#include <algorithm>
#include <cstring>

#include "engine/base/hash.h"

namespace spikehelm::results {
namespace {

constexpr std::string_view kKind = "journal";
constexpr uint32_t kFormat = 1;

struct PopulationOutline {
  std::string name;
  uint32_t neurons = 0;
  bool simulated = false;
  std::string node_population;
  bool has_ids = false;

  static void fields(auto& self, auto&& visit) {
    visit("name", self.name);
    visit("neurons", self.neurons);
    visit("simulated", self.simulated);
    visit("node_population", self.node_population);
    visit("has_ids", self.has_ids);
  }
};

struct RecordedNeuron {
  uint32_t population = 0, neuron = 0;

  static void fields(auto& self, auto&& visit) {
    visit("population", self.population);
    visit("neuron", self.neuron);
  }
};

// The first section.
struct Outline {
  double dt_ms = 0;
  bool with_spikes = false;
  std::vector<PopulationOutline> populations;
  std::vector<RecordedNeuron> recorded;
  std::vector<uint64_t> node_ids;  // of the populations that have them, one after another

  static void fields(auto& self, auto&& visit) {
    visit("dt_ms", self.dt_ms);
    visit("with_spikes", self.with_spikes);
    visit("populations", self.populations);
    visit("recorded", self.recorded);
    visit("node_ids", self.node_ids);
  }
};

// Every other section. Each simulated neuron has a place in each step, and a spike is the distance from the
// place of the one before, which takes about two bytes.
struct Block {
  Step end = 0;
  std::vector<uint64_t> gaps;
  std::string potentials;  // float32

  static void fields(auto& self, auto&& visit) {
    visit("end", self.end);
    visit("gaps", self.gaps);
    visit("potentials", self.potentials);
  }
};

// By population, and then the number of all simulated neurons.
std::vector<uint64_t> first_neurons(const Model& model) {
  std::vector<uint64_t> firsts = {0};
  for (const Population& population : model.populations)
    firsts.push_back(firsts.back() + (population.simulated() ? population.size : 0));
  return firsts;
}

}  // namespace

bool records_alike(const Model& a, const Model& b) {
  return a.dt_ms == b.dt_ms &&
         std::ranges::equal(a.populations, b.populations, [](const Population& x, const Population& y) {
           return x.name == y.name && x.size == y.size && x.simulated() == y.simulated() &&
                  (!x.simulated() || x.recorded_neurons == y.recorded_neurons);
         });
}

JournalWriter::JournalWriter(std::filesystem::path path, const Model& model, bool with_spikes)
    : file_(std::move(path), kKind, kFormat),
      with_spikes_(with_spikes),
      first_neurons_(first_neurons(model)) {
  Outline outline{model.dt_ms, with_spikes};
  for (const Population& population : model.populations) {
    const auto index = static_cast<uint32_t>(outline.populations.size());
    outline.populations.push_back({population.name, population.size, population.simulated(),
                                   population.node_population,
                                   population.simulated() && !population.node_ids.empty()});
    if (!population.simulated()) continue;
    outline.node_ids.insert(outline.node_ids.end(), population.node_ids.begin(), population.node_ids.end());
    for (const uint32_t neuron : population.recorded_neurons) outline.recorded.push_back({index, neuron});
  }
  file_.add_fields(outline);
}

void JournalWriter::add(Step end, std::span<const RecordedSpike> spikes, std::span<const float> potentials) {
  if (end == end_) return;
  Block block{end, std::vector<uint64_t>(with_spikes_ ? spikes.size() : 0)};
  uint64_t before = 0;
  for (size_t i = 0; i < block.gaps.size(); ++i) {
    const RecordedSpike& spike = spikes[i];
    const uint64_t place =
        (spike.step - end_ - 1) * first_neurons_.back() + first_neurons_[spike.population] + spike.neuron;
    block.gaps[i] = place - std::exchange(before, place);
  }
  if (!potentials.empty())
    block.potentials.assign(reinterpret_cast<const char*>(potentials.data()), potentials.size_bytes());
  file_.add_fields(block);
  end_ = end;
}

JournalReader::JournalReader(std::filesystem::path path) : file_(std::move(path), kKind, kFormat) {
  const auto outline = file_.decode<Outline>(file_.require_next());
  if (!(outline.dt_ms >= limits::kShortestStepMs && outline.dt_ms <= limits::kLongestStepMs))
    damaged("its step is absurd");
  outline_.dt_ms = outline.dt_ms;
  with_spikes_ = outline.with_spikes;
  std::span<const uint64_t> ids = outline.node_ids;
  for (const PopulationOutline& population : outline.populations) {
    outline_.populations.push_back(
        {population.name, population.neurons,
         population.simulated ? dynamics::default_neuron_model() : dynamics::spike_source()});
    outline_.populations.back().node_population = population.node_population;
    if (!population.has_ids) continue;
    if (ids.size() < population.neurons) damaged("node ids are missing");
    outline_.populations.back().node_ids.assign(ids.begin(), ids.begin() + population.neurons);
    ids = ids.subspan(population.neurons);
  }
  for (const auto& [population, neuron] : outline.recorded) {
    if (population >= outline.populations.size() || !outline.populations[population].simulated ||
        neuron >= outline.populations[population].neurons)
      damaged("it records a neuron of no population");
    outline_.populations[population].recorded_neurons.push_back(neuron);
  }
  first_neurons_ = first_neurons(outline_);
  columns_ = outline.recorded.size();
}

std::optional<JournalReader::Stretch> JournalReader::next() {
  const std::optional<std::string> bytes = file_.next();
  if (!bytes) return std::nullopt;
  const auto block = file_.decode<Block>(*bytes);
  const Step steps = block.end - end_;
  if (block.end <= end_ || steps > kLongestFrame) damaged("its steps do not follow on");
  if (block.potentials.size() != steps * columns_ * sizeof(float)) damaged("potentials are missing");

  Stretch stretch{block.end, {}, std::vector<float>(steps * columns_)};
  if (columns_ > 0) std::memcpy(stretch.potentials.data(), block.potentials.data(), block.potentials.size());
  stretch.spikes.reserve(block.gaps.size());
  const uint64_t neurons = first_neurons_.back();
  uint64_t place = 0;
  for (const uint64_t gap : block.gaps) {
    if (gap >= steps * neurons - place) damaged("a spike is out of range");
    place += gap;
    const Step step = end_ + 1 + place / neurons;
    const uint64_t neuron = place % neurons;
    const auto first = std::upper_bound(first_neurons_.begin(), first_neurons_.end(), neuron) - 1;
    stretch.spikes.push_back({step, static_cast<uint32_t>(first - first_neurons_.begin()),
                              static_cast<uint32_t>(neuron - *first)});
    digest_ += hash_words(step, neuron);
  }
  end_ = block.end;
  return stretch;
}

}  // namespace spikehelm::results
