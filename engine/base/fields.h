// SPIKEHELM_FIELDS(a, b) gives a struct `fields(self, visit)`, which calls visit("a", self.a) and then
// visit("b", self.b). Every encoding is derived from that. The members' names are stored in users' files, so
// add members freely, but never rename one.
#pragma once

#define SPIKEHELM_FIELDS(...) \
  static void fields(auto& self, auto&& visit) { SPIKEHELM_RESCAN(SPIKEHELM_VISIT(__VA_ARGS__)) }

// A macro cannot call itself, so each member leaves a call for the next scan. There are enough scans for 64.
#define SPIKEHELM_VISIT(member, ...) \
  visit(#member, self.member);       \
  __VA_OPT__(SPIKEHELM_VISIT_LATER SPIKEHELM_PARENTHESES(__VA_ARGS__))
#define SPIKEHELM_VISIT_LATER() SPIKEHELM_VISIT
#define SPIKEHELM_PARENTHESES ()
#define SPIKEHELM_RESCAN(...) \
  SPIKEHELM_SCAN_16(SPIKEHELM_SCAN_16(SPIKEHELM_SCAN_16(SPIKEHELM_SCAN_16(__VA_ARGS__))))
#define SPIKEHELM_SCAN_16(...) \
  SPIKEHELM_SCAN_4(SPIKEHELM_SCAN_4(SPIKEHELM_SCAN_4(SPIKEHELM_SCAN_4(__VA_ARGS__))))
#define SPIKEHELM_SCAN_4(...) SPIKEHELM_SCAN(SPIKEHELM_SCAN(SPIKEHELM_SCAN(SPIKEHELM_SCAN(__VA_ARGS__))))
#define SPIKEHELM_SCAN(...) __VA_ARGS__
