#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/loadtest/load.h"
#include "core/base/checks.h"

namespace ambit::cli::loadtest {
namespace {

// Names, with values as JSON has them.
using Fields = std::vector<std::pair<std::string, std::string>>;

std::string Whole(uint64_t value) { return absl::StrCat(value); }
std::string Decimal(double value) { return absl::StrFormat("%.3f", value); }
std::string Truth(bool value) { return value ? "true" : "false"; }

void Append(Fields& fields, const Fields& more) {
  fields.insert(fields.end(), more.begin(), more.end());
}

Fields FieldsOf(const Load& load) {
  return {{"scene", absl::StrCat("\"", load.scene, "\"")},
          {"count", Whole(load.count)},
          {"watchers", Whole(load.watchers)},
          {"worlds", Whole(load.worlds)},
          {"clients", Whole(load.clients)},
          {"hz", core::RealText(load.hz)},
          {"seconds", core::RealText(load.seconds)}};
}

Fields FieldsOf(const Counts& counts) {
  return {{"ticks", Whole(counts.ticks)},
          {"p50_ms", Decimal(counts.latency.p50_ms)},
          {"p99_ms", Decimal(counts.latency.p99_ms)},
          {"max_ms", Decimal(counts.latency.max_ms)},
          {"late_ticks", Whole(counts.late_ticks)},
          {"unanswered_ticks", Whole(counts.unanswered_ticks)},
          {"errors", Whole(counts.errors)},
          {"checked_answers", Whole(counts.checked_answers)},
          {"wrong_answers", Whole(counts.wrong_answers)},
          {"gateway_answers", Whole(counts.gateway_answers)}};
}

Fields FieldsOf(const ServerUsage& server) {
  return {{"server_cpu_seconds", Decimal(server.cpu_seconds)},
          {"server_start_rss_mb", Decimal(server.start_rss_mb)},
          {"server_peak_rss_mb", Decimal(server.peak_rss_mb)},
          {"server_final_rss_mb", Decimal(server.final_rss_mb)}};
}

std::string JsonObject(const Fields& fields) {
  const auto format = [](std::string* json, const auto& field) {
    absl::StrAppend(json, "\"", field.first, "\": ", field.second);
  };
  return absl::StrCat("{", absl::StrJoin(fields, ", ", format), "}");
}

}  // namespace

std::string Report(const Score& score, const SearchResult* search, bool interrupted, bool json) {
  Fields fields = FieldsOf(score.load);
  Append(fields, FieldsOf(score.total));
  Append(fields, {{"shared_memory_ticks", Whole(score.shared_memory_ticks)},
                  {"outages", Whole(score.outages)},
                  {"checked_after_outage", Whole(score.checked_after_outage)},
                  {"held", Truth(score.held())},
                  {"interrupted", Truth(interrupted)},
                  {"round_trip_mean_ms", Decimal(score.round_trip.mean_ms)},
                  {"round_trip_p50_ms", Decimal(score.round_trip.p50_ms)},
                  {"started_at", Decimal(score.started_at)},
                  {"client_cpu_seconds", Decimal(score.client_cpu_seconds)}});
  if (score.server) Append(fields, FieldsOf(*score.server));
  if (search != nullptr) {
    Append(fields, {{"largest_count", Whole(search->largest_count)},
                    {"largest_watchers", Whole(search->largest_watchers)},
                    {"search_steps", Whole(search->steps)},
                    {"search_capped", Truth(search->capped)}});
  }
  if (!json) {
    std::string text;
    for (const auto& [name, value] : fields) {
      absl::StrAppend(&text, name, ": ", absl::StrReplaceAll(value, {{"\"", ""}}), "\n");
    }
    return text;
  }
  std::vector<std::string> seconds;
  seconds.reserve(score.timeline.size());
  for (const Counts& counts : score.timeline) {
    Fields second = {{"second", Whole(seconds.size())}};
    Append(second, FieldsOf(counts));
    seconds.push_back(JsonObject(second));
  }
  fields.emplace_back("timeline", absl::StrCat("[", absl::StrJoin(seconds, ", "), "]"));
  return absl::StrCat(JsonObject(fields), "\n");
}

}  // namespace ambit::cli::loadtest
