// The simulation's side of Catalyst Live, as bytes that can be made once and queued for any peer.
#pragma once

#include <string>

#include "engine/protocol/columns.h"

namespace spikehelm::live {

// What vtkLiveInsituLink::InsituConnect waits for.
const std::string& opening();

// Asks for the viewer's changed state. The viewer always replies.
const std::string& update();

// A delivery is its head, any number of extracts and its tail. It gets no reply.
const std::string& delivery_head();
std::string extract(const char* name, const Columns& columns);
const std::string& delivery_tail();

}  // namespace spikehelm::live
