#include "app/python/recording.h"

#include "app/python/synapse_reading.h"
#include "engine/base/arithmetic.h"

namespace spikehelm::python {
namespace {

constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

// Only one rank has read each value, so the others add nothing to its bits.
void join_over_ranks(std::vector<float>& values, const Communicator& world) {
  if (world.size() == 1) return;
  constexpr auto kMissingBits = std::bit_cast<uint32_t>(kMissing);
  std::vector<uint64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(),
                         [](float value) { return std::bit_cast<uint32_t>(value) ^ kMissingBits; });
  world.add_up(bits);
  std::ranges::transform(bits, values.begin(), [](uint64_t word) {
    return std::bit_cast<float>(static_cast<uint32_t>(word) ^ kMissingBits);
  });
}

size_t place_in(const std::vector<uint32_t>& neurons, uint32_t neuron) {
  return std::ranges::lower_bound(neurons, neuron) - neurons.begin();
}

}  // namespace

Recording::Recording(Simulation& simulation, bool keeps_spikes)
    : simulation_(simulation), keeps_spikes_(keeps_spikes) {
  std::vector<Spike> first;
  for (const uint32_t tile : tiles_owned(simulation.plan().placement, simulation.world().rank())) {
    if (simulation.now() == 0) emit_input_spikes(simulation.network(), tile, 0, first);
  }
  follow_model(first, false);
}

void Recording::follow_model(std::span<const Spike> new_spikes, bool restarted) {
  const Step now = simulation_.now();
  for (Kept& kept : kept_) {
    if (restarted)
      kept = {kept.all_neurons, kept.any_neuron, std::move(kept.chosen), 0, 0, {}, 0, 0, kept.stride, {}};
  }
  while (kept_.size() < model().populations.size()) {
    const Step first = now > 0 ? now + 1 : 0;
    kept_.push_back({keeps_spikes_, keeps_spikes_, {}, std::min(first, now), first, {}, 0, now, 1, {}});
  }
  add_spikes(new_spikes, now);

  columns_.clear();
  for (const RecordedVariable& variable : recorded_variables(model())) {
    for (uint32_t p = 0; p < kept_.size(); ++p) {
      if (!records(model().populations[p], variable.name)) continue;
      Table& table =
          kept_[p].tables.try_emplace(variable.name, Table{variable.unit, variable.late}).first->second;
      add_neurons(p, variable.name, table);
      for (const uint32_t neuron : model().populations[p].recorded_neurons)
        columns_.push_back({&kept_[p], &table, place_in(table.neurons, neuron)});
    }
  }
}

void Recording::add_neurons(uint32_t population, const std::string& variable, Table& table) {
  std::vector<uint32_t> added, all;
  std::ranges::set_difference(model().populations[population].recorded_neurons, table.neurons,
                              std::back_inserter(added));
  if (added.empty()) return;
  std::ranges::merge(table.neurons, added, std::back_inserter(all));
  const size_t rows = table.neurons.empty() ? 0 : table.values.size() / table.neurons.size();
  std::vector<float> values(rows * all.size(), kMissing);
  for (size_t old = 0; old < table.neurons.size(); ++old) {
    const size_t place = place_in(all, table.neurons[old]);
    for (size_t row = 0; row < rows; ++row)
      values[row * all.size() + place] = table.values[row * table.neurons.size() + old];
  }
  table.neurons = std::move(all);
  table.values = std::move(values);
  read_present(population, variable, table, added);
}

// A step gives the value at its end, so the first one comes from the state. A late one comes with the next
// step.
void Recording::read_present(uint32_t population, const std::string& variable, Table& table,
                             std::span<const uint32_t> neurons) {
  const Kept& kept = kept_[population];
  const Step since = simulation_.now() - kept.origin;
  if (neurons.empty() || table.late || since % kept.stride != 0) return;
  const std::vector<double> state =
      gather_state(simulation_.network(), simulation_.backend(), simulation_.plan().placement,
                   simulation_.world(), population, variable);
  if (!simulation_.world().is_root()) return;
  const size_t first = since / kept.stride * table.neurons.size();
  table.values.resize(std::max(table.values.size(), first + table.neurons.size()), kMissing);
  for (const uint32_t neuron : neurons)
    table.values[first + place_in(table.neurons, neuron)] = static_cast<float>(state[neuron]);
}

void Recording::keep_spikes(uint32_t population, const std::optional<std::vector<uint32_t>>& neurons) {
  peek_at_spikes();
  const Population& cells = model().populations[population];
  std::vector<bool> chosen(neurons ? cells.size : 0);
  for (const uint32_t neuron : neurons.value_or(std::vector<uint32_t>())) chosen.at(neuron) = true;
  Kept& kept = kept_[population];
  if (!kept.all_neurons) kept.whole_from = simulation_.now() > 0 ? simulation_.now() + 1 : 0;
  kept.all_neurons = !neurons || std::ranges::count(chosen, true) == cells.size;
  kept.any_neuron = kept.any_neuron || !neurons || !neurons->empty();
  kept.chosen = std::move(chosen);
}

void Recording::forget(uint32_t population, std::optional<Step> stride) {
  simulation_.catch_up();
  const Step now = simulation_.now();
  Kept& kept = kept_[population];
  if (now > 0 && !stride) {
    kept.spikes.clear();
    kept.sorted = 0;
    kept.whole_from = kept.first_step = now + 1;
  }
  kept.origin = now;
  kept.stride = stride.value_or(kept.stride);
  for (auto& [variable, table] : kept.tables) {
    table.values = {};
    if (records(model().populations[population], variable))
      read_present(population, variable, table, model().populations[population].recorded_neurons);
  }
}

void Recording::add_spikes(std::span<const Spike> spikes, Step now) {
  const Network& network = simulation_.network();
  for (const Spike spike : spikes) {
    const Tile& tile = network.tiles()[spike.tile()];
    Kept& kept = kept_[tile.population];
    if (!kept.any_neuron) continue;
    const uint32_t neuron = network.neuron_at(tile.population, tile.first + spike.index());
    if ((kept.all_neurons || kept.chosen[neuron]) && spike.step(now) >= kept.first_step)
      kept.spikes.push_back({spike.step(now), neuron});
  }
}

void Recording::add_value(const Potential& read) {
  const auto [kept, table, place] = columns_[read.column];
  const Step step = read.step - (table->late ? 1 : 0);
  if (step < kept->origin || (step - kept->origin) % kept->stride != 0) return;
  const size_t first = (step - kept->origin) / kept->stride * table->neurons.size();
  if (first >= table->values.size()) table->values.resize(first + table->neurons.size(), kMissing);
  table->values[first + place] = read.mv;
}

// A frame would cost far more than a closed loop's few spikes.
void Recording::peek_at_spikes() {
  const std::span<const Spike> unreported = simulation_.runner().tiles().peek_unreported();
  add_spikes(unreported.subspan(std::exchange(peeked_, unreported.size())), simulation_.now());
}

void Recording::on_activity(const RankActivity& activity) {
  add_spikes(activity.emitted.subspan(std::exchange(peeked_, 0)), activity.end);
  for (const Potential& read : activity.potentials) add_value(read);
}

// The steps after the restart come again, up to the fork.
void Recording::on_rewind(const Rewind& rewind, Job& /*job*/) {
  for (uint32_t p = 0; p < kept_.size(); ++p) {
    Kept& kept = kept_[p];
    kept.spikes.erase(own_spikes(p, rewind.restart + 1, kNever).begin(), kept.spikes.end());
    kept.sorted = kept.spikes.size();
    kept.first_step = std::min(kept.first_step, rewind.fork + 1);
    kept.whole_from = std::min(kept.whole_from, rewind.fork + 1);
    const bool is_before_origin = rewind.fork < kept.origin;
    if (is_before_origin) kept.origin = rewind.fork;
    for (auto& [variable, table] : kept.tables) {
      const Step end = rewind.restart + (table.late ? 0 : 1);  // the first step that is read again
      const size_t rows =
          is_before_origin || end <= kept.origin ? 0 : divide_up(end - kept.origin, kept.stride);
      table.values.resize(std::min(table.values.size(), rows * table.neurons.size()));
    }
  }
}

auto Recording::own_spikes(uint32_t population, Step first, Step last)
    -> std::ranges::subrange<std::deque<KeptSpike>::iterator> {
  Kept& kept = kept_[population];
  const auto step_of = [](const KeptSpike& spike) { return spike.step; };
  auto unsorted =
      kept.spikes.begin() + static_cast<ptrdiff_t>(std::exchange(kept.sorted, kept.spikes.size()));
  // A new model can add spikes to the last step that was sorted.
  if (unsorted != kept.spikes.begin() && unsorted != kept.spikes.end())
    unsorted = std::ranges::lower_bound(kept.spikes.begin(), unsorted, step_of(unsorted[-1]), {}, step_of);
  std::sort(unsorted, kept.spikes.end(), [](const KeptSpike& a, const KeptSpike& b) {
    return a.step != b.step ? a.step < b.step : a.neuron < b.neuron;
  });
  const auto begin = std::ranges::lower_bound(kept.spikes, first, {}, step_of);
  return {begin, std::ranges::upper_bound(begin, kept.spikes.end(), last, {}, step_of)};
}

SpikeColumns Recording::spikes(std::span<const uint32_t> populations, Step first, Step last) {
  struct Found {
    Step step;
    uint64_t id;

    auto operator<=>(const Found&) const = default;
  };
  peek_at_spikes();
  std::vector<Found> found;
  for (const uint32_t p : populations) {
    const Population& population = model().populations[p];
    if (!kept_[p].any_neuron)
      refuse("the spikes of {} are not kept; keep_spikes() chooses them", in_quotes(population.name));
    for (const KeptSpike& spike : own_spikes(p, first, last))
      found.push_back({spike.step, node_id(population, spike.neuron)});
  }
  const Communicator& world = simulation_.world();
  if (world.size() > 1) found = world.all_gather<Found>(found);
  if (world.size() > 1 || populations.size() > 1) std::ranges::sort(found);
  SpikeColumns columns{std::vector<double>(found.size()), std::vector<int64_t>(found.size())};
  for (size_t i = 0; i < found.size(); ++i) {
    columns.times_ms[i] = simulation_.network().to_ms(found[i].step);
    columns.node_ids[i] = static_cast<int64_t>(found[i].id);
  }
  return columns;
}

uint64_t Recording::count_spikes(std::span<const uint32_t> populations, Step first, Step last) {
  peek_at_spikes();
  uint64_t count = 0;
  for (const uint32_t p : populations) {
    if (!kept_[p].all_neurons || first < kept_[p].whole_from)
      refuse("not all spikes of {} in that time are kept, so its rate is not known",
             in_quotes(model().populations[p].name));
    count += own_spikes(p, first, last).size();
  }
  simulation_.world().add_up({&count, 1});
  return count;
}

TraceColumns Recording::trace(uint32_t population, const std::string& variable, Step first, Step last) {
  simulation_.catch_up();
  const Population& cells = model().populations[population];
  const Kept& kept = kept_[population];
  const auto found = kept.tables.find(find_variable(cells, variable).name);
  if (found == kept.tables.end()) {
    refuse(
        "{} of {} is not recorded; choose neurons with record_voltage, and other variables with "
        "record_variable",
        variable, in_quotes(cells.name));
  }
  const Table& table = found->second;
  const Step now = simulation_.now();
  const size_t width = table.neurons.size();
  const size_t end_row =
      std::min(last, now) < kept.origin ? 0 : (std::min(last, now) - kept.origin) / kept.stride + 1;
  const size_t first_row =
      std::min<size_t>(end_row, first <= kept.origin ? 0 : divide_up(first - kept.origin, kept.stride));

  TraceColumns columns{{}, {}, std::vector((end_row - first_row) * width, kMissing), table.unit};
  for (size_t row = first_row; row < end_row; ++row)
    columns.times_ms.push_back(simulation_.network().to_ms(kept.origin + row * kept.stride));
  for (const uint32_t neuron : table.neurons)
    columns.node_ids.push_back(static_cast<int64_t>(node_id(cells, neuron)));
  for (size_t i = first_row * width; i < std::min(end_row * width, table.values.size()); ++i)
    columns.values[i - first_row * width] = table.values[i];
  if (table.late && end_row > first_row && kept.origin + (end_row - 1) * kept.stride == now) {
    for (const Potential& read : simulation_.read_late_variables()) {
      if (read.column < columns_.size() && columns_[read.column].table == &table)
        columns.values[columns.values.size() - width + columns_[read.column].place] = read.mv;
    }
  }
  join_over_ranks(columns.values, simulation_.world());
  return columns;
}

}  // namespace spikehelm::python
