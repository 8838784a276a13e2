#include "ui/workspaces/communication/measures.h"

#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {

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
  switch (measure) {
    case Measure::bytes:
      return volume.bytes / 1000;
    case Measure::useful:
      return volume.usefulBytes() / 1000;
    case Measure::unneeded:
      return volume.unneededBytes() / 1000;
    case Measure::padding:
      return volume.paddingBytes() / 1000;
    case Measure::spikes:
      return volume.spikes;
    default:
      return volume.messages;
  }
}

std::vector<BytePart> partsOf(const Volume& volume, bool counts_needed) {
  const BytePart padding{{"padding", theme().muted.rgb()}, volume.paddingBytes()};
  if (!counts_needed)
    return {{{"spikes", theme().accent.rgb()}, Traffic::kSpikeBytes * volume.spikes}, padding};
  return {{{"useful", theme().good.rgb()}, volume.usefulBytes()},
          {{"unneeded", theme().warning.rgb()}, volume.unneededBytes()},
          padding};
}

QString formatShare(double share) {
  constexpr double kRounding = 1e-9;
  if (share > kRounding && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 - kRounding ? ">99%" : formatPercent(share);
}

QString describeParts(const Volume& volume, bool counts_needed) {
  if (!(volume.bytes > 0)) return "no bytes";
  QStringList shares;
  for (const BytePart& part : partsOf(volume, counts_needed))
    shares << formatShare(part.bytes / volume.bytes) + ' ' + part.kind.name;
  return shares.join(", ");
}

QString formatTraffic(double bytes) {
  for (const char* unit : {" B", " kB", " MB"}) {
    if (bytes < 999.5) return formatValue(bytes) + unit;
    bytes /= 1000;
  }
  return formatValue(bytes) + " GB";
}

}  // namespace spikehelm::ui
