// A client that misuses its shared memory: it rewrites requests while the server reads them, lies
// about where they are and about its counts, discards pages, and hangs up at any point. The server
// must stay sound, give back all it took, and show it nothing of another client's world.
#include <fuzzer/FuzzedDataProvider.h>
#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "core/world/snapshot.h"
#include "server/pipe/served_pipe.h"
#include "server/session/session.h"
#include "tests/core/tree_invariants.h"
#include "tests/fuzz/require.h"

namespace ambit::fuzz {
namespace {

using wire::Direction;

constexpr size_t kEntities = 1'200;  // Enough for a request and a reply to be worth a loan.
constexpr size_t kUsedBytes = size_t{256} << 10;
// The high bytes of every id in the other client's world.
constexpr std::string_view kSecret = "SECRET";

std::string TickBytes(const char* world, uint64_t first_id, bool upserts, bool more) {
  wire::TickRequest tick{.more = more, .world = world};
  for (size_t i = 0; i < kEntities; ++i) {
    (upserts ? tick.upserts.ids : tick.moves.ids.Own()).push_back(first_id + i);
    std::vector<double>& positions = upserts ? tick.upserts.positions : tick.moves.positions;
    positions.insert(positions.end(), {static_cast<double>(i), upserts ? 0.0 : 1.0});
  }
  tick.queries.push_back({.fields = {.positions = true}});
  wire::Writer writer;
  writer.PutFields(tick);
  return std::string(writer.view());
}

// Returns false if the call must end.
bool Serve(std::string_view bytes, server::Engine& engine, server::Session& session,
           absl::FunctionRef<void()> release, server::PartSink sink) {
  wire::TickRequest& part = session.NextPart();
  const server::RequestInfo info =
      server::ReadRequest(engine, server::Right::kWrite, {&bytes, 1}, session.earlier_parts(),
                          [&](wire::Reader& reader) { return reader.Read(part); });
  release();
  return info.well_formed && session.Receive(info, sink);
}

class HostileClient {
 public:
  explicit HostileClient(wire::Descriptor socket) : socket_(std::move(socket)) {
    wire::Descriptor file;
    Require(wire::ReceiveNonce(socket_, &file).has_value(), "the server sends its proof");
    memory_ = wire::SharedMemory::Map(file);
    Require(memory_ != nullptr && ftruncate(file.get(), 0) != 0, "the memory cannot be shrunk");
    memory_->state(Direction::kReplies).held = 0;
    reader_ = std::jthread([this] {
      std::array<char, 4096> bytes;
      for (ssize_t size = 0; (size = recv(socket_.get(), bytes.data(), bytes.size(), 0)) > 0;) {
        heard_.append(bytes.data(), size);
      }
    });
  }

  void Play(FuzzedDataProvider& input) {
    static const std::array kTicks = {TickBytes("own", 0, true, false),
                                      TickBytes("own", 0, false, false),
                                      TickBytes("own", 0, false, true)};
    // It earns the room in which later requests may lie.
    SendInline(kTicks[0]);
    while (memory_->state(Direction::kRequests).room == 0) std::this_thread::yield();
    for (int step = 0; step < 12 && input.remaining_bytes() > 0; ++step) {
      const std::string& tick = kTicks[input.ConsumeIntegral<uint8_t>() % kTicks.size()];
      const auto direction = static_cast<Direction>(input.ConsumeBool());
      switch (input.ConsumeIntegralInRange(0, 7)) {
        case 0:
          SendInline(tick);
          break;
        case 1:
          SendFrame({input.ConsumeIntegral<uint32_t>() >> input.ConsumeIntegralInRange(0, 31),
                     input.ConsumeIntegral<uint32_t>() >> input.ConsumeIntegralInRange(0, 31)});
          break;
        case 2:
          memory_->state(direction).held = input.ConsumeIntegral<uint32_t>();
          memory_->state(direction).room = input.ConsumeIntegral<uint32_t>();
          break;
        case 3:
          memory_->Discard(direction);
          break;
        case 4:
          Rewrite(direction, input.ConsumeIntegral<uint32_t>(),
                  1 + tick.size() / (1 + input.ConsumeIntegral<uint8_t>()));
          break;
        default:
          SendShared(tick, input.ConsumeIntegral<uint8_t>());
      }
    }
    shutdown(socket_.get(), input.ConsumeBool() ? SHUT_RDWR : SHUT_WR);
  }

  // Call it once the server has stopped, and before it discards the memory.
  void CheckWhatItSaw() {
    rewriter_ = {};
    reader_.join();
    for (const std::string_view seen : {std::string_view(heard_),
                                        {memory_->bytes(Direction::kReplies), kUsedBytes},
                                        {memory_->bytes(Direction::kRequests), kUsedBytes}}) {
      Require(seen.find(kSecret) == std::string_view::npos, "it sees nothing of another client");
    }
    memory_->state(Direction::kReplies).held = 0;  // Or the server would wait for it to read.
  }

 private:
  void SendFrame(wire::Frame frame) const {
    send(socket_.get(), &frame, sizeof(frame), MSG_NOSIGNAL);
  }
  void SendInline(const std::string& tick) const {
    SendFrame({.size = static_cast<uint32_t>(tick.size())});
    send(socket_.get(), tick.data(), tick.size(), MSG_NOSIGNAL);
  }
  void SendShared(const std::string& tick, uint32_t offset) const {
    ++memory_->state(Direction::kRequests).held;
    tick.copy(memory_->bytes(Direction::kRequests) + offset, tick.size());
    SendFrame({static_cast<uint32_t>(tick.size()), offset});
  }

  // From now on, changes one of the first `span` bytes at a time and changes it back, so that the
  // server often finds a request good at one moment and bad at the next.
  void Rewrite(Direction direction, uint32_t seed, size_t span) {
    rewriter_ = std::jthread([=, this](const std::stop_token& stop) {
      volatile char* const bytes = memory_->bytes(direction);
      for (std::minstd_rand random(seed); !stop.stop_requested();) {
        volatile char& byte = bytes[random() % span];
        const char was = byte;
        byte = static_cast<char>(random());
        for (int i = 0; i < 200 && !stop.stop_requested(); ++i) static_cast<void>(random());
        byte = was;
      }
    });
  }

  const wire::Descriptor socket_;
  std::shared_ptr<wire::SharedMemory> memory_;
  std::string heard_;
  std::jthread reader_;
  std::jthread rewriter_;
};

void CheckWorld(core::World& world) {
  const core::World::View view = world.Read();
  const absl::Status sound = Validate(view->tree());
  Require(sound.ok(), sound.ToString());
}

void Run(FuzzedDataProvider input) {
  server::Engine engine(
      1, {},
      {.memory = size_t{8} << 30, .entities = 10'000, .questions = 100, .result_rows = 10'000});
  const auto own = *engine.worlds.Create("own", {.dimensions = 2});
  const auto others = *engine.worlds.Create("others", {.dimensions = 2});
  static const std::string kOthersTick = [] {
    uint64_t first_id = 0;
    std::memcpy(reinterpret_cast<char*>(&first_id) + 2, kSecret.data(), kSecret.size());
    return TickBytes("others", first_id, true, false);
  }();
  const auto tick_the_other_world = [&] {
    server::Session session(engine);
    Serve(kOthersTick, engine, session, [] {}, [](wire::Writer&) { return true; });
    Require(session.refusal().ok() && others->Summarize().entities == kEntities,
            "another client is served");
  };
  {
    std::array<int, 2> ends;
    Require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there are descriptors");
    server::ServedPipe pipe(engine, server::Right::kWrite, wire::kArenaBytes, [] { return false; });
    Require(pipe.Open(wire::Descriptor(ends[0]), {}), "there is memory");
    HostileClient client{wire::Descriptor(ends[1])};
    tick_the_other_world();
    std::jthread playing([&] { client.Play(input); });
    server::Session session(engine);
    session.ReplyIn(pipe.lender());
    for (absl::StatusOr<std::string_view> bytes; (bytes = pipe.Receive()).ok();) {
      if (!Serve(
              *bytes, engine, session, [&] { pipe.Release(); },
              [&](wire::Writer& part) { return pipe.Send(part); })) {
        break;
      }
      CheckWorld(*own);
    }
    pipe.Shut();
    playing.join();
    client.CheckWhatItSaw();
  }
  tick_the_other_world();
  CheckWorld(*others);
  Require(engine.pipes.total() + engine.shared_bytes.total() + engine.arriving_bytes.total() == 0,
          "all that the call took is given back");
}

}  // namespace
}  // namespace ambit::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ambit::fuzz::Run({data, size});
  return 0;
}
