// Models rounds of messages on a machine: what each link carries, and how long that takes.
#pragma once

#include "engine/teaching/machine/machine.h"

namespace spikehelm {

enum class Switching { store_and_forward, cut_through };

template <>
struct Names<Switching> {
  static constexpr std::string_view what = "switching";
  static constexpr std::array all = {"store-and-forward", "cut-through"};
};

inline constexpr std::array kSwitchings = {Switching::store_and_forward, Switching::cut_through};

// The defaults are round numbers, not those of any product.
struct LinkCosts {
  double latency_s = 1e-6;    // for a node to start or take a message
  double hop_s = 1e-7;        // for each link on its way
  double bytes_per_s = 1e10;  // of each link in each direction, and of a node

  bool operator==(const LinkCosts&) const = default;
};

// What the command line and the window accept.
constexpr LinkCosts kLeastLinkCosts{0, 0, 1e6}, kMostLinkCosts{1, 1, 1e15};

// A round lasts as long as the slowest of these: one message alone, a node that handles its messages in
// turn, or a link that carries its bytes in turn.
enum class Bottleneck { path, node, link };

template <>
struct Names<Bottleneck> {
  static constexpr std::string_view what = "bottleneck";
  static constexpr std::array all = {"path", "node", "link"};
};

struct Timing {
  std::array<double, 3> by_bottleneck{};  // seconds of the rounds that each limits

  double seconds() const { return by_bottleneck[0] + by_bottleneck[1] + by_bottleneck[2]; }
  Bottleneck bottleneck() const {
    return static_cast<Bottleneck>(std::ranges::max_element(by_bottleneck) - by_bottleneck.begin());
  }
};

struct FlowTotals {
  uint32_t rounds = 0;
  double messages = 0, bytes = 0, hops = 0;  // of all messages
  double busiest_bytes = 0;                  // on one channel, over all rounds
  std::array<Timing, 2> timings;

  const Timing& timing(Switching switching) const { return timings.at(static_cast<size_t>(switching)); }
  double mean_hops() const { return messages > 0 ? hops / messages : 0; }
};

struct LinkLoad {
  Link link;
  double forward_bytes = 0, backward_bytes = 0;

  double bytes() const { return std::max(forward_bytes, backward_bytes); }
};

class Flow {
 public:
  // The loads of the largest full network take 128 MiB. Without them there is no busiest_bytes either.
  enum class Keep { times, loads };

  Flow(const Machine& machine, LinkCosts costs, Keep keep = Keep::loads, std::stop_token stop = {});

  // `count` messages of `bytes` each; a mean need not be whole. Within a node they are free, and not counted.
  void send(uint32_t from, uint32_t to, double bytes, double count = 1);

  // The round happens `repeats` times. Returns the bytes on its busiest channel.
  double end_round(uint32_t repeats = 1);

  const Machine& machine() const { return machine_; }
  const FlowTotals& totals() const { return totals_; }

  // The busiest first. If there are more than `most`, those of equal load are sampled evenly.
  std::vector<LinkLoad> busiest_links(size_t most) const;

 private:
  // A leg of several channels adds its bytes at its first channel and takes them off after its last, so a
  // running sum gives each channel's load. The count of legs tells an idle channel from a rounding error.
  struct Change {
    double bytes = 0;
    int64_t legs = 0;
  };
  struct RoundSums {
    double messages = 0, bytes = 0, hops = 0, node_s = 0;
    std::array<double, 2> path_s{};  // by Switching
    bool has_long_legs = false, is_dense = false;
  };

  void load(Leg leg, double bytes);
  double settle_loads(uint32_t repeats);

  const Machine& machine_;
  LinkCosts costs_;
  double s_per_byte_;
  std::stop_token stop_;
  FlowTotals totals_;
  std::vector<double> total_bytes_, round_bytes_;  // by channel
  std::vector<uint32_t> used_;                     // channels of this round, unless it is dense
  std::vector<Change> changes_;
  std::vector<double> sending_s_, receiving_s_;  // by node
  RoundSums round_;
};

}  // namespace spikehelm
