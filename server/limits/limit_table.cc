#include "server/limits/limit_table.h"

#include <algorithm>
#include <array>
#include <climits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/host/quota.h"

namespace ambit::server {
namespace {

constexpr size_t kKiB = size_t{1} << 10;
constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kGiB = size_t{1} << 30;

// Memory comes first, since other defaults follow it.
constexpr auto kTable = std::to_array<Limit>({
    {.name = "memory",
     .member = &ServerLimits::memory,
     .unit = "bytes",
     .help = "Memory of the whole server",
     .least = 64 * kMiB,
     .core_endings = {"server is short of memory", "server is out of memory"}},
    {.name = "request-bytes",
     .member = &ServerLimits::request_bytes,
     .unit = "bytes",
     .help = "One request message",
     .usual = 256 * kMiB,
     .least = kKiB,
     .most = INT_MAX},
    {.name = "tick-bytes",
     .member = &ServerLimits::tick_bytes,
     .unit = "bytes",
     .help = "All parts of one tick",
     .usual = kGiB,
     .memory_each = 8},
    {.name = "messages",
     .member = &ServerLimits::messages,
     .unit = "messages",
     .help = "Queries in a request, and likewise each other list of messages",
     .usual = 1'000'000},
    {.name = "connections",
     .member = &ServerLimits::connections,
     .unit = "connections",
     .help = "Connections to the gRPC port",
     .usual = 20'000,
     .memory_each = 64 * kKiB,
     .most = kGiB},
    {.name = "streams",
     .member = &ServerLimits::streams,
     .unit = "streams",
     .help = "Open Tick and Subscribe calls",
     .usual = 10'000,
     .memory_each = 128 * kKiB},
    {.name = "calls",
     .member = &ServerLimits::calls,
     .unit = "calls",
     .help = "Other calls in progress",
     .usual = 10'000,
     .memory_each = 256 * kKiB},
    {.name = "worlds",
     .member = &ServerLimits::worlds,
     .unit = "worlds",
     .help = "Worlds",
     .usual = 100'000,
     .core_endings = {"limit of  worlds"}},
    {.name = "entities",
     .member = &ServerLimits::entities,
     .unit = "entities",
     .help = "Entities in a world",
     .core_member = &core::Limits::entities,
     .most = kGiB,
     .core_endings = {"limit of  entities"}},
    {.name = "obstacles",
     .member = &ServerLimits::obstacles,
     .unit = "obstacles",
     .help = "Obstacles in a world",
     .core_member = &core::Limits::obstacles,
     .least = 0,
     .most = 64 * kMiB,
     .core_endings = {"limit of  obstacles"}},
    {.name = "triangles",
     .member = &ServerLimits::triangles,
     .unit = "triangles",
     .help = "Triangles of a world's geometries",
     .core_member = &core::Limits::triangles,
     .least = 0,
     .core_endings = {"limit of  triangles"}},
    {.name = "history",
     .member = &ServerLimits::history,
     .unit = "ticks of history",
     .help = "Ticks that a world keeps for rewinding",
     .usual = core::kMaxHistory,
     .least = 0,
     .most = core::kMaxHistory,
     .core_endings = {"history: must be at most "}},
    {.name = "owners",
     .member = &ServerLimits::owners,
     .unit = "writers",
     .help = "Writers that own entities in a world",
     .core_member = &core::Limits::owners,
     .core_endings = {"limit of  writers that own entities"}},
    {.name = "watches",
     .member = &ServerLimits::watches,
     .unit = "watches",
     .help = "Watches and follows in a world",
     .core_member = &core::Limits::watches,
     .most = kGiB,
     .core_endings = {"limit of  watches and follows"}},
    {.name = "watch-bytes",
     .member = &ServerLimits::watch_bytes,
     .unit = "bytes",
     .help = "Settings of a world's watches",
     .core_member = &core::Limits::watch_bytes,
     .memory_each = 8,
     .core_endings = {"watches would pass the limit of  bytes"}},
    {.name = "watch-members",
     .member = &ServerLimits::watch_members,
     .unit = "members",
     .help = "Members of a world's watches",
     .core_member = &core::Limits::watch_members,
     .memory_each = 256,
     .core_endings = {"limit of  members", "restored have more than  members"}},
    {.name = "watch-candidates",
     .member = &ServerLimits::watch_candidates,
     .unit = "candidates",
     .help = "Entities that a world's watches select in a tick, before their caps",
     .core_member = &core::Limits::watch_candidates,
     .core_endings = {"limit of  candidates"}},
    {.name = "queued-updates",
     .member = &ServerLimits::queued_updates,
     .unit = "updates",
     .help = "Updates that wait for a subscriber before later ones are merged",
     .usual = core::TickOptions().queued_updates,
     .most = 1024},
    {.name = "region-depth",
     .member = &ServerLimits::region_depth,
     .unit = "levels",
     .help = "Levels of a region",
     .usual = core::kMaxRegionDepth,
     .most = core::kMaxRegionDepth,
     .core_endings = {"is nested more than  deep", "is nested more than  levels deep"}},
    {.name = "region-parts",
     .member = &ServerLimits::region_parts,
     .unit = "parts",
     .help = "Parts of a region",
     .usual = core::kMaxRegionParts,
     .most = core::kMaxRegionParts,
     .core_endings = {"has more than  parts"}},
    {.name = "listed-ids",
     .member = &ServerLimits::listed_ids,
     .unit = "ids",
     .help = "Ids listed in one part of a region or of watches",
     .core_member = &core::Limits::listed_ids,
     .core_endings = {"ids, past the limit of "}},
    {.name = "questions",
     .member = &ServerLimits::questions,
     .unit = "questions",
     .help = "Questions in a tick",
     .core_member = &core::Limits::questions,
     .most = kGiB,
     .core_endings = {"limit of  questions"}},
    {.name = "answer-rows",
     .member = &ServerLimits::answer_rows,
     .unit = "rows",
     .help = "Rows in one question's answer",
     .core_member = &core::Limits::answer_rows,
     .core_endings = {"answer would pass the limit of  rows"}},
    {.name = "result-rows",
     .member = &ServerLimits::result_rows,
     .unit = "rows",
     .help = "Rows in all of a tick's answers",
     .core_member = &core::Limits::tick_rows,
     .core_endings = {"answers would pass the limit of  rows"}},
    {.name = "result-bytes",
     .member = &ServerLimits::result_bytes,
     .unit = "bytes",
     .help = "Memory of all of a tick's answers",
     .core_member = &core::Limits::tick_bytes,
     .memory_each = 4,
     .core_endings = {"answers would pass the limit of  bytes"}},
    {.name = "pairs",
     .member = &ServerLimits::pairs,
     .unit = "pairs",
     .help = "Pairs that one question finds",
     .core_member = &core::Limits::pairs,
     .memory_each = 512,
     .most = kGiB,
     .core_endings = {"limit of  pairs"}},
    {.name = "reader-share",
     .member = &ServerLimits::reader_share,
     .unit = "percent",
     .help = "Budgets of read-only clients, in percent of the game's",
     .usual = 25,
     .most = 100,
     .core_endings = {"for read-only clients"}},
});

std::string FlagSuffix(const Limit& limit) { return absl::StrCat(" (", limit.flag(), ")"); }

// The name in the FlagSuffix() that ends `message`, if one does.
std::string_view FlaggedName(std::string_view message) {
  constexpr std::string_view kStart = " (--max-";
  if (!message.ends_with(')')) return {};
  message.remove_suffix(1);
  const size_t start = message.rfind(kStart);
  return start == std::string_view::npos ? std::string_view()
                                         : message.substr(start + kStart.size());
}

}  // namespace

constexpr std::span<const Limit> kLimits = kTable;

std::string Limit::flag() const { return absl::StrCat("--max-", std::string(name)); }

std::string Limit::Text(size_t value) const {
  if (counts_bytes()) {
    for (const auto& [size, suffix] : {std::pair(kGiB, "GiB"), {kMiB, "MiB"}, {kKiB, "KiB"}}) {
      if (value % size == 0) return absl::StrCat(value / size, suffix);
    }
  }
  return absl::StrCat(value);
}

ServerLimits WithDefaults(ServerLimits limits, const core::Limits& core) {
  if (limits.memory == ServerLimits::kDefault) limits.memory = UsableMemory() / kMiB * kMiB;
  for (const Limit& limit : kLimits) {
    size_t& value = limits.*limit.member;
    if (value != ServerLimits::kDefault) continue;
    value = limit.core_member != nullptr ? core.*limit.core_member : limit.usual;
    if (limit.memory_each != 0) value = std::min(value, limits.memory / limit.memory_each);
  }
  return limits;
}

core::TickOptions WithLimits(core::TickOptions options, const ServerLimits& limits,
                             core::MemoryGauge& memory) {
  for (const Limit& limit : kLimits) {
    if (limit.core_member != nullptr) options.limits.*limit.core_member = limits.*limit.member;
  }
  options.queued_updates = limits.queued_updates;
  options.memory = &memory;
  return options;
}

absl::Status PastLimit(std::string_view subject, const ServerLimits& limits, LimitMember member) {
  const Limit& limit = *std::ranges::find(kLimits, member, &Limit::member);
  std::string amount = limit.Text(limits.*member);
  if (absl::ascii_isdigit(amount.back())) absl::StrAppend(&amount, " ", std::string(limit.unit));
  return absl::ResourceExhaustedError(
      absl::StrCat(std::string(subject), " would pass the limit of ", amount, FlagSuffix(limit)));
}

const Limit* LimitPassed(const absl::Status& status) {
  if (!absl::IsResourceExhausted(status) && !absl::IsInvalidArgument(status)) return nullptr;
  std::string words(status.message());
  std::erase_if(words, absl::ascii_isdigit);
  const std::string_view flagged = FlaggedName(words);
  const auto found = std::ranges::find_if(kLimits, [&](const Limit& limit) {
    return limit.name == flagged ||
           std::ranges::any_of(limit.core_endings, [&](std::string_view ending) {
             return !ending.empty() && words.ends_with(ending);
           });
  });
  return found == kLimits.end() ? nullptr : &*found;
}

std::string MessageWithFlag(const absl::Status& status) {
  std::string message(status.message());
  const Limit* limit = LimitPassed(status);
  if (limit != nullptr && !message.ends_with(FlagSuffix(*limit))) message += FlagSuffix(*limit);
  return message;
}

}  // namespace ambit::server
