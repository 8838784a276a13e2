#include "engine/network/spatial_synapses.h"

#include "engine/kernel/portable_math.h"
#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/network/random.h"
#include "engine/network/row_lengths.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

using Run = Neighbourhood::Run;

double exponential(RandomStream& random) { return -portable_log(1 - random.uniform()); }

// A weight or a delay: a constant, a function of distance, or a draw from the same values as in any
// projection.
class SynapseValues {
 public:
  static SynapseValues weights(const Projection& projection, bool wide) {
    SynapseValues values(projection, projection.weight, weight_function(projection), projection.weight_scale);
    if (const auto* drawn = std::get_if<Distribution>(&projection.weight)) {
      if (wide) values.quantiles_.emplace(*drawn);
      if (!wide) values.table_ = weight_quantiles(*drawn);
    }
    return values;
  }

  static SynapseValues delays(const Projection& projection) {
    SynapseValues values(projection, projection.delay_ms, delay_function(projection), 1);
    if (const auto* drawn = std::get_if<Distribution>(&projection.delay_ms))
      values.table_ = delay_quantiles(*drawn);
    return values;
  }

  double at(double distance, RandomStream& random) const {
    // Rounding must not carry a value past the range for which the sums and queues were made.
    if (function_ != nullptr) return factor_ * std::clamp((*function_)(distance), range_.low, range_.high);
    if (quantiles_) return factor_ * (*quantiles_)(uniform_from_word(random.word()));
    return factor_ * table_[table_.size() > 1 ? random.below(table_.size()) : 0];
  }

 private:
  SynapseValues(const Projection& projection, const SynapseValue& value, const DistanceFunction* function,
                double factor)
      : function_(function), factor_(factor) {
    if (function != nullptr) range_ = function->over(projection.spatial->distances);
    if (const auto* constant = std::get_if<double>(&value)) table_ = {*constant};
  }

  const DistanceFunction* function_;
  double factor_;
  Range range_;
  std::optional<Quantiles> quantiles_;
  std::vector<double> table_;
};

// The runs for some targets, with what drawing from them needs.
struct Cover {
  explicit Cover(Neighbourhood::Runs found) : runs(std::move(found)) {
    for (const Run& run : runs) {
      const double p = run.most;
      ends.push_back(total += run.count * p);
      rates.push_back(p >= kOften ? 0 : p < 1e-5 ? p * (1 + p / 2 + p * p / 3) : -portable_log(1 - p));
    }
  }

  // From this p on, trying every source costs less than skipping to the next.
  static constexpr double kOften = 0.4;

  Neighbourhood::Runs runs;
  std::vector<double> ends;   // the sum of the bounds up to the end of each run
  std::vector<double> rates;  // -log(1 - most)
  double total = 0;
};

class TileDrawer {
 public:
  TileDrawer(const Network& network, uint32_t projection, uint32_t tile)
      : network_(network),
        id_(projection),
        tile_(tile),
        projection_(network.model().projections[projection]),
        span_(network.tiles()[tile]),
        key_(network.draw_key(projection, Purpose::spatial_synapse)),
        skips_self_(skips_self(projection_)),
        weights_(SynapseValues::weights(projection_, network.projection(projection).wide)),
        delays_(SynapseValues::delays(projection_)) {
    if (projection_.spatial->uses_distance()) near_.emplace(network.space().neighbourhood(projection_));
    const double expected =
        network.mean_row_length(projection, tile) * network.model().populations[projection_.source].size;
    synapses_.reserve(static_cast<size_t>(1.05 * expected));
  }

  std::vector<ListedSynapse> draw(const std::stop_token& stop) && {
    if (projection_.rule == Rule::one_to_one) {
      join_partners();
    } else if (projection_.rule == Rule::fixed_outdegree || projection_.rule == Rule::fixed_total_number) {
      draw_by_source();
    } else {
      for (uint32_t i = 0; i < span_.size && !stop.stop_requested(); i += SheetLayout::kBatch)
        draw_batch(span_.first + i, std::min(SheetLayout::kBatch, span_.size - i));
    }
    return std::move(synapses_);
  }

 private:
  uint32_t neuron_of(uint32_t target) const { return network_.neuron_at(projection_.target, target); }
  bool is_barred(uint32_t source, uint32_t target) const { return skips_self_ && source == target; }

  void add(uint32_t source, uint32_t target, double distance, RandomStream& random) {
    const double weight = weights_.at(distance, random);
    synapses_.push_back({source, target, weight, delays_.at(distance, random)});
  }

  void join_partners() {
    for (uint32_t target = span_.first; target < span_.first + span_.size; ++target) {
      const uint32_t source = network_.place_of(projection_.source, neuron_of(target));
      RandomStream random({key_, neuron_of(target)});
      add(source, target, near_ ? near_->distance(source, target) : 0, random);
    }
  }

  // The rows have the lengths that they would have without space, and only their values depend on distance.
  void draw_by_source() {
    std::vector<uint32_t> lengths(near_->sources().size());
    draw_row_lengths(network_, id_, tile_, network_.tiles().of_population(projection_.source), lengths);
    std::vector<uint32_t> taken_by(span_.size, UINT32_MAX);
    for (uint32_t source = 0; source < lengths.size(); ++source) {
      RandomStream random({key_, source, network_.tile_in_draws(id_, network_.tiles().origin(tile_).whole)});
      for (uint32_t left = lengths[source]; left > 0;) {
        const uint32_t index = random.below(span_.size), target = span_.first + index;
        if (is_barred(source, target) || (!projection_.allow_multapses && taken_by[index] == source))
          continue;
        taken_by[index] = source;
        add(source, target, near_->distance(source, target), random);
        --left;
      }
    }
  }

  // Neighbouring targets share their runs, unless they lie so far apart that most of those would be of no
  // use.
  void draw_batch(uint32_t first, uint32_t count) {
    const auto cover_of = [&](uint32_t place, uint32_t places) {
      return near_->cover(near_->targets().box_of(place, places));
    };
    Cover cover(cover_of(first, count));
    const bool is_shared =
        cover.total <= 4 * Neighbourhood::total(cover_of(first, 1)) + 16 * near_->highest_probability();
    for (uint32_t target = first; target < first + count; ++target) {
      if (!is_shared) cover = Cover(cover_of(target, 1));
      RandomStream random({key_, neuron_of(target)});
      if (projection_.rule == Rule::fixed_indegree) {
        draw_indegree(cover, target, random);
      } else {
        draw_pairs(cover, target, random);
      }
    }
  }

  // Joins a source that was offered with the probability `most`, so that in all it has its own p.
  bool offer(uint32_t source, uint32_t target, double most, RandomStream& random) {
    const double distance = near_->distance(source, target), p = near_->probability(distance);
    if (p == 0 || is_barred(source, target) || (p < most && random.uniform() * most >= p)) return false;
    add(source, target, distance, random);
    return true;
  }

  // The gaps between offered sources are drawn, so the sources in them cost nothing.
  void draw_pairs(const Cover& cover, uint32_t target, RandomStream& random) {
    double gap = exponential(random);
    for (size_t r = 0; r < cover.runs.size(); ++r) {
      const Run& run = cover.runs[r];
      if (run.most >= Cover::kOften) {
        for (uint32_t i = 0; i < run.count; ++i) offer(run.first + i, target, 1, random);
        continue;
      }
      const double rate = cover.rates[r];
      uint32_t passed = 0;
      for (; gap < rate * (run.count - passed); ++passed, gap = exponential(random)) {
        passed = std::min(passed + static_cast<uint32_t>(gap / rate), run.count - 1);
        offer(run.first + passed, target, run.most, random);
      }
      gap -= rate * (run.count - passed);
    }
  }

  // Sources are offered in proportion to their bounds. If few are taken, the rest come from a list of all in
  // reach.
  void draw_indegree(const Cover& cover, uint32_t target, RandomStream& random) {
    constexpr double kFaint = 1000 * kLeastSourceWeight;
    const size_t begin = synapses_.size(), end = begin + projection_.count;
    if (!projection_.allow_multapses) taken_.resize(near_->sources().size());
    const bool is_faint = cover.total < kFaint * near_->highest_probability();
    for (uint64_t tries = 0; !is_faint && synapses_.size() < end && tries < 64 + 32 * projection_.count;
         ++tries) {
      const auto found =
          std::upper_bound(cover.ends.begin(), cover.ends.end() - 1, random.uniform() * cover.total);
      const Run& run = cover.runs[found - cover.ends.begin()];
      const uint32_t source = run.first + random.below(run.count);
      if (projection_.allow_multapses) {
        offer(source, target, run.most, random);
      } else if (!taken_[source]) {
        taken_[source] = offer(source, target, run.most, random);
      }
    }
    if (synapses_.size() < end) draw_from_list(target, end - synapses_.size(), random);
    for (size_t i = begin; i < end && !taken_.empty(); ++i) taken_[synapses_[i].source] = false;
  }

  void draw_from_list(uint32_t target, uint64_t missing, RandomStream& random) {
    std::vector<std::pair<double, uint32_t>> sources = list_sources(target, missing);
    const auto join = [&](uint32_t source) { add(source, target, near_->distance(source, target), random); };
    if (!projection_.allow_multapses) {
      // The order of these times is that of drawing one source after another (Efraimidis and Spirakis 2006).
      for (auto& source : sources) source.first = exponential(random) / source.first;
      std::ranges::partial_sort(sources, sources.begin() + static_cast<ptrdiff_t>(missing));
      for (uint64_t i = 0; i < missing; ++i) join(sources[i].second);
      return;
    }
    double total = 0;
    for (auto& source : sources) source.first = total += source.first;
    for (uint64_t i = 0; i < missing; ++i)
      join(std::upper_bound(sources.begin(), sources.end() - 1, std::pair(random.uniform() * total, 0U))
               ->second);
  }

  // Each source that the target can still draw, after its p.
  std::vector<std::pair<double, uint32_t>> list_sources(uint32_t target, uint64_t missing) const {
    const bool is_cut_off = projection_.spatial->is_local && !projection_.spatial->mask;
    const double least = is_cut_off ? kLeastSourceWeight * near_->highest_probability() : 0;
    std::vector<std::pair<double, uint32_t>> sources;
    uint64_t usable = 0;
    for (const Run& run : near_->cover_tightly(near_->targets().box_of(target, 1))) {
      for (uint32_t source = run.first; source < run.first + run.count; ++source) {
        const double p = near_->probability(near_->distance(source, target));
        if (p == 0 || is_barred(source, target) || (!taken_.empty() && taken_[source])) continue;
        sources.emplace_back(p, source);
        usable += p >= least ? 1 : 0;
      }
    }
    if (usable >= (projection_.allow_multapses ? 1 : missing)) return sources;
    const Model& model = network_.model();
    refuse("projection {} from {} to {}: indegree is {}, but neuron {} has {} {}; {}", id_ + 1,
           in_quotes(model.populations[projection_.source].name),
           in_quotes(model.populations[projection_.target].name), projection_.count, neuron_of(target),
           projection_.allow_multapses ? "no source"
                                       : fmt::format("only {} sources", projection_.count - missing + usable),
           is_cut_off ? "where p is at least a millionth of its highest" : "within reach",
           is_cut_off ? "widen p, or give a mask to draw from its tail" : "widen the mask or p");
  }

  const Network& network_;
  uint32_t id_, tile_;
  const Projection& projection_;
  Tile span_;
  uint64_t key_;
  bool skips_self_;
  SynapseValues weights_, delays_;
  std::optional<Neighbourhood> near_;
  std::vector<bool> taken_;  // by source, for the present target; empty with multapses
  std::vector<ListedSynapse> synapses_;
};

}  // namespace

std::vector<ListedSynapse> draw_spatial_synapses(const Network& network, uint32_t projection, uint32_t tile,
                                                 const std::stop_token& stop) {
  if (network.projection(projection).synapses == 0) return {};
  return TileDrawer(network, projection, tile).draw(stop);
}

}  // namespace spikehelm
