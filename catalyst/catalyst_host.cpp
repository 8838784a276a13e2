#include "catalyst/catalyst_host.h"

#include "catalyst/catalyst_child.h"
#include "catalyst/catalyst_process.h"
#include "engine/protocol/relay_pulse.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

// A script is ended by name before the relay itself would be.
constexpr CatalystChild::Terms kScriptTerms{
    .waiting_frames = 200, .time_to_end = 1s * (kSecondsToFinalize - 10), .restarts = false};
constexpr CatalystChild::Terms kLiveTerms{.waiting_frames = 1, .time_to_end = 250ms, .restarts = true};

}  // namespace

CatalystHost::CatalystHost(const RelayOptions& options) {
  if (options.restarts == 0) next_step_ = 0;
  const std::string folder = absolute(options.connection_file).parent_path();
  const auto start = [&](std::string name, const char* task, const std::string& subject, const auto& terms) {
    children_.push_back(std::make_unique<CatalystChild>(
        std::move(name), std::vector<std::string>{task, subject, folder}, terms));
  };
  // First, so that it is the first to be ended, and does not outstay its short time while scripts finalise.
  if (!options.paraview_live.empty())
    start("the link to ParaView at " + options.paraview_live, kLiveTask, options.paraview_live, kLiveTerms);
  for (const std::string& script : options.scripts)
    start(script + ": the Catalyst script", kScriptTask, std::filesystem::absolute(script), kScriptTerms);
}

CatalystHost::~CatalystHost() {
  for (const auto& child : children_) child->begin_ending();
  for (auto& child : children_) child.reset();
}

void CatalystHost::publish_run(const Columns& run) {
  for (const auto& child : children_) child->set_run(encode_tagged(kRunTag, encode_columns(run)));
}

void CatalystHost::publish_frame(const Columns& frame, uint64_t sequence) {
  if (children_.empty()) return;
  // Steps have no gaps, or a script's trigger could miss. After a restart they begin beyond all earlier ones.
  const uint64_t step = next_step_.value_or(sequence);
  next_step_ = step + 1;
  const auto message = std::make_shared<const std::string>(
      encode_tagged(static_cast<int32_t>(step % INT32_MAX), encode_columns(frame)));
  for (const auto& child : children_) child->add_frame(message);
}

}  // namespace spikehelm
