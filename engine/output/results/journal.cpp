#include "engine/output/results/journal.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/base/arithmetic.h"
#include "engine/base/run_files.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm::results {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKind = "journal";
// Only a journal with other variables than the potential needs format 3.
constexpr uint32_t kFormat = 3, kFormatOfPotentials = 2;
constexpr size_t kMostOpenParts = 64;

// read_towards() stops at either limit. With many node populations it holds more, so that each gets a write
// worth making.
constexpr Step kHeldSteps = 1 << 16;
constexpr size_t kHeldValues = 1 << 17, kHeldValuesPerGroup = 64;

struct PopulationOutline {
  std::string name;
  uint32_t neurons = 0;
  bool simulated = false;
  std::string node_population;
  bool has_ids = false;

  SPIKEHELM_FIELDS(name, neurons, simulated, node_population, has_ids)
};

// A variable beside the potential that a population records.
struct VariableOutline {
  uint32_t population = 0;
  std::string name, unit;
  bool late = false;

  SPIKEHELM_FIELDS(population, name, unit, late)
};

// The first section. Only part 0 describes the model.
struct Outline {
  uint64_t run_id = 0;
  uint32_t part = 0, parts = 1;
  double dt_ms = 0;
  bool with_spikes = false;
  std::vector<PopulationOutline> populations;
  std::vector<SavedNeuron> recorded;
  std::vector<uint64_t> node_ids;          // of the populations that have them, one after another
  std::vector<VariableOutline> variables;  // in the order of their columns

  SPIKEHELM_FIELDS(run_id, part, parts, dt_ms, with_spikes, populations, recorded, node_ids, variables)
};

// Every other section. A block's steps and the simulated neurons span a table, and a spike is stored as the
// number of its cell there. Potentials have such a table too, with a column for each recorded neuron and
// variable.
struct Block {
  Step end = 0;
  std::string spike_cells, potential_cells;  // unsorted, each in as few bytes as the table's last cell needs
  std::string potentials;                    // float32
  // Format 1 has the distances between sorted spike cells instead, and a potential for every cell in order.
  std::vector<uint64_t> gaps;

  SPIKEHELM_FIELDS(end, spike_cells, potential_cells, potentials, gaps)
};

size_t cell_bytes(uint64_t cells) { return divide_up(std::bit_width(cells | 1), 8); }

std::string pack_cells(const auto& items, uint64_t cells, const auto& cell_of) {
  const size_t width = cell_bytes(cells);
  std::string bytes(items.size() * width + sizeof(uint64_t), '\0');
  char* next = bytes.data();
  for (const auto& item : items) {
    const uint64_t cell = cell_of(item);
    std::memcpy(next, &cell, sizeof cell);  // the next cell overwrites the excess
    next += width;
  }
  bytes.resize(items.size() * width);
  return bytes;
}

std::vector<uint64_t> unpack_cells(const std::string& bytes, uint64_t cells) {
  const size_t width = cell_bytes(cells);
  std::vector<uint64_t> unpacked(bytes.size() / width);
  for (size_t i = 0; i < unpacked.size(); ++i) std::memcpy(&unpacked[i], &bytes[i * width], width);
  return unpacked;
}

template <class T>
std::vector<T> take_up_to(std::vector<T>& items, Step end) {
  const auto later = std::ranges::partition(items, [&](const T& item) { return item.step <= end; });
  std::vector<T> kept(later.begin(), later.end());
  items.erase(later.begin(), later.end());
  return std::exchange(items, std::move(kept));
}

// Adds the values of the block that follows the step `begin`, and returns its end.
Step decode_block(const SectionReader& file, std::string_view bytes, Step begin, const NodeMap& nodes,
                  Stretch& into) {
  auto block = file.decode<Block>(bytes);
  const bool is_empty = block.spike_cells.empty() && block.gaps.empty() && block.potentials.empty();
  if (block.end <= begin || (block.end - begin > kHeldSteps && !is_empty))
    file.damaged("its steps do not follow on");
  const Step steps = block.end - begin, first = begin + 1;
  const uint64_t neurons = nodes.neurons(), columns = nodes.columns().size();

  std::vector<uint64_t> spike_cells = unpack_cells(block.spike_cells, steps * neurons);
  std::vector<uint64_t> potential_cells = unpack_cells(block.potential_cells, steps * columns);
  if (file.format() == 1) {
    std::partial_sum(block.gaps.begin(), block.gaps.end(), std::back_inserter(spike_cells));
    potential_cells.resize(block.potentials.size() / sizeof(float));
    std::iota(potential_cells.begin(), potential_cells.end(), 0);
  }
  if (block.potentials.size() != potential_cells.size() * sizeof(float))
    file.damaged("potentials are missing");

  const std::vector<NodeMap::Part>& populations = nodes.parts();
  auto population = populations.begin();  // neighbouring spikes are mostly of the same one
  for (const uint64_t cell : spike_cells) {
    if (cell >= steps * neurons) file.damaged("a spike is out of range");
    const uint64_t neuron = cell % neurons;
    if (neuron - population->first_neuron >= population->size)
      population = std::ranges::upper_bound(populations, neuron, {}, &NodeMap::Part::first_neuron) - 1;
    into.spikes.push_back({first + cell / neurons, static_cast<uint32_t>(population->order),
                           static_cast<uint32_t>(neuron - population->first_neuron)});
  }
  for (size_t i = 0; i < potential_cells.size(); ++i) {
    const uint64_t cell = potential_cells[i];
    if (cell >= steps * columns) file.damaged("a potential is out of range");
    into.potentials.push_back({first + cell / columns, static_cast<uint32_t>(cell % columns)});
    std::memcpy(&into.potentials.back().mv, &block.potentials[i * sizeof(float)], sizeof(float));
  }
  return block.end;
}

}  // namespace

fs::path journal_part(const fs::path& folder, uint32_t part) {
  return part == 0 ? folder / kJournalFile : folder / kJournalPartsFolder / fmt::format("{}.bin", part);
}

bool records_alike(const Model& a, const Model& b) {
  return a.dt_ms == b.dt_ms &&
         std::ranges::equal(a.populations, b.populations, [](const Population& x, const Population& y) {
           return x.name == y.name && x.size == y.size && x.simulated() == y.simulated() &&
                  (!x.simulated() || (x.recorded_neurons == y.recorded_neurons &&
                                      x.recorded_variables == y.recorded_variables));
         });
}

void remove_journal(const fs::path& folder) {
  std::error_code ignored;  // a journal that stays does no harm
  fs::remove(folder / kJournalFile, ignored);
  fs::remove_all(folder / kJournalPartsFolder, ignored);
}

JournalWriter::JournalWriter(const fs::path& folder, const Model& model, bool with_spikes, Worker part,
                             uint64_t run_id)
    : nodes_(model),
      with_spikes_(with_spikes),
      path_(journal_part(folder, part.index)),
      spikes_by_group_(nodes_.groups().size()) {
  const NodeMap::Part* next = nodes_.parts().data();
  Outline outline{run_id, part.index, part.count, model.dt_ms, with_spikes};
  for (const Population& population : model.populations) {
    parts_.push_back(population.simulated() ? next++ : nullptr);
    if (part.index > 0) continue;
    const auto index = static_cast<uint32_t>(outline.populations.size());
    outline.populations.push_back({population.name, population.size, population.simulated(),
                                   population.node_population,
                                   population.simulated() && !population.node_ids.empty()});
    if (!population.simulated()) continue;
    outline.node_ids.insert(outline.node_ids.end(), population.node_ids.begin(), population.node_ids.end());
    for (const uint32_t neuron : population.recorded_neurons) outline.recorded.push_back({index, neuron});
  }
  for (size_t r = 1; r < nodes_.reports().size() && part.index == 0; ++r) {
    const auto& [name, unit, late] = nodes_.reports()[r].variable;
    for (uint32_t p = 0; p < model.populations.size(); ++p) {
      if (records(model.populations[p], name)) outline.variables.push_back({p, name, unit, late});
    }
  }
  std::error_code ignored;  // the write reports it
  fs::create_directory(path_.parent_path(), ignored);
  const std::string head = format_line(kKind, nodes_.reports().size() > 1 ? kFormat : kFormatOfPotentials) +
                           encode_section(encode_fields(outline), 0);
  write_transient_file(path_, head);
  file_ = std::make_unique<AppendFile>(path_, AppendFile::Existing{});
  bytes_ = head.size();
  marks_ = FileMarks(FileMarks::Mark{0, bytes_, sections_});
}

void JournalWriter::add(Stretch stretch) {
  std::vector<uint32_t> populations;
  for (uint32_t p = 0; p < parts_.size(); ++p) {
    if (parts_[p] != nullptr) populations.push_back(p);
  }
  for (RecordedSpike& spike : stretch.spikes) spike.population = populations[spike.population];
  add(stretch.end, stretch.spikes, stretch.potentials);
}

void JournalWriter::add(Step end, std::span<const RecordedSpike> spikes,
                        std::span<const Potential> potentials) {
  if (end <= end_) return;
  const Step steps = end - end_, first = end_ + 1;
  const uint64_t neurons = nodes_.neurons(), columns = nodes_.columns().size();
  Block block{end};
  if (with_spikes_) {
    block.spike_cells = pack_cells(spikes, steps * neurons, [&](const RecordedSpike& spike) {
      const NodeMap::Part& part = *parts_[spike.population];
      ++spikes_by_group_[part.group];
      return (spike.step - first) * neurons + part.first_neuron + spike.neuron;
    });
  }
  block.potential_cells = pack_cells(potentials, steps * columns, [&](const Potential& potential) {
    block.potentials.append(reinterpret_cast<const char*>(&potential.mv), sizeof(float));
    return (potential.step - first) * columns + potential.column;
  });
  marks_.offer({end_, bytes_, sections_});
  const std::string section = encode_section(encode_fields(block), sections_++);
  file_->append(section);
  bytes_ += section.size();
  end_ = end;
}

JournalWriter::Cut JournalWriter::plan_cut(Step step) const {
  Cut cut{marks_.before(step), {.end = step}, spikes_by_group_};
  SectionReader file(path_, kKind, kFormat);
  file.go_to(cut.kept.offset, cut.kept.number);
  for (Step end = cut.kept.begin; end < end_;) {
    Stretch block;
    end = decode_block(file, file.require_next(), end, nodes_, block);
    if (end <= step) {
      cut.kept = {end, file.offset(), cut.kept.number + 1};
      continue;
    }
    for (const RecordedSpike& spike : block.spikes)
      --cut.spikes_by_group[nodes_.parts()[spike.population].group];
    const auto is_kept = [&](const auto& value) { return value.step <= step; };
    std::ranges::copy_if(block.spikes, std::back_inserter(cut.rest.spikes), is_kept);
    std::ranges::copy_if(block.potentials, std::back_inserter(cut.rest.potentials), is_kept);
  }
  return cut;
}

void JournalWriter::reopen() {
  const std::unique_ptr<AppendFile> old =
      std::exchange(file_, std::make_unique<AppendFile>(path_, AppendFile::Existing{}));
  old->close();
}

void JournalWriter::cut(Cut cut) {
  fs::resize_file(path_, cut.kept.offset);
  reopen();
  end_ = cut.kept.begin;
  bytes_ = cut.kept.offset;
  sections_ = cut.kept.number;
  spikes_by_group_ = std::move(cut.spikes_by_group);
  marks_.forget_from(end_);
  add(std::move(cut.rest));
}

JournalReader::JournalReader(const fs::path& folder, Worker worker)
    : first_(journal_part(folder, 0), kKind, kFormat) {
  const auto outline = first_.decode<Outline>(first_.require_next());
  if (outline.parts == 0) damaged("it has no parts");
  if (!(outline.dt_ms >= limits::kShortestStepMs && outline.dt_ms <= limits::kLongestStepMs))
    damaged("its time step is out of range");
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
  std::vector<RecordedVariable> variables = recorded_variables(outline_);
  for (const auto& [population, name, unit, late] : outline.variables) {
    // The name becomes part of a file's name.
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (population >= outline.populations.size() || variables.empty() || name.empty() ||
        !std::ranges::all_of(name, is_plain))
      damaged("it records a variable that no neuron has");
    outline_.populations[population].recorded_variables.push_back(name);
    if (variables.back().name != name) variables.push_back({name, unit, late});
  }
  nodes_ = NodeMap(outline_, variables);

  for (uint32_t index = worker.index; index < outline.parts; index += worker.count) {
    SectionReader& file = parts_.emplace_back(Part{{journal_part(folder, index), kKind, kFormat}}).file;
    const auto own = file.decode<Outline>(file.require_next());
    if (own.run_id != outline.run_id || own.part != index)
      file.damaged("this part belongs to another run, or has another number");
    file.close();
  }
  if (parts_.empty()) held_.end = ~Step{0};
}

bool JournalReader::read_block(Part& part) {
  const std::optional<std::string> bytes = part.file.next();
  if (parts_.size() > kMostOpenParts) part.file.close();
  if (!bytes) return false;
  part.end = decode_block(part.file, *bytes, part.end, nodes_, held_);
  return true;
}

JournalReader::Part* JournalReader::advance() {
  for (Part& part : parts_) {
    if (part.end == held_.end && !read_block(part)) return &part;
  }
  held_.end = std::ranges::min_element(parts_, {}, &Part::end)->end;
  return nullptr;
}

std::optional<Stretch> JournalReader::next() {
  if (held_.end == held_.begin && advance() != nullptr) return std::nullopt;
  return take(std::min(held_.end, held_.begin + kHeldSteps));
}

Step JournalReader::read_towards(Step target) {
  const size_t enough = std::max(kHeldValues, kHeldValuesPerGroup * nodes_.groups().size());
  target = std::min(target, held_.begin + kHeldSteps);
  while (held_.end < target &&
         (held_.end == held_.begin || held_.spikes.size() + held_.potentials.size() < enough)) {
    if (const Part* ended = advance())
      ended->file.damaged(fmt::format("it is cut short at {} ms", grid().to_ms(ended->end)));
  }
  return std::min(held_.end, target);
}

Stretch JournalReader::take(Step end) {
  Stretch taken{std::exchange(held_.begin, end), end, take_up_to(held_.spikes, end),
                take_up_to(held_.potentials, end)};
  for (const RecordedSpike& spike : taken.spikes) digest_ += nodes_.hash(spike);
  return taken;
}

}  // namespace spikehelm::results
