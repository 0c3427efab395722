// An SDK in another language, whose program times its own ticks. ../README.md has the protocol.
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/bench/region/contenders.h"
#include "tests/bench/sidecar.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::bench {
namespace {

// A shell command, with pipes to its standard input and from its standard output.
class Child {
 public:
  Child(const std::string& command, const std::string& server)
      : process_({"/bin/sh", "-c", "exec <\"$1\" >\"$2\"; " + command, "sh", MakePipe("in"),
                  MakePipe("out")},
                 {.environment = {{"AMBIT_SERVER", server}}}),
        input_(Open("in", "we")),
        output_(Open("out", "re")) {
    std::signal(SIGPIPE, SIG_IGN);  // A child that has died is reported with its own message.
  }
  ~Child() {
    input_.reset();
    output_.reset();
    process_.Wait();
  }

  template <typename T>
  void Write(std::span<const T> values) {
    const size_t written = std::fwrite(values.data(), sizeof(T), values.size(), input_.get());
    if (written != values.size() || std::fflush(input_.get()) != 0) Fail();
  }

  template <typename T>
  std::vector<T> Read(size_t count) {
    std::vector<T> values(count);
    if (count > 0 && std::fread(values.data(), sizeof(T), count, output_.get()) != count) Fail();
    return values;
  }

 private:
  using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

  std::string MakePipe(const char* name) const {
    std::string path = directory_.File(name);
    if (mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0) throw std::runtime_error("mkfifo: " + path);
    return path;
  }

  File Open(const char* name, const char* mode) const {
    File file(std::fopen(directory_.File(name).c_str(), mode));
    if (!file) throw std::runtime_error("fopen: " + directory_.File(name));
    return file;
  }

  [[noreturn]] void Fail() {
    input_.reset();
    throw std::runtime_error("the command of --sdk stopped: " + process_.Wait().err);
  }

  test::TempDir directory_;
  test::Process process_;
  File input_;
  File output_;
};

class OtherSdk : public Contender {
 public:
  OtherSdk(const std::string& command, const RegionWork& work, const Options& options)
      : work_(work), sidecar_(options), child_(command, sidecar_.address()) {
    child_.Write<uint64_t>(std::array{work.scene.size(), work.askers.size()});
    child_.Write<double>(std::array{kEntityRadius, kSightRadius});
    child_.Write<uint64_t>(work.askers);
    child_.Write(work.scene.positions());
  }

  void RunTick() override {
    child_.Write(work_.scene.positions());
    time_ = child_.Read<TickTime>(1)[0];
    digests_.clear();
    for (const uint32_t count : child_.Read<uint32_t>(work_.askers.size())) {
      digests_.push_back(Digest::Of(child_.Read<uint64_t>(count)));
    }
  }
  std::optional<TickTime> own_time() const override { return time_; }
  uint64_t ReadAnswers() const override { return 0; }
  std::vector<Digest> Digests() const override { return digests_; }

 private:
  const RegionWork& work_;
  Sidecar sidecar_;
  Child child_;
  TickTime time_ = {};
  std::vector<Digest> digests_;
};

std::unique_ptr<Contender> Make(const std::string& language, const RegionWork& work,
                                const Options& options) {
  const auto command = options.sdk_commands.find(language);
  if (command == options.sdk_commands.end()) {
    std::cerr << "ambit-" << language << ": skipped, since --sdk gave no command for it\n";
    return nullptr;
  }
  return std::make_unique<OtherSdk>(command->second, work, options);
}

}  // namespace

std::unique_ptr<Contender> MakeAmbitPython(const RegionWork& work, const Options& options) {
  return Make("python", work, options);
}

std::unique_ptr<Contender> MakeAmbitCsharp(const RegionWork& work, const Options& options) {
  return Make("csharp", work, options);
}

}  // namespace ambit::bench
