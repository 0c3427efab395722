// Redis GEO over a Unix socket, with a whole tick in one pipeline. GEO knows nothing of height and
// rounds positions, so it finds candidates on the ground and the client tests them.
#include <hiredis/hiredis.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tests/bench/region/contenders.h"
#include "tests/bench/region/peer.h"
#include "tests/harness/process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::bench {
namespace {

// The scene lies by the equator, where a degree is the same length both ways.
constexpr double kMetersPerUnit = 10;
constexpr double kDegreesPerUnit = kMetersPerUnit / 111'226.3;
constexpr double kRoundingMeters = 1;

std::optional<std::filesystem::path> FindOnPath(std::string_view program) {
  const char* path = std::getenv("PATH");
  std::istringstream directories(path == nullptr ? "" : path);
  for (std::string directory; std::getline(directories, directory, ':');) {
    std::filesystem::path candidate = std::filesystem::path(directory) / program;
    std::error_code unreadable;
    if (std::filesystem::exists(candidate, unreadable)) return candidate;
  }
  return std::nullopt;
}

std::string Degrees(float units) {
  std::array<char, 32> text;
  const double degrees = units * kDegreesPerUnit;
  return {text.data(),
          std::to_chars(text.begin(), text.end(), degrees, std::chars_format::fixed, 7).ptr};
}

class Redis : public Contender {
 public:
  Redis(const RegionWork& work, const std::filesystem::path& program)
      : work_(work),
        socket_(directory_.File("redis.sock")),
        server_({program, "--port", "0", "--unixsocket", socket_, "--save", "", "--dir",
                 directory_.path()}),
        hits_(work.scene.size()) {
    if (work.question != Question::kSphere || !work.scene.all_move()) {
      throw std::logic_error("redis: only spheres in a scene where all move are supported");
    }
    if (!server_.WaitForOutput("eady to accept connections")) {  // Versions differ in case.
      throw std::runtime_error("redis: the server did not start: " + server_.out());
    }
    connection_.reset(redisConnectUnix(socket_.c_str()));
    if (connection_ == nullptr || connection_->err != 0) {
      throw std::runtime_error("redis: cannot connect to " + socket_);
    }
  }

  void RunTick() override {
    const std::span<const Vec3> positions = work_.scene.positions();
    // Filling an empty set is quicker than changing every member of a full one.
    Send({"DEL", "scene"});
    std::vector<std::string> add = {"GEOADD", "scene"};
    add.reserve(add.size() + 3 * positions.size());
    for (const uint64_t id : work_.scene.moved_ids()) {
      add.push_back(Degrees(positions[id][0]));
      add.push_back(Degrees(positions[id][1]));
      add.push_back(std::to_string(id));
    }
    Send(add);
    const std::string meters =
        std::to_string(SphereProbe::reach() * kMetersPerUnit + kRoundingMeters);
    for (const uint64_t asker : work_.askers) {
      Send({"GEOSEARCH", "scene", "FROMMEMBER", std::to_string(asker), "BYRADIUS", meters, "m"});
    }

    Receive();
    Receive();
    hits_.Clear();
    for (const uint64_t asker : work_.askers) {
      const SphereProbe probe(positions[asker]);
      const ReplyPointer reply = Receive();
      HitWriter writer = hits_.BeginAnswer();
      for (const redisReply* member : std::span(reply->element, reply->elements)) {
        uint32_t id = 0;
        std::from_chars(member->str, member->str + member->len, id);
        writer.AddIf(probe.Selects(positions[id]), id);
      }
      hits_.EndAnswer(writer);
    }
  }

  uint64_t ReadAnswers() const override { return hits_.Sum(); }
  std::vector<Digest> Digests() const override { return hits_.Digests(); }

 private:
  using ReplyPointer = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

  // Queues a command. The queue is written when a reply is first wanted.
  void Send(const std::vector<std::string>& command) {
    words_.clear();
    for (const std::string& word : command) words_.push_back(word.c_str());
    Check(redisAppendCommandArgv(connection_.get(), words_.size(), words_.data(), nullptr));
  }

  ReplyPointer Receive() {
    void* received = nullptr;
    Check(redisGetReply(connection_.get(), &received));
    ReplyPointer reply(static_cast<redisReply*>(received), freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) Fail(reply->str);
    return reply;
  }

  void Check(int status) const {
    if (status != REDIS_OK) Fail(connection_->errstr);
  }
  [[noreturn]] static void Fail(const std::string& reason) {
    throw std::runtime_error("redis: " + reason);
  }

  const RegionWork& work_;
  test::TempDir directory_;
  std::string socket_;
  test::Process server_;
  std::unique_ptr<redisContext, decltype(&redisFree)> connection_{nullptr, redisFree};
  std::vector<const char*> words_;
  HitLists hits_;
};

}  // namespace

std::unique_ptr<Contender> MakeRedis(const RegionWork& work, const Options& /*options*/) {
  const std::optional<std::filesystem::path> program = FindOnPath("redis-server");
  if (!program.has_value()) {
    std::cerr << "redis: skipped, since redis-server is not on the PATH\n";
    return nullptr;
  }
  return std::make_unique<Redis>(work, *program);
}

}  // namespace ambit::bench
