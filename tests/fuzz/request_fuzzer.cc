// Plays a script of requests against the server's sessions. After each, the tree is sound and finds
// every entity, and a refusal has a reason and has changed nothing.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <thread>

#include "core/world/snapshot.h"
#include "google/protobuf/stubs/logging.h"
#include "google/protobuf/text_format.h"
#include "script.pb.h"
#include "server/codec/world_info.h"
#include "server/session/recovery.h"
#include "server/session/session.h"
#include "server/session/subscriber.h"
#include "tests/core/tree_invariants.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/require.h"
#include "tests/server/protobuf_adapter.h"

namespace ambit::fuzz {
namespace {

using google::protobuf::TextFormat;
using test::ToWire;

constexpr const char* kWorld = "w";

// Small, so that they are reached, and so that no input is slow.
constexpr server::ServerLimits kLimits = {.entities = 200,
                                          .owners = 3,
                                          .watches = 40,
                                          .watch_members = 1'000,
                                          .queued_updates = 2,
                                          .questions = 300,
                                          .answer_rows = 2'000,
                                          .result_rows = 5'000,
                                          .pairs = 2'000,
                                          .reply_part_bytes = 512};

template <typename Request>
Request OnTheWorld(Request request) {
  if (request.world().empty()) request.set_world(kWorld);
  return request;
}

class Player {
 public:
  Player() : engine_(1, {}, kLimits) {
    for (auto& stream : streams_) Reconnect(stream);
  }
  ~Player() {
    if (subscriber_) subscriber_->End(absl::CancelledError());
  }

  void Play(const Script& script) {
    // Text can give a string that is not UTF-8, which would make its request malformed.
    if (!Script().ParseFromString(script.SerializeAsString())) return;
    const auto settings = server::DecodeSettings(ToWire<wire::CreateWorldRequest>(script.world()));
    if (!settings.ok()) return;
    const auto world = engine_.worlds.Create(kWorld, *settings);
    if (!world.ok()) return;
    world_ = *world;
    for (const Step& step : script.steps()) {
      // A call that waits for another client gives up.
      patience_ends_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
      Take(step);
      CheckWorld();
    }
  }

 private:
  using Stream = std::optional<server::Session>;

  std::function<bool()> Cancelled() {
    return [this] { return std::chrono::steady_clock::now() > patience_ends_; };
  }

  void Reconnect(Stream& stream) { stream.emplace(engine_, Cancelled()); }

  void Take(const Step& step) {
    Stream& stream = streams_[step.second_stream()];
    switch (step.call_case()) {
      case Step::kTick:
        return Tick(OnTheWorld(step.tick()), step.damage(), stream);
      case Step::kTickOnce: {
        v1::TickReply reply;
        NoteGrace(step.tick_once());
        return test::TickOnce(engine_, OnTheWorld(step.tick_once()), reply).IgnoreError();
      }
      case Step::kAsk:
        return test::Ask(engine_, OnTheWorld(step.ask()), [](const v1::TickReply&) { return true; })
            .IgnoreError();
      case Step::kResume: {
        wire::ResumeReply reply;
        timers_ = true;
        return server::Resume(engine_, ToWire<wire::ResumeRequest>(step.resume()), reply)
            .IgnoreError();
      }
      case Step::kSubscribe:
        return Subscribe(ToWire<wire::SubscribeRequest>(OnTheWorld(step.subscribe())));
      default:
        return Reconnect(stream);
    }
  }

  void NoteGrace(const v1::TickRequest& tick) {
    timers_ |= tick.has_grace() || tick.has_recovery();
  }

  void Tick(v1::TickRequest tick, uint32_t damage, Stream& stream) {
    if (tick.has_recovery() && tick.recovery().instance() == 0) {
      tick.mutable_recovery()->set_instance(engine_.instance);
    }
    std::string bytes = tick.SerializeAsString();
    std::minstd_rand random(damage);
    for (uint32_t i = 0; damage != 0 && i <= damage % 3; ++i) {
      const size_t at = random() % bytes.size();
      bytes[at] = static_cast<char>(random());
    }
    if (!tick.ParseFromString(bytes)) return;
    NoteGrace(tick);

    const uint64_t version = world_->Summarize().version;
    const bool open = test::Receive(engine_, *stream, tick, [&](const v1::TickReply& reply) {
      Require(reply.ByteSizeLong() < server::kMaxReplyBytes, "a stock client can take each part");
      if (!reply.has_error()) return true;
      Require(!reply.error().message().empty(), "a refusal has a reason");
      Require(timers_ || world_->Summarize().version == version, "a refusal changes nothing");
      return true;
    });
    if (!open) Reconnect(stream);
  }

  void Subscribe(const wire::SubscribeRequest& request) {
    if (subscriber_) return subscriber_->Receive(request);
    auto opened = server::Subscriber::Open(engine_, request, Cancelled());
    if (!opened.ok()) return;
    subscriber_ = *std::move(opened);
    sender_ = std::jthread([this] {
      subscriber_
          ->SendUpdates([](wire::Writer& part) {
            test::ToProtobuf<v1::Update>(part);
            return true;
          })
          .IgnoreError();
    });
  }

  void CheckWorld() {
    RequireOk(Validate(world_->Read()->tree()));
    core::Tick tick;
    tick.queries.push_back({.region = {core::AllOf{}}, .count_only = true});
    core::TickResult result;
    if (!counter_.Run(*world_, tick, result).ok()) return;
    const core::World::Summary summary = world_->Summarize();
    Require(summary.version != result.version || result.answers[0][0].count == summary.entities,
            "every entity is found");
  }

  server::Engine engine_;
  std::shared_ptr<core::World> world_;
  std::chrono::steady_clock::time_point patience_ends_;
  bool timers_ = false;  // A grace may run out at any moment, and make a version.
  core::TickRunner counter_{engine_.pool};
  std::array<Stream, 2> streams_;
  std::unique_ptr<server::Subscriber> subscriber_;
  std::jthread sender_;
};

std::optional<Script> ReadScript(const uint8_t* data, size_t size) {
  Script script;
  const std::string text(reinterpret_cast<const char*>(data), size);
  return TextFormat::ParseFromString(text, &script) ? std::optional(script) : std::nullopt;
}

// Returns the size, or 0 if it does not fit.
size_t WriteScript(const Script& script, uint8_t* data, size_t max_size) {
  TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  if (!printer.PrintToString(script, &text) || text.size() > max_size) return 0;
  std::ranges::copy(text, data);
  return text.size();
}

}  // namespace
}  // namespace ambit::fuzz

using ambit::fuzz::ReadScript;
using ambit::fuzz::Script;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const google::protobuf::LogSilencer silence;
  const std::optional<Script> script = ReadScript(data, size);
  // Only a seed can fail this, and would otherwise test nothing without a word.
  ambit::fuzz::Require(script.has_value(), "the input is a script");
  ambit::fuzz::Player().Play(*script);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const google::protobuf::LogSilencer silence;
  Script script = ReadScript(data, size).value_or(Script());
  ambit::fuzz::Mutate(script, seed);
  const size_t written = ambit::fuzz::WriteScript(script, data, max_size);
  return written > 0 ? written : size;
}

// The steps of one script, and then the later steps of another.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t max_size, unsigned seed) {
  Script script = ReadScript(first, first_size).value_or(Script());
  const Script other = ReadScript(second, second_size).value_or(Script());
  for (int i = seed % (other.steps_size() + 1); i < other.steps_size(); ++i) {
    *script.add_steps() = other.steps(i);
  }
  return ambit::fuzz::WriteScript(script, out, max_size);
}
