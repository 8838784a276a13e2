#include "catalyst/link/live_receiver.h"

#include <vtkLiveInsituLink.h>
#include <vtkProcessModule.h>
#include <vtkTable.h>
#include <vtkTrivialProducer.h>

#include <array>
#include <csignal>
#include <mutex>
#include <thread>

#include "catalyst/live/tables.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"

namespace spikehelm {
namespace {

// A plain producer would keep only the last of the frames in a delivery.
class ExtractSink : public vtkTrivialProducer {
 public:
  ExtractSink(std::string_view name, std::vector<LiveReceiver::Extract>& arrived)
      : name_(name), arrived_(arrived) {
    InitializeObjectBase();
  }

  void SetOutput(vtkDataObject* output) override {
    vtkTable* table = vtkTable::SafeDownCast(output);
    if (table == nullptr) fail("the relay sent a damaged {} table", name_);
    arrived_.push_back({name_, from_table(*table)});
  }

 private:
  std::string_view name_;
  std::vector<LiveReceiver::Extract>& arrived_;
};

// ParaView's logger takes over these signals, which are the program's business.
void start_process_module() {
  constexpr std::array kSignals = {SIGINT, SIGTERM, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
  std::array<struct sigaction, kSignals.size()> actions{};
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &actions[i]);
  static std::array<const char*, 3> options = {"spikehelm", "--no-mpi", nullptr};
  int count = 2;
  char** arguments = const_cast<char**>(options.data());
  vtkProcessModule::Initialize(vtkProcessModule::PROCESS_CLIENT, count, arguments);
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &actions[i], nullptr);
}

}  // namespace

void LiveReceiver::prepare_process() {
  static std::once_flag once;
  // ParaView renames the thread that starts it, and the main thread's name is the one that ps shows.
  std::call_once(once, [] { std::thread(start_process_module).join(); });
}

LiveReceiver::LiveReceiver(LiveTransport transport)
    : controller_(make_live_controller(std::move(transport))),
      link_(vtkSmartPointer<vtkLiveInsituLink>::New()) {
  link_->SetProcessType(vtkLiveInsituLink::LIVE);
  link_->InsituConnect(controller_);
  for (const char* name : {kRunExtract, kFrameExtract, kClosingExtract}) {
    link_->RegisterExtract(vtk::TakeSmartPointer(new ExtractSink(name, arrived_)), "sources", name, 0);
  }
}

LiveReceiver::~LiveReceiver() = default;

std::vector<LiveReceiver::Extract> LiveReceiver::answer_call() {
  if (controller_->ProcessRMIs(/*reportErrors=*/0, /*dont_loop=*/1) !=
      vtkMultiProcessController::RMI_NO_ERROR) {
    fail("the relay sent a damaged call");
  }
  return std::exchange(arrived_, {});
}

void LiveReceiver::offer_state(const std::string& xml) {
  link_->UpdateInsituXMLState(xml.c_str());
  link_->LiveChanged();
}

}  // namespace spikehelm
