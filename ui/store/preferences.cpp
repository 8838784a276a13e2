#include "ui/store/preferences.h"

#include <QSettings>
#include <QStandardPaths>

namespace spikehelm::ui {
namespace {

// Each format has a section of its own, so older and newer versions leave each other's alone.
constexpr const char* kSection = "format-1/";

QString kept_in;

}  // namespace

QString usersPreferencesFile() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/spikehelm/window.ini";
}

void keepPreferencesIn(const QString& file) { kept_in = file; }

QVariant readPreference(const QString& key) {
  return kept_in.isEmpty() ? QVariant() : QSettings(kept_in, QSettings::IniFormat).value(kSection + key);
}

void writePreference(const QString& key, const QVariant& value) {
  if (kept_in.isEmpty()) return;
  QSettings settings(kept_in, QSettings::IniFormat);
  value.isValid() ? settings.setValue(kSection + key, value) : settings.remove(kSection + key);
}

}  // namespace spikehelm::ui
