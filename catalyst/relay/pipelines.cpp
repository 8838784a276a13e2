#include "catalyst/relay/pipelines.h"

#include "catalyst/relay/pipeline_feeder.h"
#include "catalyst/relay/pipeline_process.h"
#include "engine/protocol/relay_heartbeat.h"

namespace spikehelm {
namespace {

using namespace std::chrono_literals;

// A script that hangs is killed before the relay's own time is up, so that the message can name it.
constexpr PipelineFeeder::Policy kScriptPolicy{
    .waiting_frames = 200, .time_to_end = 1s * (kSecondsToFinalize - 10), .restarts = false};
constexpr PipelineFeeder::Policy kLivePolicy{.waiting_frames = 1, .time_to_end = 250ms, .restarts = true};

}  // namespace

Pipelines::Pipelines(const RelayOptions& options) {
  if (options.restarts == 0) next_step_ = 0;
  const std::string file = absolute(options.connection_file);
  const auto start = [&](std::string name, const char* option, const std::string& value, const auto& policy) {
    feeders_.push_back(std::make_unique<PipelineFeeder>(
        std::move(name), std::vector<std::string>{option, value, "--connection-file", file}, policy));
  };
  // It comes first, so that its short time to end is enforced before the wait for the scripts.
  if (!options.paraview_live.empty())
    start("the link to ParaView at " + options.paraview_live, kLiveOption, options.paraview_live,
          kLivePolicy);
  for (const std::string& script : options.scripts)
    start(script + ": the Catalyst script", kScriptOption, std::filesystem::absolute(script), kScriptPolicy);
}

Pipelines::~Pipelines() {
  for (const auto& feeder : feeders_) feeder->begin_ending();
  for (auto& feeder : feeders_) feeder.reset();
}

void Pipelines::publish_run(const Columns& run) {
  for (const auto& feeder : feeders_) feeder->set_run(encode_tagged(kRunTag, encode_columns(run)));
}

void Pipelines::publish_frame(const Columns& frame, uint64_t sequence) {
  if (feeders_.empty()) return;
  // Steps have no gaps, or a script's trigger could miss. After a restart they begin beyond all earlier ones.
  const uint64_t step = next_step_.value_or(sequence);
  next_step_ = step + 1;
  const auto message = std::make_shared<const std::string>(
      encode_tagged(static_cast<int32_t>(step % INT32_MAX), encode_columns(frame)));
  for (const auto& feeder : feeders_) feeder->add_frame(message);
}

}  // namespace spikehelm
