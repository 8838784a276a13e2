#pragma once

#include <QString>
#include <QTest>

#include "engine/base/error.h"

namespace spikehelm::test {

// The message of the InputError that `action` throws, or "accepted".
QString refusal(auto&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace spikehelm::test

#define VERIFY_CONTAINS(text, part)                    \
  do {                                                 \
    const QString& whole = (text);                     \
    QVERIFY2(whole.contains(part), qPrintable(whole)); \
  } while (false)
