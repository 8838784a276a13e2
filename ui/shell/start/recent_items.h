// The paths that were last opened, newest first. All windows share them, through the preferences.
#pragma once

#include <QStringList>

namespace spikehelm::ui {

constexpr int kMostRecentItems = 9;  // one for each digit key

QStringList recentItems();
void rememberItem(const QString& path);
void forgetItem(const QString& path);
void forgetAllItems();

}  // namespace spikehelm::ui
