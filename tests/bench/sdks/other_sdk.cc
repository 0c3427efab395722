#include "tests/bench/sdks/other_sdk.h"

#include <sys/stat.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tests/bench/sidecar.h"
#include "tests/bench/watch/contenders.h"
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
    if (values.empty()) return;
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

// What a program is to send in one tick.
struct Orders {
  std::span<const uint64_t> removed = {};
  std::vector<uint64_t> upserted = {};
  std::vector<uint64_t> tags = {};
  std::vector<float> positions = {};
  std::vector<float> radii = {};
  std::span<const uint64_t> moved = {};
  std::span<const float> moved_positions = {};
  std::span<const uint64_t> anchors = {};
  std::span<const uint64_t> watch_keys = {};  // One for each anchor, or none to ask.
  double reach = 0;
  double leave_margin = 0;
  size_t watch_key_bound = 0;  // 0 if there are no watches.

  void Upsert(uint64_t id, const Vec3& position, float radius, uint64_t mask) {
    upserted.push_back(id);
    positions.insert(positions.end(), position.begin(), position.end());
    radii.push_back(radius);
    tags.push_back(mask);
  }
};

class OtherSdk : public Contender {
 public:
  OtherSdk(const std::string& command, const Orders& first, std::function<Orders()> next,
           const Options& options)
      : next_(std::move(next)), sidecar_(options), child_(command, sidecar_.address()) {
    Play(first);
  }

  void RunTick() override { Play(next_()); }
  std::optional<TickTime> own_time() const override { return time_; }
  uint64_t ReadAnswers() const override { return 0; }
  std::vector<Digest> Digests() const override { return digests_; }

 private:
  void Play(const Orders& orders) {
    child_.Write<uint64_t>(std::array{orders.removed.size(), orders.upserted.size(),
                                      orders.moved.size(), orders.anchors.size(),
                                      orders.watch_keys.size()});
    child_.Write<double>(std::array{orders.reach, orders.leave_margin});
    for (const std::span<const uint64_t> ids : {orders.removed,
                                                {orders.upserted},
                                                {orders.tags},
                                                orders.moved,
                                                orders.anchors,
                                                orders.watch_keys}) {
      child_.Write(ids);
    }
    for (const std::span<const float> reals :
         {{orders.positions}, {orders.radii}, orders.moved_positions})
      child_.Write(reals);

    time_ = child_.Read<TickTime>(1)[0];
    const std::vector<uint64_t> sizes = child_.Read<uint64_t>(2);
    const auto counts = child_.Read<uint32_t>(sizes[0]);
    const auto ids = child_.Read<uint64_t>(sizes[1]);
    if (orders.watch_key_bound > 0) {
      const auto keys = child_.Read<uint64_t>(counts.size());
      const auto changes = child_.Read<Change>(ids.size());
      digests_ = DigestsOfEvents(Events{keys, counts, ids, changes}, orders.watch_key_bound);
      return;
    }
    const std::vector<uint32_t> indexes(ids.begin(), ids.end());
    digests_.clear();
    for (size_t question = 0, row = 0; question < counts.size(); row += counts[question++]) {
      digests_.push_back(Digest::Of(std::span(indexes).subspan(row, counts[question])));
    }
  }

  const std::function<Orders()> next_;
  Sidecar sidecar_;
  Child child_;
  TickTime time_ = {};
  std::vector<Digest> digests_;
};

std::unique_ptr<Contender> Start(Language language, const Orders& first,
                                 std::function<Orders()> next, const Options& options) {
  const std::string name = std::array{"c", "csharp", "python"}[static_cast<size_t>(language)];
  const auto command = options.sdk_commands.find(name);
  if (command == options.sdk_commands.end()) {
    std::cerr << "ambit-" << name << ": skipped, since --sdk gave no command for it\n";
    return nullptr;
  }
  return std::make_unique<OtherSdk>(command->second, first, std::move(next), options);
}

}  // namespace

std::unique_ptr<Contender> StartOtherSdk(Language language, const RegionWork& work,
                                         const Options& options) {
  Orders first;
  for (size_t i = 0; i < work.scene.size(); ++i)
    first.Upsert(i, work.scene.positions()[i], kEntityRadius, 0);
  const auto next = [&work] {
    return Orders{.moved = work.scene.moved_ids(),
                  .moved_positions = work.scene.moved_coordinates(),
                  .anchors = work.askers,
                  .reach = kSightRadius};
  };
  return Start(language, first, next, options);
}

std::unique_ptr<Contender> StartOtherSdk(Language language, const Zone& zone,
                                         const Options& options) {
  const auto next = [&zone] {
    const Zone::Frame& frame = zone.frame();
    const bool views = zone.question() == ZoneQuestion::kViews;
    Orders orders{.removed = frame.despawned_ids,
                  .moved = frame.moved_ids,
                  .moved_positions = frame.moved_coordinates,
                  .anchors = frame.asker_ids,
                  .watch_keys = views ? frame.watch_keys : std::span<const uint64_t>(),
                  .reach = views ? kViewRadius : kNearRadius,
                  .leave_margin = kLeaveMargin,
                  .watch_key_bound = views ? zone.watch_key_bound() : 0};
    for (const uint32_t slot : frame.spawned_slots) {
      const Zone::Entity& entity = zone.entities()[slot];
      orders.Upsert(entity.id(), entity.position, entity.radius, entity.tags());
    }
    return orders;
  };
  return Start(language, next(), next, options);
}

}  // namespace ambit::bench
