// What a child process inherits, and how it ends.
#include "engine/base/child_process.h"

#include <fcntl.h>

#include <QTest>
#include <csignal>
#include <thread>

#include "engine/base/descriptor.h"

using namespace spikehelm;
using namespace std::chrono_literals;

namespace {

std::string output_of(const std::vector<std::string>& command, ChildOptions options = {}) {
  const Descriptor output = make_memory_file();
  options.output = output.get();
  ChildProcess(command, options).wait();
  return read_tail(output, 1 << 16);
}

// Returns once every writer has closed the pipe or written to it.
bool ends(const Pipe& pipe) {
  char byte = 0;
  return read(pipe.reading.get(), &byte, 1) == 0;
}

}  // namespace

class ChildProcessTest : public QObject {
  Q_OBJECT

 private slots:
  void words_meet_no_shell() { QCOMPARE(output_of({"printf", "%s|", "$HOME; a", "*"}), "$HOME; a|*|"); }

  void an_exit_tells_a_status_from_a_signal() {
    QCOMPARE(ChildProcess({"sh", "-c", "exit 137"}, {}).wait().describe(), "exited with status 137");
    const ProcessExit killed = ChildProcess({"sh", "-c", "kill -KILL $$"}, {}).wait();
    QVERIFY(killed.status == 137 && killed.signal == SIGKILL);
  }

  void the_status_survives_an_ignored_sigchld() {
    std::signal(SIGCHLD, SIG_IGN);
    QCOMPARE(ChildProcess({"sh", "-c", "exit 3"}, {}).wait().status, 3);
  }

  void a_missing_program_is_an_error() {
    QVERIFY_THROWS_EXCEPTION(std::system_error, ChildProcess({"/nonexistent/program"}, {}));
    const Descriptor file = make_memory_file();
    QVERIFY_THROWS_EXCEPTION(std::system_error,
                             ChildProcess({"/nonexistent/program"}, {.passed = {file.get()}}));
  }

  void passed_descriptors_keep_their_order_and_others_are_closed() {
    const Descriptor first = make_memory_file("a"), second = make_memory_file("b");
    const Descriptor inheritable(fcntl(first.get(), F_DUPFD, 9));
    const std::string script = "cat <&3; cat <&4; test -e /dev/fd/$0 && echo leaked";
    QCOMPARE(output_of({"sh", "-c", script, std::to_string(inheritable.get())},
                       {.passed = {second.get(), first.get()}}),
             "ba");
  }

  void an_environment_replaces_ours() {
    QCOMPARE(output_of({"env"}, {.environment = std::vector<std::string>{"ONLY=this"}}), "ONLY=this\n");
  }

  void blocked_signals_are_inherited_only_on_request() {
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, nullptr);
    const std::vector<std::string> command = {"grep", "SigBlk", "/proc/self/status"};
    const std::string fresh = output_of(command),
                      inherited = output_of(command, {.inherits_signal_mask = true});
    pthread_sigmask(SIG_UNBLOCK, &hangup, nullptr);
    QCOMPARE(fresh, "SigBlk:\t0000000000000000\n");
    QCOMPARE(inherited, "SigBlk:\t0000000000000001\n");
  }

  void it_dies_with_the_thread_that_started_it() {
    std::optional<ChildProcess> child;
    std::thread([&] {
      child.emplace(std::vector<std::string>{"sleep", "900"}, ChildOptions{.parent_death_signal = SIGTERM});
    }).join();
    QCOMPARE(child->wait().signal, SIGTERM);
  }

  void the_destructor_ends_a_whole_group_that_ignores_sigterm() {
    Pipe pipe;
    {
      const ChildProcess child(
          {"sh", "-c", "trap '' TERM; sleep 900 & echo; wait"},
          {.output = pipe.writing.get(), .group = ProcessGroup::own, .time_to_terminate = 10ms});
      pipe.writing.reset();
      QVERIFY(!ends(pipe));
      QVERIFY(!child.ended());
    }
    QVERIFY(ends(pipe));
  }
};

QTEST_GUILESS_MAIN(ChildProcessTest)
#include "child_process_test.moc"
