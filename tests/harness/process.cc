#include "tests/harness/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace ambit::test {
namespace {

std::vector<std::string> Environment(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    const std::string name = entry.substr(0, entry.find('='));
    if (!name.starts_with("AMBIT_") && !added.contains(name)) entries.push_back(entry);
  }
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

template <typename Condition>
void PollUntil(std::chrono::milliseconds timeout, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

Process::Process(std::vector<std::string> arguments, const ProcessOptions& options) {
  const std::string in = streams_.Write("in", options.input);
  const std::string out = streams_.Write("out", "");
  const std::string err = streams_.Write("err", "");
  std::vector<std::string> environment = Environment(options.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  const int error =
      posix_spawn(&pid_, arguments.at(0).c_str(), &actions, nullptr,
                  NullTerminated(arguments).data(), NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::system_category(), arguments[0]);
}

Process::~Process() { Kill(); }

bool Process::Running() {
  Reap(WNOHANG);
  return !exit_code_;
}

void Process::Signal(int signal) {
  if (Running()) kill(pid_, signal);
}

std::string Process::out() const { return ReadFile(streams_.File("out")); }
std::string Process::err() const { return ReadFile(streams_.File("err")); }

bool Process::WaitForOutput(std::string_view text, std::chrono::milliseconds timeout) {
  const auto written = [&] {
    return out().find(text) != std::string::npos || err().find(text) != std::string::npos;
  };
  PollUntil(timeout, [&] { return written() || !Running(); });
  return written();
}

ProcessResult Process::Wait(std::chrono::milliseconds timeout) {
  PollUntil(timeout, [this] { return !Running(); });
  Kill();
  return {exit_code_.value(), out(), err()};
}

void Process::Reap(int wait_flags) {
  if (exit_code_) return;
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, wait_flags)) != pid_) return;
  exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void Process::Kill() {
  Signal(SIGKILL);
  Reap(0);
}

ProcessResult RunProcess(std::vector<std::string> arguments, const ProcessOptions& options) {
  return Process(std::move(arguments), options).Wait();
}

}  // namespace ambit::test
