// A round trip with one move and one question, beside gRPC alone carrying as many bytes.
#include "tests/bench/echo/cases.h"

#include <array>
#include <string>
#include <vector>

#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/tick_encoder.h"
#include "proto/wire/byte_buffer.h"
#include "tests/bench/echo/bare_call.h"
#include "tests/bench/race.h"
#include "tests/bench/region/contenders.h"
#include "tests/bench/report.h"
#include "tests/bench/sidecar.h"

namespace ambit::bench {
namespace {

constexpr const char* kRoundTrip = "round-trip";
constexpr int kRoundTrips = 10'000;

struct Sizes {
  grpc::ByteBuffer request;
  size_t reply_bytes = 0;
};

// A tick as the SDK encodes it, and the size of a real server's reply.
Sizes SampleTick(const RegionWork& work, const Options& options) {
  const Sidecar sidecar(options);
  World world = sidecar.CreateWorld();
  Tick tick = world.NewTick();
  EntityId id = 0;
  for (const Vec3& position : work.scene.positions()) {
    Check(tick.Upsert({.id = id++, .position = position, .radius = kEntityRadius}));
  }
  Checked(world.Run(tick));
  tick.Clear();
  Check(tick.MoveAll(work.scene.moved_ids(), work.scene.moved_coordinates()));
  Checked(tick.Ask(Query(Around(kSightRadius)).ForEach(work.askers).IncludeAnchor()));
  const grpc::ByteBuffer request =
      wire::TakeBuffer(internal::TickEncoder(world.name(), world.epoch())
                           .Encode(internal::Access::Data(tick))
                           .parts[0]);
  return {request, BareCall(sidecar.address()).Exchange(request)};
}

class Echo {
 public:
  Echo(const char* name, const char* kind, const Sizes& sizes)
      : sizes_(sizes),
        address_("unix:" + directory_.File("echo.sock")),
        server_({ThisProgram().replace_filename("ambit_echo"), address_, kind,
                 std::to_string(sizes.reply_bytes)}),
        call_(address_),
        timing_{name, Role::kEcho} {}

  void TimeRoundTrip() {
    const Stopwatch stopwatch;
    const size_t bytes = call_.Exchange(sizes_.request);
    timing_.Add({stopwatch.elapsed_ms(), stopwatch.cpu_ms()});
    if (bytes != sizes_.reply_bytes) throw std::runtime_error("echo: a reply has the wrong size");
  }

  const Timing& timing() const { return timing_; }

 private:
  const Sizes& sizes_;
  test::TempDir directory_;
  std::string address_;
  test::Process server_;
  BareCall call_;
  Timing timing_;
};

void RunRoundTrips(Options options) {
  if (!options.Wants("ambit-grpc")) return;
  if (options.ticks == 0) options.ticks = kRoundTrips;
  RegionWork work(options.Shrunk(10'000), 1, 1, Layout::kUniform, Question::kSphere);
  work.scene.Step();
  const Sizes sizes = SampleTick(work, options);
  std::array echoes = {Echo("echo", "polled", sizes), Echo("echo-threaded", "threaded", sizes)};
  // The grid is there to check the answers.
  const std::array entrants = {Entrant{"ambit-grpc", Role::kCppSdk, MakeAmbitGrpc(work, options)},
                               Entrant{"grid", Role::kOther, MakeGrid(work, options)}};
  const auto advance = [&] {
    work.scene.Step();
    for (Echo& echo : echoes) echo.TimeRoundTrip();
  };
  std::vector<Timing> timings = {Race(entrants, advance, options).front()};
  for (const Echo& echo : echoes) timings.push_back(echo.timing());
  Report(kRoundTrip, timings, options);
}

}  // namespace

std::vector<Case> EchoCases() { return {{kRoundTrip, RunRoundTrips}}; }

}  // namespace ambit::bench
