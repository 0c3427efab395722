#include "server/monitor/log.h"

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"
#include "google/protobuf/stubs/logging.h"
#include "grpc/support/log.h"
#include "spdlog/async.h"
#include "spdlog/sinks/base_sink.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

constexpr size_t kQueuedLines = 1024;
constexpr std::chrono::seconds kFlushPatience(1);

// Marks a message that is already the members of a JSON object, "message" first.
constexpr spdlog::source_loc kJsonMembers{"", -1, ""};

// As --log-level spells it.
const char* LevelName(spdlog::level::level_enum level) {
  if (level <= spdlog::level::debug) return "debug";
  if (level == spdlog::level::info) return "info";
  return level == spdlog::level::warn ? "warn" : "error";
}

class JsonFormatter : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const std::string payload(message.payload.data(), message.payload.size());
    const std::string line =
        absl::StrCat(R"({"time":")",
                     absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(message.time),
                                      absl::UTCTimeZone()),
                     R"(","level":")", LevelName(message.level), "\",",
                     message.source.line == kJsonMembers.line
                         ? payload
                         : absl::StrCat("\"message\":", core::JsonQuoted(payload)),
                     "}\n");
    out.append(line.data(), line.data() + line.size());
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonFormatter>(); }
};

// Writes nothing, and tells when the writing thread has come to a flush.
class FlushSignal : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::future<void> Next() {
    const std::lock_guard lock(mutex_);
    return waiting_.emplace_back().get_future();
  }

 private:
  void sink_it_(const spdlog::details::log_msg& /*message*/) override {}
  void flush_() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) override {
    for (std::promise<void>& promise : waiting_) promise.set_value();
    waiting_.clear();
  }

  std::vector<std::promise<void>> waiting_ ABSL_GUARDED_BY(mutex_);
};

struct LogWriter {
  LogFormat format;
  std::shared_ptr<spdlog::details::thread_pool> thread =
      std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  std::shared_ptr<FlushSignal> flushed = std::make_shared<FlushSignal>();
  std::shared_ptr<spdlog::logger> logger;
};

// Never destroyed: its thread may be stuck in a write at exit, and gRPC's threads outlive main().
std::atomic<LogWriter*> log_writer = nullptr;

void LogFromGrpc(gpr_log_func_args* line) {
  const auto level = line->severity == GPR_LOG_SEVERITY_ERROR  ? spdlog::level::err
                     : line->severity == GPR_LOG_SEVERITY_INFO ? spdlog::level::info
                                                               : spdlog::level::debug;
  Log(level, line->message, {{"source", "grpc"}});
  if (absl::StartsWithIgnoreCase(line->message, "assertion failed")) FlushLog();  // It will abort.
}

void LogFromProtobuf(google::protobuf::LogLevel level, const char* /*file*/, int /*line*/,
                     const std::string& message) {
  Log(level >= google::protobuf::LOGLEVEL_ERROR ? spdlog::level::err : spdlog::level::warn, message,
      {{"source", "protobuf"}});
  if (level == google::protobuf::LOGLEVEL_FATAL) FlushLog();
}

}  // namespace

LogField::LogField(const char* field_name, std::string_view text)
    : name(field_name), json(core::JsonQuoted(text)) {}

LogField::LogField(const char* field_name, double number)
    : name(field_name), json(core::RealText(number)) {}

void Log(spdlog::level::level_enum level, std::string_view message,
         const std::vector<LogField>& fields) {
  const LogWriter* writer = log_writer;
  spdlog::logger& logger = writer != nullptr ? *writer->logger : *spdlog::default_logger_raw();
  if (!logger.should_log(level)) return;
  const bool json = writer != nullptr && writer->format == LogFormat::kJson;
  std::string line =
      json ? absl::StrCat("\"message\":", core::JsonQuoted(message)) : core::Printable(message);
  for (const LogField& field : fields) {
    absl::StrAppend(&line, json ? ",\"" : " ", field.name, json ? "\":" : "=", field.json);
  }
  logger.log(json ? kJsonMembers : spdlog::source_loc(), level, spdlog::string_view_t(line));
}

void StartLog(spdlog::level::level_enum level, LogFormat format) {
  auto* writer = new LogWriter{format};
  const auto output = std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
  if (format == LogFormat::kJson) output->set_formatter(std::make_unique<JsonFormatter>());
  writer->logger = std::make_shared<spdlog::async_logger>(
      "", spdlog::sinks_init_list{output, writer->flushed}, writer->thread,
      spdlog::async_overflow_policy::overrun_oldest);
  writer->logger->set_level(level);
  spdlog::set_default_logger(writer->logger);
  log_writer = writer;
  gpr_set_log_function(LogFromGrpc);
  google::protobuf::SetLogHandler(LogFromProtobuf);
}

void LogOnlyErrors() {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()));
  spdlog::set_level(spdlog::level::err);
}

bool FlushLog() {
  const LogWriter* writer = log_writer;
  if (writer == nullptr) return true;
  const std::future<void> flushed = writer->flushed->Next();
  writer->logger->flush();
  return flushed.wait_for(kFlushPatience) == std::future_status::ready;
}

uint64_t DroppedLogLines() {
  const LogWriter* writer = log_writer;
  return writer == nullptr ? 0 : writer->thread->overrun_counter();
}

}  // namespace ambit::server
