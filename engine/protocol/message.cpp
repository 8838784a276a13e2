#include "engine/protocol/message.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/protocol/columns.h"

namespace spikehelm {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) refuse("the telemetry is inconsistent in its {}", what);
}

}  // namespace

uint64_t MessageHeader::body_bytes() const {
  if (length > kMaxMessageBytes) refuse("a telemetry message claims {} bytes", length);
  return length;
}

std::string encode_message(const Message& message) {
  const std::string body =
      encode_columns(std::visit([](const auto& value) { return to_columns(value); }, message));
  if (body.size() > kMaxMessageBytes) fail("a telemetry message of {} bytes is too large", body.size());
  const MessageHeader header{static_cast<uint32_t>(body.size()), static_cast<uint32_t>(message.index()),
                             static_cast<uint32_t>(hash_bytes(body))};
  return Record<MessageHeader>{header, body}.bytes();
}

std::optional<Message> decode_message(const Record<MessageHeader>& record) {
  const auto& [header, body] = record;
  if (static_cast<uint32_t>(hash_bytes(body)) != header.checksum) refuse("a telemetry message is damaged");
  if (header.kind == 0) return from_columns<RunInfo>(decode_columns(body));
  if (header.kind == 1) return from_columns<Frame>(decode_columns(body));
  if (header.kind == 2) return from_columns<Request>(decode_columns(body));
  return std::nullopt;
}

void MessageReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  buffer_ += bytes;
}

std::optional<Message> MessageReader::next() {
  while (const auto record = Record<MessageHeader>::first_in(std::string_view(buffer_).substr(consumed_))) {
    std::optional<Message> message = decode_message(*record);
    consumed_ += record->size();
    if (message) return message;
  }
  return std::nullopt;
}

void check_consistent(const RunInfo& run) {
  using std::ranges::all_of;
  const size_t areas = run.areas.size();
  require(run.ranks > 0 && run.ranks <= 1 << 20, "rank count");
  require(run.dt_ms > 0 && run.bin_ms >= run.dt_ms && std::isfinite(run.bin_ms), "time step");
  require(all_of(run.areas, [](const AreaInfo& a) { return std::isfinite(a.x + a.y + a.z); }), "positions");
  require(all_of(run.populations, [&](const PopulationInfo& p) { return p.area < areas; }), "populations");
  require(all_of(run.tiles, [&](const TileInfo& t) { return t.population < run.populations.size(); }),
          "tiles");
  require(all_of(run.pathways, [&](const PathwayInfo& p) { return p.source < areas && p.target < areas; }),
          "pathways");
  require(all_of(run.projections,
                 [&](const PathwayInfo& p) { return std::max(p.source, p.target) < run.populations.size(); }),
          "projections");
  require(
      all_of(run.parameters, [&](const ParameterInfo& p) { return p.population < run.populations.size(); }),
      "parameters");
  uint64_t cells = 0;
  for (const SheetInfo& sheet : run.sheets) {
    const uint64_t own = uint64_t{sheet.columns} * sheet.rows;
    require(sheet.population < run.populations.size() && own > 0 && own <= run.sheet_neurons.size() &&
                sheet.width > 0 && sheet.height > 0 &&
                std::isfinite(sheet.left + sheet.bottom + sheet.width + sheet.height),
            "sheets");
    cells += own;
  }
  require(cells == run.sheet_neurons.size(), "sheets");
  require(run.node_of_rank.size() == (run.nodes.empty() ? 0 : run.ranks) &&
              all_of(run.node_of_rank, [&](uint32_t node) { return node < run.nodes.size(); }),
          "nodes");
}

void check_consistent(const Frame& frame, const RunInfo& run) {
  using std::ranges::all_of;
  require(frame.begin_ms >= 0 && frame.end_ms >= frame.begin_ms && frame.end_ms < 1e15, "times");
  require(static_cast<double>(frame.first_bin) <= frame.end_ms / run.bin_ms + 1, "bins");
  require(frame.spike_counts.size() % std::max<size_t>(run.populations.size(), 1) == 0, "spike counts");
  // A frame from before a resume has no ranks, and then nothing else that names one.
  const uint32_t ranks = frame.ranks.empty() ? 0 : run.ranks;
  require(frame.ranks.size() == ranks, "ranks");
  require(frame.tiles.size() == (ranks > 0 ? run.tiles.size() : 0), "tiles");
  require(all_of(frame.tiles, [&](const TileSample& t) { return t.owner < ranks; }), "owners");
  const auto pair_fits = [&](const Traffic& t) { return std::max(t.sender, t.receiver) < ranks; };
  require(all_of(frame.traffic, pair_fits) && all_of(frame.library_traffic, pair_fits), "traffic");
  require(all_of(frame.ranks, [&](const RankSample& r) { return r.late_rank < ranks; }), "late ranks");
  require(all_of(frame.phases,
                 [&](const PhaseSample& p) { return p.rank < ranks && p.phase < frame.phase_names.size(); }),
          "phases");
  require(all_of(frame.blocked, [&](const BlockedCall& call) { return call.rank < ranks; }) &&
              all_of(frame.cycle, [&](uint32_t rank) { return rank < ranks; }),
          "blocked calls");
  require(frame.message_sizes.size() <= 64, "message sizes");
  const auto span_fits = [&](const InstructionSpan& span) {
    return span.rank < ranks && (span.peer < ranks || span.peer == kNoPeer) && span.begin_s <= span.end_s &&
           std::abs(span.begin_s) + std::abs(span.end_s) < 1e12;
  };
  require(all_of(frame.instructions, span_fits), "instructions");
  require(
      all_of(frame.dependencies,
             [&](const Dependency& d) { return std::max(d.before, d.after) < frame.instructions.size(); }),
      "dependencies");
  require(frame.preview_owners.empty() || frame.preview_owners.size() == run.tiles.size(), "preview");
  require(all_of(frame.preview_owners, [&](uint32_t owner) { return owner < ranks; }), "preview");
  const auto exists = [&](const auto& each) {
    return each.population < run.populations.size() && each.neuron < run.populations[each.population].neurons;
  };
  require(all_of(frame.raster, exists), "raster");
  require(all_of(frame.probes, exists), "probes");
  require(
      frame.probes.empty() ? frame.potentials.empty() : frame.potentials.size() % frame.probes.size() == 0,
      "potentials");
  const auto branch_fits = [](const Branch& b) {
    return b.restart_ms >= 0 && b.restart_ms <= b.fork_ms && b.fork_ms <= b.end_ms && b.end_ms < 1e15;
  };
  require(frame.branches.size() <= kMostBranches && all_of(frame.branches, branch_fits), "branches");
}

}  // namespace spikehelm
