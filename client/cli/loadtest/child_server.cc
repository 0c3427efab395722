#include "client/cli/loadtest/child_server.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/status.h"

namespace ambit::cli::loadtest {
namespace {

constexpr int kMostRestarts = 10;
constexpr std::chrono::seconds kStartTimeout(60);
constexpr std::chrono::milliseconds kStartPollPause(10);
constexpr int kExitCannotExecute = 127;

// Other settings, such as a port or a token file, are meant for another server than this.
std::vector<char*> ChildEnvironment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("AMBIT_") || text.starts_with("AMBIT_MAX_"))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

std::string DescribeEnd(int wait_status) {
  return WIFSIGNALED(wait_status)
             ? absl::StrCat("the server ended with signal ", WTERMSIG(wait_status))
             : absl::StrCat("the server ended with status ", WEXITSTATUS(wait_status));
}

}  // namespace

ChildServer::ChildServer(std::string folder, const ServerFlags& flags)
    : folder_(std::move(folder)),
      address_(absl::StrCat("unix:", folder_, std::string(kSocketName))),
      arguments_{"ambit",       "serve",       "--listen",  address_,
                 "--log-level", "error",       "--threads", absl::StrCat(flags.threads),
                 "--distance",  flags.distance} {}

absl::StatusOr<std::unique_ptr<ChildServer>> ChildServer::Start(const ServerFlags& flags) {
  AMBIT_ASSIGN_OR_RETURN(std::string folder, MakeSocketFolder());
  std::unique_ptr<ChildServer> server(new ChildServer(std::move(folder), flags));
  AMBIT_RETURN_IF_ERROR(server->Spawn());
  AMBIT_RETURN_IF_ERROR(server->AwaitAnswer());
  return server;
}

ChildServer::~ChildServer() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);  // It has nothing to save, and may be paused.
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

absl::Status ChildServer::Spawn() {
  std::error_code error;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return absl::UnavailableError("cannot find this program: " + error.message());
  std::vector<char*> arguments;
  arguments.reserve(arguments_.size() + 1);
  for (std::string& argument : arguments_) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const std::vector<char*> environment = ChildEnvironment();

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    return absl::UnavailableError(absl::StrCat("cannot start a server: ", std::strerror(errno)));
  }
  if (child == 0) {
    // In a group of its own, it is spared the Ctrl-C that asks for the report.
    setpgid(0, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
      execve(program.c_str(), arguments.data(), environment.data());
    }
    _exit(kExitCannotExecute);
  }
  pid_ = child;
  cpu_seconds_counted_ = 0;
  return absl::OkStatus();
}

absl::Status ChildServer::AwaitAnswer() {
  const Clock::time_point deadline = Clock::now() + kStartTimeout;
  while (true) {
    if (const std::optional<int> end = Reap()) {
      return absl::UnavailableError(absl::StrCat(DescribeEnd(*end), " before it answered"));
    }
    const Status status = Client(address_).GetServerInfo().status();
    if (status.ok() || Clock::now() > deadline) return FromSdk(status);
    std::this_thread::sleep_for(kStartPollPause);
  }
}

std::optional<int> ChildServer::Reap() {
  int wait_status = 0;
  if (pid_ == 0 || waitpid(pid_, &wait_status, WNOHANG) == 0) return std::nullopt;
  pid_ = 0;
  return wait_status;
}

void ChildServer::StartMeasuring() {
  Measure();
  usage_.cpu_seconds = 0;
  usage_.start_rss_mb = usage_.final_rss_mb;
}

absl::Status ChildServer::Tend() {
  Measure();
  const std::optional<int> end = Reap();
  if (!end) return absl::OkStatus();
  const bool crashed = WIFSIGNALED(*end) ? WTERMSIG(*end) != SIGKILL : WEXITSTATUS(*end) != 0;
  absl::Status status = crashed ? absl::InternalError(DescribeEnd(*end)) : absl::OkStatus();
  if (restarts_++ < kMostRestarts) status.Update(Spawn());
  return status;
}

void ChildServer::Measure() {
  if (pid_ == 0) return;
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &time) == 0) {
    const double seconds =
        ToSeconds(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
    usage_.cpu_seconds += seconds - std::exchange(cpu_seconds_counted_, seconds);
  }
  std::ifstream status(absl::StrCat("/proc/", pid_, "/status"));
  for (std::string line; std::getline(status, line);) {
    const auto megabytes = [&] { return std::strtod(&line[line.find(':') + 1], nullptr) / 1024; };
    if (line.starts_with("VmRSS:")) usage_.final_rss_mb = megabytes();
    if (line.starts_with("VmHWM:")) usage_.peak_rss_mb = std::max(usage_.peak_rss_mb, megabytes());
  }
}

}  // namespace ambit::cli::loadtest
