// Rounds and algorithms are found again from nothing but the order of messages.
#include "engine/protocol/collective/recognition.h"

#include <QtTest/QTest>
#include <numeric>
#include <random>

#include "engine/protocol/collective/schedule.h"
#include "tests/collective/closed_forms.h"

using namespace spikehelm;

namespace {

// What the ranks would log, under other numbers. In a round, each sends first and then receives.
std::vector<TracedMessage> logged(const Schedule& schedule, std::span<const uint32_t> numbers) {
  std::vector<TracedMessage> messages;
  for (uint32_t index = 0; index < schedule.rounds(); ++index) {
    for (const Transfer& each : schedule.round(index))
      messages.push_back(
          {numbers[each.sender], numbers[each.receiver], schedule.bytes(each), 2 * index, 2 * index + 1});
  }
  return messages;
}

}  // namespace

class RecognitionTest : public QObject {
  Q_OBJECT

 private slots:
  void every_textbook_algorithm_is_known_however_the_ranks_are_numbered() {
    std::mt19937 random(5);
    for (const Collective collective :
         {Collective::broadcast, Collective::reduce, Collective::allreduce, Collective::barrier}) {
      for (const Algorithm algorithm : algorithms_for(collective)) {
        if (collective == Collective::reduce && algorithm == Algorithm::ring)
          continue;  // it is a chain, as a broadcast's is
        for (uint32_t ranks = 4; ranks <= 33; ++ranks) {
          const CollectiveSpec spec{collective, algorithm, 0, uint64_t{128} * ranks};
          std::vector<uint32_t> numbers(ranks);
          std::iota(numbers.begin(), numbers.end(), 0);
          std::ranges::shuffle(numbers, random);
          std::vector<TracedMessage> messages = logged({spec, ranks}, numbers);
          std::ranges::shuffle(messages, random);
          const Recognition found = recognise(messages, {}, ranks);
          const std::string what = fmt::format("{} {} on {}: {}", name_of(collective), name_of(algorithm),
                                               ranks, found.sentence());
          QVERIFY2(found.collective == collective && std::ranges::count(found.algorithms, algorithm) == 1,
                   what.c_str());
          QVERIFY2(ranks < 8 || found.algorithms.size() == 1, what.c_str());
          QVERIFY2(!has_root(collective) || found.root == numbers[0], what.c_str());
          QCOMPARE(found.vector_bytes, collective == Collective::barrier ? 0 : spec.bytes);
          // Without a power of two, a schedule can leave a rank idle that the program's order does not.
          const Effort textbook = test::closed_form(spec, ranks), least = found.bounds();
          QVERIFY2(
              std::has_single_bit(ranks) ? found.effort == textbook : found.effort.rounds <= textbook.rounds,
              what.c_str());
          QVERIFY2(found.effort.rounds >= least.rounds && found.effort.messages >= least.messages &&
                       found.effort.bytes >= least.bytes,
                   what.c_str());
        }
      }
    }
  }

  void a_forgotten_rank_is_named() {
    const Recognition found = recognise(std::vector<TracedMessage>{{1, 0, 8, 0, 0}, {1, 2, 8, 1, 0}}, {}, 5);
    QCOMPARE(found.sentence(), "This is a broadcast from rank 1 that never reaches ranks 3, 4.");
  }

  void a_rank_that_sends_before_it_has_heard_passes_nothing_on() {
    const Recognition found = recognise(std::vector<TracedMessage>{{0, 1, 8, 0, 1}, {1, 2, 8, 0, 0}}, {}, 3);
    QVERIFY(!found.collective);
    QCOMPARE(found.effort.rounds, uint64_t{1});
  }

  void any_real_order_gets_rounds_that_keep_it() {
    std::mt19937 random(9);
    for (int trial = 0; trial < 500; ++trial) {
      const uint32_t ranks = 2 + random() % 6;
      std::vector<uint32_t> places(ranks);
      std::vector<TracedMessage> in_flight, arrived;
      for (int step = 0; step < 60; ++step) {
        if (in_flight.empty() || random() % 2 == 0) {
          const uint32_t sender = random() % ranks, receiver = (sender + 1 + random() % (ranks - 1)) % ranks;
          in_flight.push_back({sender, receiver, 1, places[sender]++});
        } else {
          std::swap(in_flight[random() % in_flight.size()], in_flight.back());
          arrived.push_back(in_flight.back());
          arrived.back().receive_place = places[arrived.back().receiver]++;
          in_flight.pop_back();
        }
      }
      const std::vector<OrderedMessage> ordered = recognise(arrived, {}, ranks).messages;
      QCOMPARE(ordered.size(), arrived.size());
      for (const OrderedMessage& a : ordered) {
        for (const OrderedMessage& b : ordered) {
          if (a.sender == b.sender && a.send_place < b.send_place) QVERIFY(a.round < b.round);
          if (a.receiver == b.receiver && &a != &b) QVERIFY(a.round != b.round);
          if (a.receiver == b.sender && a.receive_place < b.send_place)
            QVERIFY(a.round < b.round && (a.carries & ~b.carries).none());
        }
      }
    }
  }

  void damaged_logs_are_refused_or_read() {
    QVERIFY_THROWS_EXCEPTION(InputError,
                             recognise(std::vector<TracedMessage>{{0, 1, 8, 1, 0}, {1, 0, 8, 1, 0}}, {}, 2));
    QVERIFY_THROWS_EXCEPTION(InputError, recognise(std::vector<TracedMessage>{{0, 2}}, {}, 2));
    QVERIFY_THROWS_EXCEPTION(InputError, recognise({}, {}, 129));
    std::mt19937 random(3);
    int read = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
      std::vector<TracedMessage> messages(below(6));
      for (TracedMessage& each : messages) each = {below(3), below(3), below(2), below(3), below(3)};
      try {
        read += recognise(messages, {}, 3).sentence().empty() ? 0 : 1;
      } catch (const InputError&) {
        continue;
      }
    }
    QVERIFY(read > 100);
  }
};

QTEST_GUILESS_MAIN(RecognitionTest)
#include "recognition_test.moc"
