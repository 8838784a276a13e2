// Where the engine sums traffic over blocks of ranks, each block counts here as one large rank.
#include "ui/workspaces/communication/area_traffic.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "ui/store/exchange_wording.h"

namespace spikehelm::ui {
namespace {

// The part of a population that lies on one rank.
struct PopulationShare {
  uint32_t population = 0;
  double share = 0;
  double spikes = 0;  // only their proportions matter
};

std::vector<std::vector<PopulationShare>> sharesByRank(const RunInfo& run, const RankTraffic& traffic,
                                                       const std::vector<double>& rates) {
  std::vector<std::vector<PopulationShare>> by_rank(run.ranks);
  for (size_t i = 0; i < traffic.owners.size(); ++i) {
    const TileInfo& tile = run.tiles[i];
    const uint64_t neurons = run.populations[tile.population].neurons;
    if (neurons == 0) continue;
    std::vector<PopulationShare>& held = by_rank[traffic.owners[i] / traffic.ranks_per_block];
    if (held.empty() || held.back().population != tile.population) held.push_back({tile.population});
    held.back().share += 1.0 * tile.neurons / neurons;
    held.back().spikes += tile.neurons * (rates.empty() ? 1 : rates[tile.population]);
  }
  return by_rank;
}

// Finds the groups of ranks that messages connect. Returns each rank's group, named by one of its members.
std::vector<uint32_t> groupLeaders(uint32_t ranks, const std::vector<Flow>& flows) {
  std::vector<uint32_t> parents(ranks);
  std::iota(parents.begin(), parents.end(), 0);
  const auto leader = [&](uint32_t rank) {
    while (parents[rank] != rank) rank = parents[rank] = parents[parents[rank]];
    return rank;
  };
  for (const Flow& flow : flows) {
    const uint32_t first = leader(flow.from);
    parents[leader(flow.to)] = first;
  }
  for (uint32_t rank = 0; rank < ranks; ++rank) parents[rank] = leader(rank);
  return parents;
}

// Shares the traffic out among pairs of areas, one receiving rank at a time.
class Splitter {
 public:
  Splitter(const RunInfo& run, std::vector<std::vector<PopulationShare>> shares)
      : run_(run),
        by_area_(groupingFor(run) == Grouping::areas),
        none_(by_area_ ? run.areas.size() : run.populations.size()),
        shares_(std::move(shares)),
        incoming_(run.populations.size()),
        sources_(run.populations.size()) {
    for (const PathwayInfo& projection : run.projections) {
      if (projection.synapses > 0) incoming_[projection.target].push_back(&projection);
    }
  }

  void beginReceiver(uint32_t rank) {
    std::ranges::fill(sources_, Source{});
    forInputsOf(rank, [&](const PathwayInfo& input, double synapses) {
      sources_[input.source].synapses += synapses;
    });
    for (size_t p = 0; p < sources_.size(); ++p) {
      // A spike is sent once, however many synapses it has on the receiver. The synapses are spread over the
      // source neurons at random, so a neuron has none with the Poisson probability of 0.
      sources_[p].reach =
          -std::expm1(-sources_[p].synapses / std::max<uint64_t>(run_.populations[p].neurons, 1));
    }
  }

  // `volume` came to the receiver with the spikes of these ranks.
  void take(std::span<const uint32_t> origins, const Volume& volume) {
    const auto forShares = [&](auto use) {
      for (const uint32_t origin : origins) {
        for (const PopulationShare& held : shares_[origin]) use(held, sources_[held.population]);
      }
    };
    double expected = 0;
    forShares(
        [&](const PopulationShare& held, const Source& source) { expected += held.spikes * source.reach; });
    const double fit = expected > 0 ? volume.needed_spikes / expected : 0;
    const auto spare = [&](const PopulationShare& held, const Source& source) {
      return held.spikes * (1 - source.reach);
    };
    double all = 0, unreached = 0;
    forShares([&](const PopulationShare& held, Source& source) {
      source.needed += fit * held.spikes * source.reach;
      all += held.spikes;
      unreached += spare(held, source);
    });
    const double unneeded = std::max(0.0, volume.spikes - volume.needed_spikes);
    if (unneeded > 0 && all > 0) {
      forShares([&](const PopulationShare& held, Source& source) {
        source.unneeded += unneeded * (unreached > 0 ? spare(held, source) / unreached : held.spikes / all);
      });
    }
    // Rates are known for whole bins only, so a few spikes may come from neurons that seem silent.
    if (!(expected > 0)) addSpikes(none_, none_, volume.needed_spikes, true);
    if (!(all > 0)) addSpikes(none_, none_, unneeded, false);
    padding_ += volume.paddingBytes();
  }

  void endReceiver(uint32_t rank) {
    forInputsOf(rank, [&](const PathwayInfo& input, double synapses) {
      const Source& source = sources_[input.source];
      addSpikes(groupOf(input.source), groupOf(input.target), source.needed * synapses / source.synapses,
                true);
    });
    for (uint32_t p = 0; p < sources_.size(); ++p) addSpikes(groupOf(p), none_, sources_[p].unneeded, false);
  }

  std::vector<Flow> finish() {
    if (padding_ > 0) cell(none_, none_).bytes += padding_;
    std::vector<Flow> flows;
    flows.reserve(cells_.size());
    for (const auto& entry : cells_) flows.push_back(entry.second);
    std::ranges::sort(flows, {}, [](const Flow& flow) { return std::pair(flow.from, flow.to); });
    return flows;
  }

 private:
  // One population, as the present receiver sees it.
  struct Source {
    double synapses = 0;
    double reach = 0;  // the share of its neurons that have a synapse there
    double needed = 0, unneeded = 0;
  };

  template <class Use>
  void forInputsOf(uint32_t rank, Use use) const {
    for (const PopulationShare& held : shares_[rank]) {
      for (const PathwayInfo* input : incoming_[held.population]) use(*input, held.share * input->synapses);
    }
  }

  uint32_t groupOf(uint32_t population) const {
    return by_area_ ? run_.populations[population].area : population;
  }

  Volume& cell(uint32_t from, uint32_t to) {
    return cells_.try_emplace(uint64_t{from} << 32 | to, Flow{from, to}).first->second.volume;
  }

  void addSpikes(uint32_t from, uint32_t to, double spikes, bool needed) {
    if (spikes > 0) cell(from, to) += {0, Traffic::kSpikeBytes * spikes, spikes, needed ? spikes : 0};
  }

  const RunInfo& run_;
  bool by_area_;
  uint32_t none_;
  std::vector<std::vector<PopulationShare>> shares_;
  std::vector<std::vector<const PathwayInfo*>> incoming_;  // by target population
  std::vector<Source> sources_;
  std::unordered_map<uint64_t, Flow> cells_;
  double padding_ = 0;
};

}  // namespace

std::vector<Flow> areaTraffic(const RunInfo& run, const RankTraffic& traffic,
                              const std::vector<double>& rates) {
  std::vector<std::vector<const Flow*>> arriving(run.ranks);
  for (const Flow& flow : traffic.flows) arriving[flow.to].push_back(&flow);
  const ExchangeWords* exchange = findExchange(traffic.exchange);
  const bool direct = exchange != nullptr && !exchange->relayed;
  const std::vector<uint32_t> leaders =
      direct ? std::vector<uint32_t>() : groupLeaders(run.ranks, traffic.flows);

  Splitter splitter(run, sharesByRank(run, traffic, rates));
  for (uint32_t receiver = 0; receiver < run.ranks; ++receiver) {
    if (arriving[receiver].empty()) continue;
    splitter.beginReceiver(receiver);
    if (direct) {
      for (const Flow* flow : arriving[receiver]) splitter.take({&flow->from, 1}, flow->volume);
    } else {
      // A relayed message carries other ranks' spikes too. Together, the messages into a rank bring the
      // spikes of each other rank in its group once.
      std::vector<uint32_t> origins;
      for (uint32_t rank = 0; rank < run.ranks; ++rank) {
        // The ranks of a block also send to each other.
        if ((rank != receiver || traffic.ranks_per_block > 1) && leaders[rank] == leaders[receiver])
          origins.push_back(rank);
      }
      Volume sum;
      for (const Flow* flow : arriving[receiver]) sum += flow->volume;
      splitter.take(origins, sum);
    }
    splitter.endReceiver(receiver);
  }
  return splitter.finish();
}

}  // namespace spikehelm::ui
