#include "ui/store/preferences.h"

#include <QSettings>
#include <QStandardPaths>

namespace spikehelm::ui {
namespace {

// Each format has a section of its own, so older and newer versions leave each other's alone.
constexpr const char* kSection = "format-1/";

QString& keptIn() {
  static QString file;
  return file;
}

}  // namespace

QString usersPreferencesFile() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/spikehelm/window.ini";
}

void keepPreferencesIn(const QString& file) { keptIn() = file; }

QVariant readPreference(const QString& key) {
  return keptIn().isEmpty() ? QVariant() : QSettings(keptIn(), QSettings::IniFormat).value(kSection + key);
}

void writePreference(const QString& key, const QVariant& value) {
  if (keptIn().isEmpty()) return;
  QSettings settings(keptIn(), QSettings::IniFormat);
  value.isValid() ? settings.setValue(kSection + key, value) : settings.remove(kSection + key);
}

}  // namespace spikehelm::ui
