// The exchanges in words, and what kind of figure their traffic is.
#pragma once

#include <algorithm>
#include <array>
#include <string>

namespace spikehelm::ui {

struct ExchangeWords {
  const char *name, *meaning;
  bool measured;  // counted at each send; otherwise the library chooses the paths
  bool relayed;   // ranks pass on each other's spikes
};

inline constexpr std::array kExchangeWords = {
    ExchangeWords{"p2p", "each rank sends each other the spikes that it needs", true, false},
    ExchangeWords{"alltoall", "the needed spikes, by the MPI library's collective", false, false},
    ExchangeWords{"allgather", "every spike to every rank, by the MPI library's collective", false, false},
    ExchangeWords{"ring", "every spike to every rank, from neighbour to neighbour", true, true},
    ExchangeWords{"recursive-doubling", "every spike to every rank, by swaps that double", true, true},
    ExchangeWords{"bruck", "every spike to every rank, by shifts that double", true, true}};

// Null for an exchange of a later version.
inline const ExchangeWords* findExchange(const std::string& name) {
  const auto* found = std::ranges::find(kExchangeWords, name, &ExchangeWords::name);
  return found == kExchangeWords.end() ? nullptr : found;
}

inline bool isMeasured(const std::string& exchange) {
  const ExchangeWords* words = findExchange(exchange);
  return words != nullptr && words->measured;
}

inline const char* trafficKind(const std::string& exchange) {
  return isMeasured(exchange) ? "measured" : "logical";
}

}  // namespace spikehelm::ui
