#include "catalyst/relay/live_encoder.h"

#include <vtkClientServerStream.h>
#include <vtkMultiProcessStream.h>
#include <vtkTable.h>

#include "catalyst/live/live_controller.h"
#include "catalyst/live/tables.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"

namespace spikehelm::live {
namespace {

constexpr int kViewer = 1;  // the other end of a socket controller

// The bytes that VTK would put on a socket.
std::string record(const std::function<void(vtkSocketController&)>& speak) {
  std::string bytes;
  speak(*make_live_controller(
      {.send = [&](int tag, std::string_view body) { bytes += encode_tagged(tag, body); }}));
  return bytes;
}

// The call's time and step stay 0, since each frame of a delivery carries its own.
void call(vtkSocketController& controller, int function) {
  vtkMultiProcessStream arguments;
  arguments << 0.0 << vtkIdType{0};
  std::vector<unsigned char> raw = arguments.GetRawData();
  controller.TriggerRMI(kViewer, raw.data(), static_cast<int>(raw.size()), function);
}

void send_number(vtkSocketController& controller, auto number, int tag) {
  controller.Send(&number, 1, kViewer, tag);
}

void send_key(vtkSocketController& controller, const std::string& key) {
  vtkMultiProcessStream stream;
  stream << key;
  controller.Send(stream, kViewer, tag::kExtractKey);
}

}  // namespace

const std::string& opening() {
  static const std::string kBytes = record([](vtkSocketController& controller) {
    const std::string state = to_steering_state({});
    send_number(controller, static_cast<unsigned>(state.size()), tag::kFirstStateSize);
    controller.Send(state.data(), static_cast<vtkIdType>(state.size()), kViewer, tag::kFirstState);
    send_number(controller, 1, tag::kRelayRanks);
  });
  return kBytes;
}

const std::string& update() {
  static const std::string kBytes = record([](vtkSocketController& controller) {
    call(controller, remote_call::kUpdate);
    send_number(controller, 0, tag::kIdCount);  // no state is ever loaded, so no proxy gets an id
  });
  return kBytes;
}

const std::string& delivery_head() {
  static const std::string kBytes =
      record([](vtkSocketController& controller) { call(controller, remote_call::kDeliver); });
  return kBytes;
}

std::string extract(const char* name, const Columns& columns) {
  return record([&](vtkSocketController& controller) {
    send_key(controller, fmt::format("sources:{}:0", name));
    if (controller.Send(to_table(columns).Get(), kViewer, tag::kExtract) == 0) {
      fail("VTK cannot marshal the {} table", name);
    }
  });
}

const std::string& delivery_tail() {
  static const std::string kBytes = record([](vtkSocketController& controller) {
    send_key(controller, "null");
    vtkClientServerStream no_information;
    no_information << vtkClientServerStream::Reply << vtkClientServerStream::End;
    const unsigned char* data = nullptr;
    size_t size = 0;
    no_information.GetData(&data, &size);
    send_number(controller, static_cast<vtkIdType>(size), tag::kInformationSize);
    controller.Send(data, static_cast<vtkIdType>(size), kViewer, tag::kInformation);
  });
  return kBytes;
}

}  // namespace spikehelm::live
