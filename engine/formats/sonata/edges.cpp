// Turns edge populations into projections with listed synapses, a piece at a time.
#include "engine/formats/sonata/edge_values.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

using PopulationPair = std::pair<uint32_t, uint32_t>;  // source and target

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

// The lists are counted first, since one that grew would for a moment be held twice.
std::map<PopulationPair, std::vector<ListedSynapse>> reserve_lists(const Model& model, EdgeEnds& sources,
                                                                   EdgeEnds& targets,
                                                                   std::span<const Rows> pieces) {
  std::map<PopulationPair, uint64_t> counts;
  for (const Rows piece : pieces) {
    sources.load(piece);
    targets.load(piece);
    for (size_t edge = 0; edge < piece.count; ++edge) {
      const Neuron source = sources[edge], target = targets[edge];
      if (!model.populations[target.population].simulated())
        targets.refuse(edge, "is virtual, and takes no input");
      ++counts[{source.population, target.population}];
    }
  }
  std::map<PopulationPair, std::vector<ListedSynapse>> lists;
  for (const auto& [ends, count] : counts) lists[ends].reserve(count);
  return lists;
}

void add_projections(Reading& reading, const std::string& name, Elements& edges) {
  const std::vector<Rows> pieces = pieces_of(edges.size());
  reading.budget.require(edges.group().place(),
                         edges.size() * sizeof(ListedSynapse) + pieces[0].count * kBytesPerSelectedElement);
  EdgeEnds sources(reading, edges, "source_node_id"), targets(reading, edges, "target_node_id");
  EdgeValues values(reading, edges);
  auto lists = reserve_lists(reading.model, sources, targets, pieces);
  for (const Rows piece : pieces) {
    edges.select(piece);
    sources.load(piece);
    targets.load(piece);
    values.load();
    for (size_t edge = 0; edge < piece.count; ++edge) {
      const Neuron source = sources[edge], target = targets[edge];
      values.fill(edge, lists[{source.population, target.population}].emplace_back(
                            ListedSynapse{source.index, target.index}));
    }
  }
  for (auto& [ends, list] : lists) {
    reading.model.projections.push_back(
        {.source = ends.first,
         .target = ends.second,
         .rule = Rule::from_file,
         .listed = std::make_shared<const std::vector<ListedSynapse>>(std::move(list))});
  }
  values.finish(name);
  edges.note_unused(reading.notes);
}

}  // namespace

void read_edges(Reading& reading) {
  reading.each_population("edge", kEdges, [&](const std::string& name, Elements edges) {
    if (edges.size() > 0) add_projections(reading, name, edges);
  });
}

}  // namespace spikehelm::sonata
