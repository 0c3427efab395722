// A round trip with one move and one question, beside gRPC alone carrying as many bytes.
#include "tests/bench/echo/cases.h"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/tick_encoder.h"
#include "proto/wire/byte_buffer.h"
#include "tests/bench/echo/bare_call.h"
#include "tests/bench/lineup.h"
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
  const internal::EncodedTick encoded =
      internal::TickEncoder(world.name(), world.epoch()).Encode(internal::Access::Data(tick));
  wire::Writer whole;
  for (const wire::Writer& part : encoded.parts) whole.PutRaw(part.view());
  core::Field more = wire::schema::TickRequest::kMore;
  more.optional = true;
  if (encoded.parts.size() > 1) whole.Put(more, false);
  Sizes sizes{wire::TakeBuffer(whole)};
  BareCall call(sidecar.address());
  wire::TickReply part;
  for (const grpc::ByteBuffer* bytes = &call.Exchange(sizes.request); wire::Parse(*bytes, part);
       bytes = &call.ReadMore()) {
    sizes.reply_bytes += bytes->Length();
    if (!part.more) break;
  }
  return sizes;
}

class Echo : public Contender {
 public:
  Echo(const char* kind, Sizes sizes)
      : sizes_(std::move(sizes)),
        address_("unix:" + directory_.File("echo.sock")),
        server_({ThisProgram().replace_filename("ambit_echo"), address_, kind,
                 std::to_string(sizes_.reply_bytes)}),
        call_(address_) {}

  void RunTick() override {
    if (call_.Exchange(sizes_.request).Length() == sizes_.reply_bytes) return;
    throw std::runtime_error("echo: a reply has the wrong size");
  }
  uint64_t ReadAnswers() const override { return 0; }
  std::vector<Digest> Digests() const override { return {}; }

 private:
  const Sizes sizes_;
  test::TempDir directory_;
  std::string address_;
  test::Process server_;
  BareCall call_;
};

// The grid is there to check the answers.
constexpr auto kEchoMakers = std::to_array<Maker<RegionWork>>({
    {"ambit-grpc", Role::kCppSdk, MakeAmbitGrpc},
    {"ambit-wire", Role::kWire, OverTheWire<MakeAmbitGrpc>},
    {"grid", Role::kOther, MakeGrid},
    {"echo", Role::kEcho, MakeEcho},
    {"echo-threaded", Role::kEcho, MakeThreadedEcho},
});

void RunRoundTrips(Options options) {
  if (options.ticks == 0) options.ticks = kRoundTrips;
  RegionWork work(options.Shrunk(10'000), 1, 1, Layout::kUniform, Question::kSphere);
  work.scene.Step();
  RunLineup<RegionWork>(kRoundTrip, kEchoMakers, work, work.scene, options);
}

}  // namespace

std::unique_ptr<Contender> MakeEcho(const RegionWork& work, const Options& options) {
  return std::make_unique<Echo>("polled", SampleTick(work, options));
}

std::unique_ptr<Contender> MakeThreadedEcho(const RegionWork& work, const Options& options) {
  return std::make_unique<Echo>("threaded", SampleTick(work, options));
}

std::vector<Case> EchoCases() { return {{kRoundTrip, RunRoundTrips}}; }

}  // namespace ambit::bench
