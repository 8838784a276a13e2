// How the ranks spend their time, and who makes them wait.
#pragma once

#include "engine/protocol/span_load.h"
#include "ui/workspaces/load/paged_bars.h"

namespace spikehelm::ui {

// From Okabe and Ito's palette, which reads without colour vision.
constexpr QRgb kUsefulColor = 0x56b4e9, kWaitingColor = 0xe69f00, kTransferColor = 0xcc79a7;

// Work, waiting and transfer end to end, above a thin bar for the time kept off the CPU.
Plot rankTimesPlot(const SpanLoad& load, const Page& ranks);

std::vector<uint32_t> lateSenders(const SpanLoad& load);  // the worst first
Plot lateSendersPlot(const SpanLoad& load, const Page& ranks);

}  // namespace spikehelm::ui
