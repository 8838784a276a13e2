// What the window remembers between sittings. Nothing is read or written until a file is named, so tests,
// screenshots and saved figures do not depend on the user's settings.
#pragma once

#include <QVariant>

namespace spikehelm::ui {

QString usersPreferencesFile();
void keepPreferencesIn(const QString& file);  // empty: nowhere

QVariant readPreference(const QString& key);                      // invalid if there is none
void writePreference(const QString& key, const QVariant& value);  // an invalid value forgets it

}  // namespace spikehelm::ui
