// ParaView's vtkLiveInsituLink, as a viewer uses it. One thread makes, uses and destroys it.
#pragma once

#include <vtkSmartPointer.h>

#include <vector>

#include "catalyst/live/live_controller.h"
#include "engine/protocol/columns.h"

class vtkLiveInsituLink;

namespace spikehelm {

class LiveReceiver {
 public:
  struct Extract {
    std::string_view name;
    Columns columns;
  };

  // Starts the little of ParaView that a viewer needs, once. It sets the numeric locale and environment
  // variables, so call it where no other thread of ours is reading them.
  static void prepare_process();

  explicit LiveReceiver(LiveTransport transport);
  LiveReceiver(const LiveReceiver&) = delete;
  LiveReceiver& operator=(const LiveReceiver&) = delete;
  ~LiveReceiver();

  // Answers one call from the relay, and gives the extracts that came with it. After the transport has
  // thrown, the receiver can only be destroyed.
  std::vector<Extract> answer_call();

  // Sets the state that the next update will fetch, and asks the relay for that update.
  void offer_state(const std::string& xml);

 private:
  vtkSmartPointer<vtkSocketController> controller_;
  vtkSmartPointer<vtkLiveInsituLink> link_;
  std::vector<Extract> arrived_;
};

}  // namespace spikehelm
