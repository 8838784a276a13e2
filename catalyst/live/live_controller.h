// A VTK socket controller whose messages go through two functions of ours.
//
// VTK's own socket code blocks with no time limit, allocates whatever a header claims, and parses on after a
// failed read.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkSocketController.h>

#include <functional>
#include <string>
#include <string_view>

namespace spikehelm {

struct LiveTransport {
  std::function<void(int tag, std::string_view body)> send;
  std::function<std::string(int tag, size_t max_bytes)> receive;  // throws to leave ParaView's code at once
};

vtkSmartPointer<vtkSocketController> make_live_controller(LiveTransport transport);

}  // namespace spikehelm
