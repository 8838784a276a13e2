// Chrome trace JSON. A rank is a process, and one more process holds what belongs to the whole run.
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/output/results/text_output.h"
#include "engine/output/trace/exports.h"
#include "engine/output/trace/trace_reader.h"

namespace spikehelm::trace {
namespace {

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Perfetto multiplies by 1000 and truncates, which would lose a nanosecond without the extra tenth of one.
std::string microseconds(Nanoseconds time) { return fmt::format("{}.{:03}1", time / 1000, time % 1000); }

class ChromeWriter {
 public:
  ChromeWriter(const TraceReader& reader, results::TextOutput& out)
      : reader_(reader), out_(out), whole_run_(reader.run().ranks) {
    for (const Counter& counter : reader.counters())
      counters_.push_back({json_text(counter.name), json_text("(" + counter.unit + ")")});
    out_.print(R"({{"displayTimeUnit":"ns","traceEvents":[)");
    for (uint32_t rank = 0; rank < whole_run_; ++rank)
      set_name("process", rank, first_thread_of(rank), fmt::format("rank {}", rank));
    set_name("process", whole_run_, commands_thread(), "whole run: " + reader.run().model);
    set_name("thread", whole_run_, commands_thread(), "commands");
  }

  void add(const TraceFrame& traced) {
    for (; named_tracks_ < reader_.tracks().size(); ++named_tracks_) {
      const Track& track = reader_.tracks()[named_tracks_];
      set_name("thread", track.rank, thread_of(named_tracks_), track.name);
    }
    add_frame(traced);
    for (const uint32_t place : traced.order)
      add_instruction(traced.frame.instructions[place], traced.slices[place]);
    for (const Dependency& link : traced.frame.dependencies) add_flow(traced, link);
    for (const Outcome& outcome : traced.frame.outcomes) add_mark(outcome, traced.end);
  }

  void finish() {
    const RunInfo& run = reader_.run();
    out_.print("\n],\"otherData\":");
    out_.print(
        R"({{"clock":{},"model":{},"backend":{},"ranks":{},"threads":{},"seed":"{}","finished":{}}}}})",
        json_text(reader_.clock_note()), json_text(run.model), json_text(run.backend), run.ranks, run.threads,
        run.seed, reader_.finished());
    out_.print("\n");
    out_.commit();
  }

 private:
  // Perfetto knows a thread by its number alone, and takes one with a process's number for its main thread.
  uint32_t commands_thread() const { return whole_run_ + 1; }
  uint32_t thread_of(uint32_t track) const { return commands_thread() + 1 + track; }

  // The caller prints the event's other members and its closing brace.
  void open_event(char phase, uint32_t process, uint32_t thread, Nanoseconds time) {
    out_.print(R"({}{{"ph":"{}","pid":{},"tid":{},"ts":{},)", std::exchange(separator_, ",\n"), phase,
               process, thread, microseconds(time));
  }

  void open_on_track(char phase, uint32_t track, Nanoseconds time) {
    open_event(phase, reader_.tracks()[track].rank, thread_of(track), time);
  }

  uint32_t first_thread_of(uint32_t process) const {
    return process == whole_run_ ? commands_thread() : thread_of(TraceReader::frames_track(process));
  }

  void set_name(std::string_view kind, uint32_t process, uint32_t thread, std::string_view name) {
    open_event('M', process, thread, 0);
    out_.print(R"("name":"{}_name","args":{{"name":{}}}}})", kind, json_text(name));
  }

  void add_frame(const TraceFrame& traced) {
    const Frame& frame = traced.frame;
    for (uint32_t rank = 0; rank < whole_run_; ++rank) {
      open_on_track('X', TraceReader::frames_track(rank), traced.begin);
      out_.print(R"("dur":{},"cat":"frame","name":"{}",)", microseconds(traced.end - traced.begin),
                 traced.name());
      if (reader_.run().is_program) {
        out_.print(R"("args":{{"outside_mpi_s":{}}}}})", frame.ranks[rank].program_s);
        continue;
      }
      out_.print(R"("args":{{"model_begin_ms":{},"model_end_ms":{},"spikes":{},"synaptic_events":{}}}}})",
                 frame.begin_ms, frame.end_ms, frame.ranks[rank].spikes, frame.ranks[rank].events);
    }
    for (const Sample& sample : traced.samples) {
      const Counter& counter = counters_[sample.counter];
      open_event('C', sample.rank, first_thread_of(sample.rank), traced.begin);
      out_.print(R"("name":{},"args":{{{}:{:.12g}}}}})", counter.name, counter.unit, sample.value);
    }
  }

  void add_instruction(const InstructionSpan& span, const Slice& slice) {
    open_on_track('X', slice.track, slice.begin);
    const bool is_call = reader_.run().is_program;
    out_.print(R"("dur":{},"cat":"{}","name":{},"args":{{)", microseconds(slice.end - slice.begin),
               is_call             ? "MPI"
               : span.changes_plan ? "change of plan"
                                   : "window",
               json_text(span.kind));
    is_call ? out_.print(R"("wait_s":{})", span.wait_s) : out_.print(R"("model_step":{})", span.step);
    if (span.peer != kNoPeer) out_.print(R"(,"peer":{})", span.peer);
    if (is_call || span.kind == "send" || span.kind == "receive") out_.print(R"(,"bytes":{})", span.bytes);
    out_.print("}}}}");
  }

  void add_flow(const TraceFrame& traced, const Dependency& link) {
    const Slice &before = traced.slices[link.before], &after = traced.slices[link.after];
    const bool is_message = traced.is_message(link);
    const Nanoseconds from = is_message ? before.begin + 1 : before.end - 1;
    const Nanoseconds to = is_message ? after.end - 1 : after.begin + 1;
    if (to <= from) return;  // the clocks of two machines disagree, and a flow cannot run backwards
    const std::string flow =
        fmt::format(R"("cat":"{0}","name":"{0}","id":{1})", is_message ? "message" : "dependency", ++flows_);
    open_on_track('s', before.track, from);
    out_.print("{}}}", flow);
    open_on_track('f', after.track, to);
    out_.print(R"({},"bp":"e"}})", flow);
  }

  void add_mark(const Outcome& outcome, Nanoseconds time) {
    open_event('i', whole_run_, commands_thread(), time);
    out_.print(R"("s":"t","cat":"command","name":{},"args":{{"model_time_ms":{},"applied":{},"origin":{})",
               json_text(outcome.command), nlohmann::json(outcome.time_ms).dump(), outcome.applied,
               json_text(outcome.origin));
    if (!outcome.applied) out_.print(R"(,"reason":{})", json_text(outcome.reason));
    out_.print("}}}}");
  }

  const TraceReader& reader_;
  results::TextOutput& out_;
  uint32_t whole_run_, named_tracks_ = 0;
  std::vector<Counter> counters_;  // as JSON strings
  std::string_view separator_ = "\n";
  uint64_t flows_ = 0;
};

}  // namespace

void export_chrome(const results::ExportRequest& request) {
  TraceReader reader(request.run);
  results::TextOutput out(request.out, request.force);
  ChromeWriter writer(reader, out);
  while (const std::optional<TraceFrame> traced = reader.next()) writer.add(*traced);
  writer.finish();
}

}  // namespace spikehelm::trace
