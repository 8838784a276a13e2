#include "catalyst/relay/pipeline_process.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vtkExtractsDeliveryHelper.h>
#include <vtkInSituPipeline.h>
#include <vtkInSituPipelinePython.h>
#include <vtkInformation.h>
#include <vtkInitializationHelper.h>
#include <vtkLiveInsituLink.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkProcessModule.h>
#include <vtkSMParaViewPipelineController.h>
#include <vtkSMProxyManager.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkTable.h>
#include <vtkTrivialProducer.h>

#include <array>
#include <csignal>

#include "catalyst/live/tables.h"
#include "catalyst/relay/area_geometry.h"
#include "catalyst/relay/paraview_versions.h"
#include "catalyst/wire/channel.h"
#include "catalyst/wire/protocol.h"
#include "engine/base/child_process.h"
#include "engine/base/error.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;
using paraview::Catalyst;

constexpr int kRelaySocket = ChildProcess::kFirstPassed;
constexpr size_t kMaxMessageBytes = size_t{1} << 30;
constexpr auto kConnectPeriod = 1s;
constexpr int kIdleMs = 200;
constexpr int kNiceness = 5;  // once the script is loaded, the ranks come first

vtkSMSessionProxyManager* proxies() {
  return vtkSMProxyManager::GetProxyManager()->GetActiveSessionProxyManager();
}

// The one pipeline of this process. It never tells Catalyst of a failure, which it reports itself.
class Pipeline : public vtkInSituPipeline {
 public:
  bool Execute(int step, double time) final {
    paraview::unmute();
    if (!std::exchange(started_, true)) {
      start();
    } else {
      take(step, time);
    }
    return true;
  }

  virtual bool repeats_frames() const { return false; }
  bool failed() const { return failed_; }

 protected:
  virtual void start() = 0;  // the channels exist, but the run has made no step
  virtual void take(int step, double time) = 0;

  bool failed_ = false;

 private:
  bool started_ = false;
};

class ScriptPipeline : public Pipeline {
 public:
  explicit ScriptPipeline(std::string path) : path_(std::move(path)) {
    InitializeObjectBase();
    python_->SetFileName(path_.c_str());
  }

  bool Finalize() override {
    if (loaded_ && !python_->Finalize()) give_up("failed to finalise");
    return true;
  }

 private:
  void start() override {
    loaded_ = python_->Initialize();
    if (!loaded_) give_up("cannot be loaded");
  }

  void take(int step, double time) override {
    if (!python_->Execute(step, time))
      give_up(fmt::format("failed at {:g} ms, and gets no more frames", time));
  }

  void give_up(std::string_view what) {
    failed_ = true;
    print_error(fmt::format("{}: the Catalyst script {}; Python's reason is above. The run is not affected",
                            path_, what));
  }

  std::string path_;
  vtkNew<vtkInSituPipelinePython> python_;
  bool loaded_ = false;
};

// ParaView's own end of Live, which makes the connection, and blocks for as long as the other end likes.
class LivePipeline : public Pipeline {
 public:
  explicit LivePipeline(std::string address) : address_(std::move(address)) {
    InitializeObjectBase();
    const size_t colon = address_.rfind(':');
    host_ = address_.substr(0, colon);
    port_ = std::stoi(address_.substr(colon + 1));
  }

  // ParaView's requests are served only with a frame, and a paused engine makes none.
  bool repeats_frames() const override { return true; }

 private:
  // The stock class does not tell that it has lost its connection.
  class Link : public vtkLiveInsituLink {
   public:
    Link() { InitializeObjectBase(); }
    bool connected() const { return ExtractsDeliveryHelper != nullptr; }
  };

  void start() override {}

  void take(int step, double time) override {
    if (!link_ && !connect()) return;
    do {
      link_->InsituUpdate(time, step);
      if (link_->connected()) link_->InsituPostProcess(time, step);
    } while (link_->connected() && link_->GetSimulationPaused() != 0 && link_->WaitForLiveChange() == 0);
    if (link_->connected()) return;
    link_ = nullptr;
    fmt::print(stderr, "note: ParaView at {} has left\n", address_);
  }

  // A new link each time, since one remembers what it has told its ParaView.
  bool connect() {
    if (LinkClock::now() < next_attempt_) return false;
    const auto link = vtk::TakeSmartPointer(new Link);
    link->SetHostname(host_.c_str());
    link->SetInsituPort(port_);
    if (link->Initialize(proxies())) {
      link_ = link;
      fmt::print(stderr, "note: connected to ParaView at {}\n", address_);
    } else if (next_attempt_ == LinkClock::time_point()) {
      fmt::print(stderr, "note: waiting for ParaView {} at {}; choose Catalyst > Connect there\n",
                 PARAVIEW_VERSION, address_);
    }
    next_attempt_ = LinkClock::now() + kConnectPeriod;
    return link_ != nullptr;
  }

  std::string address_, host_;
  int port_ = 0;
  vtkSmartPointer<Link> link_;
  LinkClock::time_point next_attempt_;
};

// The data is stamped directly, since the producer would keep a list of all the times that it was given.
void set_channel(const std::string& name, vtkDataObject* data, double time_ms) {
  data->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), time_ms);
  if (Catalyst::GetProducer(name) == nullptr) {
    const auto producer = vtk::TakeSmartPointer(proxies()->NewProxy("sources", "PVTrivialProducer"));
    vtkNew<vtkSMParaViewPipelineController>()->InitializeProxy(producer);
    producer->UpdateVTKObjects();
    Catalyst::SetProducer(name, vtkSMSourceProxy::SafeDownCast(producer));
  }
  vtkTrivialProducer::SafeDownCast(Catalyst::GetProducer(name)->GetClientSideObject())->SetOutput(data);
  Catalyst::MarkProducerModified(name);
}

// Every list gets its channel and its columns, even while it has no rows.
template <class T>
void set_tables(const std::string& name, const T& value, double time_ms) {
  T sample;
  T::fields(sample, [](const char*, auto& member) {
    if constexpr (requires { member.emplace_back(); }) member.emplace_back();
  });
  Columns columns = to_columns(value);
  for (auto& [path, column] : to_columns(sample)) {
    std::visit([](auto& cells) { cells.clear(); }, column);
    columns.try_emplace(path, column);
  }
  for (const auto& [channel, table] : to_row_tables(name, columns)) set_channel(channel, table, time_ms);
}

void publish(const RunInfo& run, const Frame& frame, int step) {
  set_tables(kFrameExtract, frame, frame.end_ms);
  set_channel("areas", area_geometry(run, frame), frame.end_ms);
  Catalyst::UpdateAllProducers(frame.end_ms);
  paraview::execute_muted(step, frame.end_ms);
}

// A scheduler may signal every process of the job. This one is to end after the engine, in order.
void block_job_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGTTOU}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

void serve(Pipeline& pipeline, Channel relay) {
  TaggedReader reader;
  RunInfo run;
  std::optional<Frame> frame;
  int step = 0;
  const auto ask = [&] {
    relay.queue("?");
    relay.flush();
  };
  for (ask(); !pipeline.failed();) {
    pollfd watched{relay.descriptor(), POLLIN, 0};
    if (poll(&watched, 1, pipeline.repeats_frames() && frame ? kIdleMs : -1) == 0 && frame)
      publish(run, *frame, step);
    const std::optional<std::string> bytes = relay.read();
    if (!bytes) return;
    reader.feed(*bytes);
    const std::optional<Tagged> message = reader.next(kMaxMessageBytes);
    if (!message) continue;
    if (message->tag == kRunTag) {
      run = from_columns<RunInfo>(decode_columns(message->body));
      set_tables(kRunExtract, run, 0);
      frame.emplace();
      frame->ranks.resize(run.ranks);
      frame->tiles.resize(run.tiles.size());
    } else {
      step = message->tag;
      frame = from_columns<Frame>(decode_columns(message->body));
    }
    publish(run, *frame, step);
    if (message->tag == kRunTag) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
    ask();
  }
}

}  // namespace

void start_catalyst() {
  // Left to itself Catalyst calls MPI_Init, so ParaView is started first, without MPI.
  static std::array<const char*, 4> options = {"spikehelm-relay", "--no-mpi", "--disable-registry", nullptr};
  if (!vtkInitializationHelper::Initialize(3, const_cast<char**>(options.data()),
                                           vtkProcessModule::PROCESS_BATCH)) {
    fail("ParaView did not start");
  }
  paraview::initialize();
  // The relay reports a crash in one line, where ParaView's handlers would print the whole stack.
  for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) std::signal(number, SIG_DFL);
}

int run_pipeline_process(const std::string& script, const std::string& paraview_address,
                         const std::filesystem::path& run_folder) {
  Descriptor relay = adopt_descriptor(kRelaySocket);
  if (!relay) refuse("{} and {} are for the relay's own use", kScriptOption, kLiveOption);
  block_job_signals();
  std::filesystem::current_path(run_folder);  // a script's relative paths lead into the run folder
  std::setvbuf(stdout, nullptr, _IOLBF, 0);   // ParaView ignores a script's requests to flush
  start_catalyst();
  vtkSmartPointer<Pipeline> pipeline;
  pipeline.TakeReference(paraview_address.empty() ? static_cast<Pipeline*>(new ScriptPipeline(script))
                                                  : new LivePipeline(paraview_address));
  Catalyst::AddPipeline(pipeline.Get());
  serve(*pipeline, Channel(std::move(relay)));
  Catalyst::Finalize();
  const bool failed = pipeline->failed();
  pipeline = nullptr;
  vtkInitializationHelper::Finalize();
  return failed ? kExitExplained : kExitDone;
}

}  // namespace spikehelm
