// Turns edge populations into projections with listed synapses, a piece at a time.
#include "engine/formats/sonata/edge_values.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

// Edges with the same key are one projection.
struct ProjectionKey {
  uint32_t source = 0, target = 0;
  uint32_t kind = 0;  // into Reading::edge_kinds

  auto operator<=>(const ProjectionKey&) const = default;
};

// Pieces grow with the file, since each may have to pass over a whole group whose rows are in another order.
std::vector<Rows> pieces_of(uint64_t edges) {
  constexpr uint64_t kPieces = 64;
  const uint64_t size = std::clamp(edges / kPieces + 1, kSmallestEdgePiece, kLargestEdgePiece);
  std::vector<Rows> pieces;
  for (uint64_t first = 0; first < edges; first += size)
    pieces.push_back({first, std::min(size, edges - first)});
  return pieces;
}

// The source or the target of each edge in a piece.
class EdgeEnds {
 public:
  EdgeEnds(Reading& reading, const Elements& edges, std::string dataset)
      : group_(edges.group()), dataset_(std::move(dataset)) {
    group_.expect_length(dataset_, edges.size());
    const std::optional<std::string> name = group_.text_attribute(dataset_, "node_population");
    if (!name && reading.nodes.size() > 1)
      group_.refuse(dataset_, "its attribute node_population is missing");
    if (!name) reading.notes.add("edges without a node_population belong to the only one");
    nodes_ = &reading.nodes[name ? reading.find_nodes(*name, group_.place(dataset_)) : 0];
  }

  void load(Rows piece) {
    first_ = piece.first;
    ids_ = group_.ids(dataset_, piece);
  }

  Neuron operator[](size_t edge) const {
    if (nodes_->ids_are_rows && ids_[edge] < static_cast<double>(nodes_->neurons.size()))
      return nodes_->neurons[static_cast<size_t>(ids_[edge])];
    const std::optional<uint32_t> row = nodes_->row_of(ids_[edge]);
    if (!row) refuse(edge, "does not exist");
    return nodes_->neurons[*row];
  }

  [[noreturn]] void refuse(size_t edge, std::string_view cause) const {
    group_.refuse(dataset_, "row {}: node {} of {} {}", first_ + edge, ids_[edge], in_quotes(nodes_->name),
                  cause);
  }

 private:
  const Hdf5Group& group_;
  std::string dataset_;
  const Nodes* nodes_ = nullptr;
  uint64_t first_ = 0;
  std::vector<double> ids_;
};

const dynamics::NeuronModel& target_model(const Reading& reading, const EdgeEnds& targets, size_t edge) {
  const dynamics::NeuronModel& model = *reading.neuron_models[targets[edge].population];
  if (!model.simulated()) targets.refuse(edge, "is virtual, and takes no input");
  return model;
}

// The lists are counted first, since one that grew would for a moment be held twice.
std::map<ProjectionKey, SynapseList::Builder> reserve_lists(Reading& reading, Elements& edges) {
  EdgeEnds sources(reading, edges, "source_node_id"), targets(reading, edges, "target_node_id");
  EdgeKinds kinds(reading, edges);
  const bool plain = kinds.are_plain();
  std::map<ProjectionKey, uint64_t> counts;
  for (const Rows piece : pieces_of(edges.size())) {
    sources.load(piece);
    targets.load(piece);
    if (!plain) {
      edges.select(piece);
      kinds.load();
    }
    for (size_t edge = 0; edge < piece.count; ++edge) {
      ProjectionKey key{sources[edge].population, targets[edge].population};
      if (!plain) key.kind = kinds.kind_of(edge, kinds.file_of(edge), target_model(reading, targets, edge));
      ++counts[key];
    }
  }
  return {counts.begin(), counts.end()};
}

uint64_t piece_bytes(const Elements& edges) {
  return edges.size() > 0 ? pieces_of(edges.size())[0].count * kBytesPerSelectedElement : 0;
}

// Calls use(its key, its synapse) for each edge.
EdgeValues read_synapses(Reading& reading, Elements& edges, const auto& use) {
  reading.budget.require(edges.group().place(), piece_bytes(edges));
  EdgeEnds sources(reading, edges, "source_node_id"), targets(reading, edges, "target_node_id");
  EdgeValues values(reading, edges);
  for (const Rows piece : pieces_of(edges.size())) {
    edges.select(piece);
    sources.load(piece);
    targets.load(piece);
    values.load();
    for (size_t edge = 0; edge < piece.count; ++edge) {
      const Neuron source = sources[edge], target = targets[edge];
      ListedSynapse synapse{source.index, target.index};
      const uint32_t kind = values.fill(edge, target_model(reading, targets, edge), synapse);
      use(ProjectionKey{source.population, target.population, kind}, synapse);
    }
  }
  return values;
}

// The edges of one projection.
SynapseList::Source source_of(Reading& reading, const Reading::Reopen& reopen, ProjectionKey wanted) {
  return [kept = reading.shared_from_this(), reopen, wanted](const SynapseList::Visitor& use) {
    Elements edges = reopen();
    read_synapses(*kept, edges, [&](ProjectionKey key, const ListedSynapse& synapse) {
      if (key == wanted) use(synapse);
    });
  };
}

void add_projections(Reading& reading, const std::string& name, Elements& edges,
                     const Reading::Reopen& reopen, std::vector<Projection>& projections) {
  std::map<ProjectionKey, SynapseList::Builder> lists;
  // Edges are read again on the thread that prepares a move, while another may write results.
  if (reading.budget.keeps_lists() || !hdf5::is_thread_safe()) {
    reading.budget.require(edges.group().place(), edges.size() * sizeof(ListedSynapse) + piece_bytes(edges));
    lists = reserve_lists(reading, edges);
  }
  const auto add = [&](ProjectionKey key, const ListedSynapse& synapse) { lists[key].add(synapse); };
  read_synapses(reading, edges, add).finish(name);
  for (auto& [key, list] : lists) {
    const EdgeKind& kind = reading.edge_kinds[key.kind];
    projections.push_back(
        {.source = key.source,
         .target = key.target,
         .rule = Rule::from_file,
         .listed = std::move(list).finish(edges.group().place(), source_of(reading, reopen, key)),
         .synapse = kind.synapse,
         .params = kind.params,
         .receptor = kind.receptor != 0 ? std::optional(kind.receptor) : std::nullopt});
  }
  edges.note_unused(reading.notes);
}

}  // namespace

std::vector<Projection> read_edges(Reading& reading) {
  std::vector<Projection> projections;
  for (const Population& population : reading.model.populations)
    reading.neuron_models.push_back(population.neuron);
  reading.each_population("edge", kEdges,
                          [&](const std::string& name, Elements edges, const Reading::Reopen& reopen) {
                            if (edges.size() > 0) add_projections(reading, name, edges, reopen, projections);
                          });
  return projections;
}

}  // namespace spikehelm::sonata
