// OTF2. A rank is a location group, and each of its tracks is a location.
#include <memory>
#include <numeric>

#include "engine/base/error.h"
#include "engine/output/trace/exports.h"
#include "engine/output/trace/otf2_archive.h"
#include "engine/output/trace/trace_reader.h"

namespace spikehelm::trace {
namespace {

// Every open location costs a file and some MiB, so a large run's recording is read several times.
constexpr uint32_t kRanksInOnePass = 16;

constexpr OTF2_CommRef kWorld = 0;
constexpr OTF2_ParameterRef kCommandParameter = 0;
constexpr OTF2_MarkerRef kApplied = 0, kRefused = 1;

enum Attribute : OTF2_AttributeRef {
  kModelStep,
  kChangesPlan,
  kModelBegin,
  kModelEnd,
  kModelTime,
  kWasApplied
};

// One instruction's part in a message or a collective.
struct Transfer {
  std::optional<uint32_t> tag;  // of a message whose two ends were both recorded
  uint64_t contributed = 0;     // to a collective
};

std::vector<Transfer> transfers_of(const TraceFrame& traced) {
  const std::vector<InstructionSpan>& spans = traced.frame.instructions;
  std::vector<Transfer> transfers(spans.size());
  uint32_t messages = 0;
  for (const Dependency& link : traced.frame.dependencies) {
    if (traced.is_message(link)) {
      transfers[link.before].tag = transfers[link.after].tag = messages++;
    } else if (spans[link.before].kind == "send") {
      transfers[link.after].contributed = spans[link.before].bytes;
    }
  }
  return transfers;
}

class Otf2Writer {
 public:
  Otf2Writer(Otf2Archive& archive, const TraceReader& reader)
      : archive_(archive), definitions_(archive.definitions()), empty_(archive.define("")) {
    check(OTF2_Archive_SetCreator(archive_.handle(), "Spikehelm"));
    check(OTF2_Archive_SetDescription(archive_.handle(), std::string(reader.clock_note()).c_str()));
    define_ranks(reader.run());
    define_counters(reader.counters());
    define_attributes();
    define_marks();
  }

  // Writes the events of the ranks from `first_rank` on, as many as one pass takes.
  void pass(TraceReader& reader, uint32_t first_rank) {
    first_rank_ = first_rank;
    uint64_t frames = 0;
    // A run that is still going has more frames each time, and all ranks must end together.
    for (; frames != frames_; ++frames) {
      const std::optional<TraceFrame> traced = reader.next();
      if (!traced) break;
      add_frame(*traced, reader.run().ranks);
      if (reader.run().is_program) {
        add_calls(*traced);
        continue;
      }
      const std::vector<Transfer> transfers = transfers_of(*traced);
      for (const uint32_t place : traced->order)
        add_instruction(traced->frame.instructions[place], traced->slices[place], transfers[place]);
    }
    frames_ = frames;
    for (uint32_t track = 0; track < reader.tracks().size(); ++track) {
      if (in_pass(reader.tracks()[track].rank)) close_location(track, reader.tracks()[track]);
    }
  }

  void finish(const TraceReader& reader) {
    define_world(reader);
    check(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, 0, end_ + 1,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    check(OTF2_Archive_CloseMarkerWriter(archive_.handle(), marks_));
    archive_.commit();
  }

 private:
  void check(OTF2_ErrorCode code) const { archive_.check(code); }
  bool in_pass(uint32_t rank) const { return rank >= first_rank_ && rank < first_rank_ + kRanksInOnePass; }

  void define_ranks(const RunInfo& run) {
    const OTF2_StringRef model = archive_.define(run.model), kind = archive_.define("run");
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, model, kind,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t rank = 0; rank < run.ranks; ++rank) {
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          definitions_, rank, archive_.define(fmt::format("rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
          0, OTF2_UNDEFINED_LOCATION_GROUP));
    }
  }

  void define_counters(const std::vector<Counter>& counters) {
    for (OTF2_MetricMemberRef place = 0; place < counters.size(); ++place) {
      const OTF2_StringRef name = archive_.define(counters[place].name);
      check(OTF2_GlobalDefWriter_WriteMetricMember(
          definitions_, place, name, empty_, OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_NEXT,
          OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, archive_.define(counters[place].unit)));
      check(OTF2_GlobalDefWriter_WriteMetricClass(definitions_, place, 1, &place, OTF2_METRIC_ASYNCHRONOUS,
                                                  OTF2_RECORDER_KIND_CPU));
    }
  }

  void define_attributes() {
    const auto define = [&](Attribute attribute, std::string_view name, OTF2_Type type) {
      check(
          OTF2_GlobalDefWriter_WriteAttribute(definitions_, attribute, archive_.define(name), empty_, type));
    };
    define(kModelStep, "model_step", OTF2_TYPE_UINT64);
    define(kChangesPlan, "changes_plan", OTF2_TYPE_UINT8);
    define(kModelBegin, "model_begin_ms", OTF2_TYPE_DOUBLE);
    define(kModelEnd, "model_end_ms", OTF2_TYPE_DOUBLE);
    define(kModelTime, "model_time_ms", OTF2_TYPE_DOUBLE);
    define(kWasApplied, "applied", OTF2_TYPE_UINT8);
  }

  void define_marks() {
    check(OTF2_GlobalDefWriter_WriteParameter(definitions_, kCommandParameter, archive_.define("command"),
                                              OTF2_PARAMETER_TYPE_STRING));
    marks_ = archive_.checked(OTF2_Archive_GetMarkerWriter(archive_.handle()));
    check(OTF2_MarkerWriter_WriteDefMarker(marks_, kApplied, "commands", "applied", OTF2_SEVERITY_NONE));
    check(OTF2_MarkerWriter_WriteDefMarker(marks_, kRefused, "commands", "refused", OTF2_SEVERITY_LOW));
  }

  void define_world(const TraceReader& reader) {
    const uint32_t count = reader.run().ranks;
    std::vector<uint64_t> ranks(count), locations(count);
    std::iota(ranks.begin(), ranks.end(), 0);
    for (uint32_t rank = 0; rank < count; ++rank) locations[rank] = reader.executor_track(rank);
    check(OTF2_GlobalDefWriter_WriteGroup(definitions_, 0, empty_, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, locations.data()));
    check(OTF2_GlobalDefWriter_WriteGroup(definitions_, 1, empty_, OTF2_GROUP_TYPE_COMM_GROUP,
                                          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, ranks.data()));
    check(OTF2_GlobalDefWriter_WriteComm(definitions_, kWorld, archive_.define("MPI_COMM_WORLD"), 1,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
  }

  OTF2_RegionRef region(const std::string& name, OTF2_RegionRole role) {
    const auto [entry, is_new] = regions_.try_emplace({name, role}, regions_.size());
    if (is_new) {
      const OTF2_StringRef text = archive_.define(name);
      const bool is_mpi = role == OTF2_REGION_ROLE_FUNCTION || role == OTF2_REGION_ROLE_POINT2POINT ||
                          role == OTF2_REGION_ROLE_COLL_ALL2ALL;
      check(OTF2_GlobalDefWriter_WriteRegion(definitions_, entry->second, text, text, empty_, role,
                                             is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                             OTF2_REGION_FLAG_NONE, empty_, 0, 0));
    }
    return entry->second;
  }

  OTF2_EvtWriter* events_of(uint32_t track) {
    OTF2_EvtWriter*& events = locations_[track];
    if (events == nullptr) events = archive_.checked(OTF2_Archive_GetEvtWriter(archive_.handle(), track));
    return events;
  }

  void close_location(uint32_t place, const Track& track) {
    OTF2_Archive* const archive = archive_.handle();
    uint64_t count = 0;
    check(OTF2_EvtWriter_GetNumberOfEvents(events_of(place), &count));
    check(OTF2_Archive_CloseEvtWriter(archive, events_of(place)));
    locations_.erase(place);
    // Readers expect a file of local definitions, even an empty one.
    check(OTF2_Archive_CloseDefWriter(archive, archive_.checked(OTF2_Archive_GetDefWriter(archive, place))));
    check(OTF2_GlobalDefWriter_WriteLocation(definitions_, place, archive_.define(track.name),
                                             OTF2_LOCATION_TYPE_CPU_THREAD, count, track.rank));
  }

  // The figures and commands of the whole run go to rank 0, which gathers them.
  void add_frame(const TraceFrame& traced, uint32_t ranks) {
    const OTF2_RegionRef frame = region(traced.name(), OTF2_REGION_ROLE_ARTIFICIAL);
    const auto frames_of = [&](uint32_t rank) { return events_of(TraceReader::frames_track(rank)); };
    for (uint32_t rank = first_rank_; rank < ranks && in_pass(rank); ++rank) {
      check(OTF2_AttributeList_AddDouble(attributes_.get(), kModelBegin, traced.frame.begin_ms));
      check(OTF2_AttributeList_AddDouble(attributes_.get(), kModelEnd, traced.frame.end_ms));
      check(OTF2_EvtWriter_Enter(frames_of(rank), attributes_.get(), traced.begin, frame));
    }
    for (const Sample& sample : traced.samples) {
      const uint32_t rank = sample.rank == ranks ? 0 : sample.rank;
      if (!in_pass(rank)) continue;
      const OTF2_Type type = OTF2_TYPE_DOUBLE;
      const OTF2_MetricValue value{.floating_point = sample.value};
      check(OTF2_EvtWriter_Metric(frames_of(rank), nullptr, traced.begin, sample.counter, 1, &type, &value));
    }
    if (in_pass(0)) {
      for (const Outcome& outcome : traced.frame.outcomes) add_mark(frames_of(0), outcome, traced.end);
    }
    for (uint32_t rank = first_rank_; rank < ranks && in_pass(rank); ++rank)
      check(OTF2_EvtWriter_Leave(frames_of(rank), nullptr, traced.end, frame));
    end_ = std::max(end_, traced.end);
  }

  // Markers are for viewers. They lie in a file of their own, which tools that read events never open.
  void add_mark(OTF2_EvtWriter* events, const Outcome& outcome, Nanoseconds time) {
    check(OTF2_AttributeList_AddDouble(attributes_.get(), kModelTime, outcome.time_ms));
    check(OTF2_AttributeList_AddUint8(attributes_.get(), kWasApplied, outcome.applied ? 1 : 0));
    check(OTF2_EvtWriter_ParameterString(events, attributes_.get(), time, kCommandParameter,
                                         archive_.define(outcome.command)));
    const std::string text = outcome.applied ? outcome.command : outcome.command + ": " + outcome.reason;
    check(OTF2_MarkerWriter_WriteMarker(marks_, time, 0, outcome.applied ? kApplied : kRefused,
                                        OTF2_MARKER_SCOPE_GLOBAL, 0, otf2_text(text).c_str()));
  }

  // A call can send and receive several messages. Their tags only tell them apart.
  void add_calls(const TraceFrame& traced) {
    const std::vector<InstructionSpan>& calls = traced.frame.instructions;
    const std::vector<Dependency>& messages = traced.frame.dependencies;
    std::vector<std::vector<uint32_t>> sent(calls.size()), received(calls.size());
    for (uint32_t tag = 0; tag < messages.size(); ++tag) {
      sent[messages[tag].before].push_back(tag);
      received[messages[tag].after].push_back(tag);
    }
    for (const uint32_t place : traced.order) {
      if (!in_pass(calls[place].rank)) continue;
      const Slice& slice = traced.slices[place];
      const OTF2_RegionRef function = region(calls[place].kind, OTF2_REGION_ROLE_FUNCTION);
      OTF2_EvtWriter* const events = events_of(slice.track);
      check(OTF2_EvtWriter_Enter(events, nullptr, slice.begin, function));
      for (const uint32_t tag : sent[place])
        check(OTF2_EvtWriter_MpiSend(events, nullptr, slice.begin, calls[messages[tag].after].rank, kWorld,
                                     tag, messages[tag].bytes));
      for (const uint32_t tag : received[place])
        check(OTF2_EvtWriter_MpiRecv(events, nullptr, slice.end, calls[messages[tag].before].rank, kWorld,
                                     tag, messages[tag].bytes));
      check(OTF2_EvtWriter_Leave(events, nullptr, slice.end, function));
      end_ = std::max(end_, slice.end);
    }
  }

  void add_instruction(const InstructionSpan& span, const Slice& slice, const Transfer& transfer) {
    if (!in_pass(span.rank)) return;
    const bool sends = span.kind == "send", receives = span.kind == "receive";
    OTF2_RegionRole role = OTF2_REGION_ROLE_CODE;
    if (sends || receives)
      role = span.peer == kNoPeer ? OTF2_REGION_ROLE_COLL_ALL2ALL : OTF2_REGION_ROLE_POINT2POINT;
    const OTF2_RegionRef kind = region(span.kind, role);
    OTF2_EvtWriter* const events = events_of(slice.track);

    check(OTF2_AttributeList_AddUint64(attributes_.get(), kModelStep, span.step));
    if (span.changes_plan) check(OTF2_AttributeList_AddUint8(attributes_.get(), kChangesPlan, 1));
    check(OTF2_EvtWriter_Enter(events, attributes_.get(), slice.begin, kind));
    if (receives && span.peer == kNoPeer) {
      check(OTF2_EvtWriter_MpiCollectiveBegin(events, nullptr, slice.begin));
      check(OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, slice.end, OTF2_COLLECTIVE_OP_ALLGATHERV, kWorld,
                                            OTF2_UNDEFINED_UINT32, transfer.contributed, span.bytes));
    } else if (sends && transfer.tag) {
      check(
          OTF2_EvtWriter_MpiSend(events, nullptr, slice.begin, span.peer, kWorld, *transfer.tag, span.bytes));
    } else if (receives && transfer.tag) {
      check(OTF2_EvtWriter_MpiRecv(events, nullptr, slice.end, span.peer, kWorld, *transfer.tag, span.bytes));
    }
    check(OTF2_EvtWriter_Leave(events, nullptr, slice.end, kind));
    end_ = std::max(end_, slice.end);
  }

  Otf2Archive& archive_;
  OTF2_GlobalDefWriter* definitions_;
  OTF2_StringRef empty_;
  OTF2_MarkerWriter* marks_ = nullptr;
  // Writing an event empties it.
  std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> attributes_{
      OTF2_AttributeList_New(), OTF2_AttributeList_Delete};
  std::map<std::pair<std::string, OTF2_RegionRole>, OTF2_RegionRef> regions_;
  std::map<uint32_t, OTF2_EvtWriter*> locations_;  // the open ones, by track
  uint32_t first_rank_ = 0;
  std::optional<uint64_t> frames_;  // of the first pass
  Nanoseconds end_ = 0;
};

}  // namespace

void export_otf2(const results::ExportRequest& request) {
  if (request.out.empty()) refuse("the format otf2 is a folder of files, so it needs --out FOLDER");
  TraceReader reader(request.run);
  Otf2Archive archive(request.out, request.force, reader.run().ranks);
  Otf2Writer writer(archive, reader);
  for (uint32_t first_rank = 0; first_rank < reader.run().ranks; first_rank += kRanksInOnePass) {
    if (first_rank > 0) reader = TraceReader(request.run);
    writer.pass(reader, first_rank);
  }
  writer.finish(reader);
}

}  // namespace spikehelm::trace
