#include "app/tap/reporter.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <csignal>
#include <sstream>

namespace spikehelm::tap {
namespace {

constexpr Nanoseconds kLongestConnecting = 20'000'000'000;
constexpr std::chrono::seconds kLongestLastReport(3);

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// It does not wait for the answer.
int begin_connecting(const std::string& address, const std::string& port) {
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), port.c_str(), &wanted, &found) != 0) return -1;
  const int made = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const bool has_begun = ::connect(made, found->ai_addr, found->ai_addrlen) == 0 || errno == EINPROGRESS;
  freeaddrinfo(found);
  if (!has_begun) close(made);
  return has_begun ? made : -1;
}

// The first of the sockets on which the greeting arrives, or -1. It closes the others.
int await_greeting(std::vector<pollfd> sockets, std::string_view greeting) {
  int found = -1;
  const auto is_open = [](const pollfd& each) { return each.fd >= 0; };
  for (const Nanoseconds last = now() + kLongestConnecting;
       found < 0 && now() < last && std::ranges::any_of(sockets, is_open);) {
    poll(sockets.data(), sockets.size(), 1000);
    for (pollfd& each : sockets) {
      if (each.revents == 0 || found >= 0) continue;
      Text<kSecretBytes> heard;
      const bool greets = recv(each.fd, heard.bytes.data(), kSecretBytes, 0) > 0 && heard.view() == greeting;
      if (greets) found = each.fd;
      if (!greets) close(each.fd);
      each.fd = -1;
    }
  }
  for (const pollfd& each : sockets) {
    if (is_open(each)) close(each.fd);
  }
  return found;
}

}  // namespace

Reporter::Reporter(Rank& rank, std::string contact)
    : rank_(rank),
      contact_(std::move(contact)),
      process_(getpid()),
      waker_(eventfd(0, EFD_CLOEXEC)),
      sleeper_(epoll_create1(EPOLL_CLOEXEC)),
      memory_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {
  epoll_event readable{EPOLLIN, {}};
  epoll_ctl(sleeper_, EPOLL_CTL_ADD, waker_, &readable);
  hello_ = introduce();

  // The program's signals must go to its own threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    std::thread([this] {
      run();
      done_.set_value();
    }).detach();
  } catch (const std::system_error&) {
    done_.set_value();  // the collector will say that this rank is missing
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Hello Reporter::introduce() const {
  Hello hello{.rank = rank_.rank, .ranks = rank_.ranks, .begin = rank_.begin};
  gethostname(hello.host.bytes.data(), hello.host.bytes.size());
  hello.program = Text<64>(program_invocation_short_name);
  hello.job = Text<64>(std::string(variable("PMIX_NAMESPACE")).append(variable("SLURM_STEP_ID")));
  hello.clock = name_clock();
  sched_getaffinity(0, sizeof hello.cores, &hello.cores);
  return hello;
}

int Reporter::connect() {
  std::vector<std::string> words;
  std::istringstream text(contact_);
  for (std::string word; std::getline(text, word, ',');) words.push_back(word);
  constexpr size_t kFirstAddress = 3;
  if (words.size() <= kFirstAddress) return -1;
  std::vector<pollfd> sockets;
  for (const std::string& address : std::span(words).subspan(kFirstAddress))
    sockets.push_back({begin_connecting(address, words[0]), POLLIN, 0});
  const int found = await_greeting(std::move(sockets), words[1]);
  hello_.token = Text<kSecretBytes>(words[2]);
  hello_.now = now();
  unsent_ = bytes_of(&hello_);
  return found;
}

// A report is made only once the last has left, and the counts add up meanwhile.
void Reporter::run() {
  pthread_setname_np(pthread_self(), "spikehelm-tap");
  const int link = connect();
  if (link < 0) return;
  for (bool is_last = false; send_some(link) && !(is_last && unsent_.empty());) {
    if (pollfd writable{link, POLLOUT, 0}; !unsent_.empty()) {
      poll(&writable, 1, -1);
      continue;
    }
    sleep_until_next_report();
    is_last = is_ending_;
    unsent_ = encode(make_report());
  }
  close(link);
}

// Returns false once the collector has gone.
bool Reporter::send_some(int socket) {
  const ssize_t sent = send(socket, unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (sent > 0) unsent_.erase(0, sent);
  return sent >= 0 || errno == EAGAIN;
}

// The ranks of one machine report at the same moments, so they disturb each other only once.
void Reporter::sleep_until_next_report() {
  constexpr Nanoseconds kMillisecond = 1'000'000;
  const Nanoseconds next = (now() / kReportInterval + 1) * kReportInterval;
  for (epoll_event woken{}; !is_ending_ && now() < next;) {
    if (epoll_wait(sleeper_, &woken, 1, static_cast<int>((next - now()) / kMillisecond + 1)) >= 0) continue;
    if (errno != EINTR) std::this_thread::sleep_for(std::chrono::nanoseconds(next - now()));
    was_stopped_ = was_stopped_ || errno == EINTR;
  }
}

Report Reporter::make_report() {
  Report report;
  Report::Head& head = report.head;
  const Nanoseconds end = rank_.end;
  head.has_finalized = end > 0 && is_ending_;
  head.now = end > 0 ? end : rank_.clock.now();
  head.in_mpi = rank_.in_mpi.read(head.now);
  const OffCpu off = off_cpu_.lap(std::exchange(was_stopped_, false));
  std::tie(head.queued_s, head.stopped_s, head.asleep_s) =
      std::tie(off.queued_s, off.stopped_s, off.asleep_s);
  if (std::array<char, 96> pages{}; pread(memory_, pages.data(), pages.size() - 1, 0) > 0) {
    if (const char* resident = std::strchr(pages.data(), ' '))
      head.resident_bytes = std::strtoull(resident, nullptr, 10) * getpagesize();
  }
  rank_.events.report(report);
  for (const OpenCall& call : rank_.open_calls) {
    if (!call.is_taken) continue;
    ++head.threads;
    call.report(report);
  }
  rank_.sites.report(report);
  rank_.communicators.report(report);
  rank_.peers.report(report);
  rank_.phases.report(report, head.now, rank_.useful_until(head.now));

  const Nanoseconds drift = rank_.clock.drift();
  head.now += drift;
  for (auto* events : {&report.events, &report.open}) {
    for (Event& event : *events)
      std::tie(event.begin, event.end) = std::pair(event.begin + drift, event.end + drift);
  }
  return report;
}

void Reporter::begin_last_report() {
  if (getpid() != process_) return;  // a child of the program has no reporter
  is_ending_ = true;
  eventfd_write(waker_, 1);
}

void Reporter::await_last_report() {
  if (getpid() == process_) is_done_.wait_for(kLongestLastReport);
}

}  // namespace spikehelm::tap
