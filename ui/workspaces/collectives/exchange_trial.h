// For a lesson, the running simulation exchanges its spikes in one way for a moment.
#pragma once

#include "engine/protocol/command.h"

namespace spikehelm::ui {

class History;

constexpr double kExchangeTrialMs = 20;

struct ExchangeTrial {
  double messages_per_exchange = 0, bytes_per_spike = 0;
};

// Of a trial that has ended. Throws std::runtime_error if the frames cannot tell.
ExchangeTrial measureExchange(const History& history, ExchangeKind kind, double start_ms);

}  // namespace spikehelm::ui
