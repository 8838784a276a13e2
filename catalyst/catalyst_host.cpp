#include "catalyst/catalyst_host.h"

#include <vtkInSituInitializationHelper.h>
#include <vtkInSituPipeline.h>
#include <vtkInitializationHelper.h>
#include <vtkNew.h>
#include <vtkProcessModule.h>
#include <vtkSMParaViewPipelineController.h>
#include <vtkSMProxyManager.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkTable.h>
#include <vtkTrivialProducer.h>

#include <array>
#include <cstdio>
#include <set>
#include <utility>

#include "catalyst/protocol.h"
#include "catalyst/tables.h"

namespace spikehelm {
namespace {

using Catalyst = vtkInSituInitializationHelper;

constexpr std::chrono::seconds kPeriodWithoutScripts{2};

// Built without Conduit, ExecutePipelines() logs a harmless error before it runs any pipeline. Errors are
// muted for that call, and this first pipeline turns them on again.
class Unmute : public vtkInSituPipeline {
 public:
  Unmute() { InitializeObjectBase(); }

  bool Execute(int /*step*/, double /*time*/) override {
    GlobalWarningDisplayOn();
    return true;
  }
};

bool start_catalyst(const std::vector<std::string>& scripts) {
  // Left to itself Catalyst calls MPI_Init, so ParaView is started first, without MPI.
  static std::array<const char*, 4> options = {"spikehelm-relay", "--no-mpi", "--disable-registry", nullptr};
  if (!vtkInitializationHelper::Initialize(3, const_cast<char**>(options.data()),
                                           vtkProcessModule::PROCESS_BATCH)) {
    return false;
  }
  Catalyst::Initialize(0);
  Catalyst::AddPipeline(vtk::TakeSmartPointer(new Unmute).Get());
  for (const std::string& script : scripts) Catalyst::AddPipeline(script);
  return true;
}

void set_channel(const std::string& name, vtkTable* table) {
  if (Catalyst::GetProducer(name) == nullptr) {
    auto* proxies = vtkSMProxyManager::GetProxyManager()->GetActiveSessionProxyManager();
    const auto producer = vtk::TakeSmartPointer(proxies->NewProxy("sources", "PVTrivialProducer"));
    vtkNew<vtkSMParaViewPipelineController>()->InitializeProxy(producer);
    producer->UpdateVTKObjects();
    Catalyst::SetProducer(name, vtkSMSourceProxy::SafeDownCast(producer));
  }
  vtkTrivialProducer::SafeDownCast(Catalyst::GetProducer(name)->GetClientSideObject())->SetOutput(table);
  Catalyst::MarkProducerModified(name);
}

}  // namespace

CatalystHost::CatalystHost(std::vector<std::string> scripts)
    : scripts_(std::move(scripts)), thread_([this] { run(); }) {}

CatalystHost::~CatalystHost() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_all();
  frame_or_stop_.notify_all();
  thread_.join();
}

void CatalystHost::publish_run(Columns run) {
  const std::lock_guard lock(mutex_);
  run_ = std::move(run);
}

void CatalystHost::publish_frame(Columns frame, uint64_t sequence, double time_ms) {
  const std::lock_guard lock(mutex_);
  step_ = Step{std::move(frame), sequence, time_ms};
  frame_or_stop_.notify_all();
}

std::optional<CatalystHost::Step> CatalystHost::wait_for_step(Columns& run) {
  std::unique_lock lock(mutex_);
  if (scripts_.empty() && stop_.wait_for(lock, kPeriodWithoutScripts, [&] { return stopping_; })) return {};
  frame_or_stop_.wait(lock, [&] { return step_ || stopping_; });
  run = std::exchange(run_, {});
  return std::exchange(step_, {});
}

void CatalystHost::run() {
  if (!start_catalyst(scripts_)) {
    std::fputs("spikehelm: ParaView did not start, so no Catalyst script will run\n", stderr);
    return;
  }
  Columns run;
  std::set<std::string> frame_channels;
  while (const std::optional<Step> step = wait_for_step(run)) {
    if (!run.empty()) {
      for (const auto& [name, table] : to_row_tables(kRunExtract, run)) set_channel(name, table);
    }
    auto tables = to_row_tables(kFrameExtract, step->frame);
    for (const auto& entry : tables) frame_channels.insert(entry.first);
    for (const std::string& name : frame_channels) {
      // A list with no rows in this frame must not show the rows of an earlier one.
      set_channel(name, tables.contains(name) ? tables[name] : vtkSmartPointer<vtkTable>::New());
    }
    Catalyst::UpdateAllProducers(step->time_ms);
    vtkObject::GlobalWarningDisplayOff();
    Catalyst::ExecutePipelines(static_cast<int>(step->sequence), step->time_ms);
  }
  Catalyst::Finalize();
  vtkInitializationHelper::Finalize();
}

}  // namespace spikehelm
