#include "ui/shell/start/recent_items.h"

#include "ui/store/preferences.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kKey = "recent";

}  // namespace

QStringList recentItems() {
  QStringList paths = readPreference(kKey).toStringList();
  paths.removeAll(QString());
  return paths.mid(0, kMostRecentItems);
}

void rememberItem(const QString& path) {
  QStringList paths = recentItems();
  paths.removeAll(path);
  paths.prepend(path);
  writePreference(kKey, paths.mid(0, kMostRecentItems));
}

void forgetItem(const QString& path) {
  QStringList paths = recentItems();
  if (paths.removeAll(path) > 0) writePreference(kKey, paths);
}

void forgetAllItems() { writePreference(kKey, {}); }

}  // namespace spikehelm::ui
