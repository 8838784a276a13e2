#include "catalyst/live/live_controller.h"

#include <vtkAbstractArray.h>
#include <vtkSocketCommunicator.h>

namespace spikehelm {
namespace {

size_t size_of(int type) { return static_cast<size_t>(vtkAbstractArray::GetDataTypeSize(type)); }

class Communicator : public vtkSocketCommunicator {
 public:
  explicit Communicator(LiveTransport transport) : transport_(std::move(transport)) {
    InitializeObjectBase();
  }

  int SendVoidArray(const void* data, vtkIdType length, int type, int /*remote*/, int tag) override {
    transport_.send(tag, {static_cast<const char*>(data), static_cast<size_t>(length) * size_of(type)});
    return 1;
  }

  int ReceiveVoidArray(void* data, vtkIdType length, int type, int /*remote*/, int tag) override {
    const size_t room = static_cast<size_t>(length) * size_of(type);
    const size_t received = transport_.receive(tag, room).copy(static_cast<char*>(data), room);
    Count = static_cast<vtkIdType>(received / size_of(type));
    return 1;
  }

 private:
  LiveTransport transport_;
};

}  // namespace

vtkSmartPointer<vtkSocketController> make_live_controller(LiveTransport transport) {
  auto controller = vtkSmartPointer<vtkSocketController>::New();
  controller->SetCommunicator(vtk::TakeSmartPointer(new Communicator(std::move(transport))));
  return controller;
}

}  // namespace spikehelm
