#include "engine/backends/cuda/build/routes.h"

#include "engine/backends/cuda/build/lengths.h"
#include "engine/backends/cuda/build/row_plan.h"

namespace spikehelm::cuda {
namespace {

constexpr uint32_t kWordBits = 32;

// The words of Routes::needed that belong to one tile, and the row lengths that decide them.
struct NeededWords {
  uint64_t first_word = 0, words = 0;
  std::vector<LengthJob> jobs;
  std::vector<bool> near;  // the bits that are set whatever the lengths; empty if none is
};

}  // namespace

Routes::Routes(const BuildContext& context, const Share& share)
    : placement(share.placement),
      ranks(Routing::between_ranks(context.network, share.placement, share.rank, share.ranks)) {
  if (ranks.receivers().empty()) return;
  std::vector<uint32_t> firsts = {0};
  std::vector<RouteView> views;
  std::vector<NeededWords> markings;
  uint64_t words = 0;
  for (const uint32_t tile : share.tiles) {
    NeededWords& marking = markings.emplace_back(NeededWords{words});
    for (const Reach& reach : find_reaches(context.network, placement, tile)) {
      RouteView& view = views.emplace_back(RouteView{ranks.place_of(reach.rank)});
      if (reach.takes_all()) continue;
      view.first_word = countable(words + marking.words, "words of routing tables");
      for (const auto& [projection, target] : reach.blocks)
        marking.jobs.push_back({projection, target, {tile, tile + 1}, marking.words * kWordBits});
      if (!reach.near.empty()) {
        marking.near.resize(marking.words * kWordBits);
        marking.near.insert(marking.near.end(), reach.near.begin(), reach.near.end());
      }
      marking.words += divide_up(context.network.tiles()[tile].size, kWordBits);
    }
    words += marking.words;
    firsts.push_back(countable(views.size(), "routes"));
  }

  const Queue& queue = context.queue;
  first_route = queue.upload(firsts);
  routes = queue.upload(views);
  needed = {queue.device(), words};
  for (const NeededWords& marking : markings) {
    if (marking.words == 0) continue;
    std::vector<uint32_t> near(marking.near.begin(), marking.near.end());
    if (!near.empty()) near.resize(marking.words * kWordBits);
    const Array<uint32_t> lengths =
        near.empty() ? queue.zeroed<uint32_t>(marking.words * kWordBits) : queue.upload(near);
    add_row_lengths(context, marking.jobs, lengths.span());
    queue.launch(MarkNeeded{lengths.span(), needed.span().part(marking.first_word, marking.words)},
                 marking.words);
    queue->wait();
  }
}

}  // namespace spikehelm::cuda
