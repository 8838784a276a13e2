#include "ui/workspaces/communication/measures.h"

#include "ui/plot/theme.h"
#include "ui/store/exchange_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

using enum Metric::Statistic;

template <double Volume::*kPart>
double partOfTraffic(const RunInfo& /*run*/, const Frame& frame) {
  return Volume::of(frame).*kPart;
}

// They are in the order of Volume's members.
const std::array<Metric, 4> kTraffic = {
    {{"Messages", "1/s", rate, partOfTraffic<&Volume::messages>},
     {"Bytes", "B/s", rate, partOfTraffic<&Volume::bytes>},
     {"Spikes", "1/s", rate, partOfTraffic<&Volume::spikes>},
     {"Needed spikes", "1/s", rate, partOfTraffic<&Volume::needed_spikes>}}};

const Metric kMeasuredShare("Share of the time with measured traffic", {}, mean,
                            [](const RunInfo&, const Frame& frame) {
                              return isMeasured(frame.exchange) ? 1.0 : 0.0;
                            });

}  // namespace

Quantity quantityOf(Measure measure) {
  static const std::array<Quantity, kMeasures.size()> kQuantities = {{{"All bytes", "kB/s"},
                                                                      {"Useful bytes", "kB/s"},
                                                                      {"Unneeded bytes", "kB/s"},
                                                                      {"Padding", "kB/s"},
                                                                      {"Spikes", "spikes/s"},
                                                                      {"Messages", "messages/s"}}};
  return kQuantities[static_cast<size_t>(measure)];
}

double amountOf(const Volume& volume, Measure measure) {
  if (measure == Measure::bytes) return volume.bytes / 1000;
  if (measure == Measure::useful) return volume.usefulBytes() / 1000;
  if (measure == Measure::unneeded) return volume.unneededBytes() / 1000;
  if (measure == Measure::padding) return volume.paddingBytes() / 1000;
  return measure == Measure::spikes ? volume.spikes : volume.messages;
}

std::vector<KeyEntry> kindsOfBytes() {
  return {
      {"useful", theme().good.rgb()}, {"unneeded", theme().warning.rgb()}, {"padding", theme().muted.rgb()}};
}

std::vector<BytePart> partsOf(const Volume& volume) {
  const std::vector<KeyEntry> kinds = kindsOfBytes();
  return {{kinds[0], volume.usefulBytes()},
          {kinds[1], volume.unneededBytes()},
          {kinds[2], volume.paddingBytes()}};
}

QString formatShare(double share) {
  constexpr double kRounding = 1e-9;
  if (share > kRounding && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 - kRounding ? ">99%" : formatPercent(share);
}

QString describeParts(const Volume& volume) {
  if (!(volume.bytes > 0)) return "no bytes";
  QStringList shares;
  for (const BytePart& part : partsOf(volume))
    shares << formatShare(part.bytes / volume.bytes) + ' ' + part.kind.name;
  return shares.join(", ");
}

Volume volumeOf(const Trial& trial) {
  const auto part = [&](size_t i) { return trial.perModelSecond(kTraffic.at(i)); };
  return {part(0), part(1), part(2), part(3)};
}

std::optional<Volume> volumeOver(const History& history, TimeRange range) {
  const auto part = [&](size_t i) { return history.series(kTraffic.at(i), range).over(range); };
  const std::vector<double> messages = part(0);
  if (messages.empty()) return std::nullopt;
  return Volume{messages[0], part(1)[0], part(2)[0], part(3)[0]};
}

QString trafficKinds(const History& history, TimeRange range) {
  constexpr double kRounding = 1e-9;
  const std::vector<double> share = history.series(kMeasuredShare, range).over(range);
  if (share.empty()) return {};
  return share[0] > 1 - kRounding ? "measured" : share[0] < kRounding ? "logical" : "measured and logical";
}

}  // namespace spikehelm::ui
