// Every reader refuses any bytes with a reason, or gives values that the core takes and that read
// back from what its writer makes of them.
#include <cstddef>
#include <cstdint>
#include <string>

#include "client/cli/csv/body_file.h"
#include "client/cli/csv/entity_file.h"
#include "client/cli/csv/ground_files.h"
#include "client/cli/csv/space_files.h"
#include "client/cli/csv/track_file.h"
#include "core/world/writes.h"
#include "tests/fuzz/require.h"

namespace ambit::fuzz {
namespace {

template <typename T>
bool Accepted(const absl::StatusOr<T>& parsed) {
  Require(parsed.ok() || !parsed.status().message().empty(), "a refusal has a reason");
  return parsed.ok();
}

// The flags of a command. The length of the input chooses them, so that any input can have each.
cli::FileContext ContextFor(size_t size) {
  cli::FileContext context{.flat = size % 2 == 0};
  if (size % 3 == 0) {
    context.mappings = {{"id", "#"},   {"y", "z"},     {"z", "y"},
                        {"left", "w"}, {"right", "w"}, {"radius_m", "size (cm)"}};
  }
  if (size % 5 < 2) context.ground = {size % 5 == 0 ? 0 : 5, 2};
  if (size % 7 < 3) context.width = 8;
  return context;
}

template <typename Parse, typename Format>
void RequireReadsBack(const std::string& written, Parse parse, Format format) {
  cli::FileContext no_flags;
  const auto again = parse(written, no_flags);
  RequireOk(again.status());
  Require(no_flags.unread.empty(), "every column that is written is read");
  Require(format(*again) == written, "what is written reads back");
}

void TryEntities(const std::string& bytes, cli::FileContext context) {
  const auto table = cli::ParseEntityFile(bytes, context);
  if (!Accepted(table)) return;
  RequireOk(core::CheckWrites({.upserts = table->rows}, table->dimensions));
  RequireReadsBack(cli::FormatEntityFile(*table), cli::ParseEntityFile, cli::FormatEntityFile);
}

void TryBodies(const std::string& bytes, int dimensions, cli::FileContext context) {
  const auto parse = [=](const std::string& text, cli::FileContext& flags) {
    return cli::ParseBodyFile(text, dimensions, flags);
  };
  const auto format = [=](const auto& bodies) { return cli::FormatBodyFile(bodies, dimensions); };
  const auto bodies = parse(bytes, context);
  if (!Accepted(bodies)) return;
  RequireOk(core::CheckWrites({.bodies = *bodies}, dimensions));
  RequireReadsBack(format(*bodies), parse, format);
}

void TryTracks(const std::string& bytes, cli::FileContext context) {
  const auto parse = [](const std::string& text, cli::FileContext& flags) {
    return cli::ParseTrackFile(text, {"t"}, flags);
  };
  const auto tracks = parse(bytes, context);
  if (!Accepted(tracks) || !core::CheckWrites({.tracks = *tracks}, 2).ok()) return;
  RequireReadsBack(cli::FormatTrackFile(*tracks), parse, cli::FormatTrackFile);
}

void TryTrace(const std::string& bytes, cli::FileContext context) {
  const auto trace = cli::ParseTraceFile(bytes, context);
  if (!Accepted(trace)) return;
  size_t rows = 0;
  for (const cli::TraceFrame& frame : trace->frames) rows += frame.rows.size();
  Require(rows == trace->table.size(), "each row of a trace is in a frame");
}

}  // namespace
}  // namespace ambit::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  ambit::cli::FileContext context = ambit::fuzz::ContextFor(size);
  ambit::fuzz::TryEntities(bytes, context);
  ambit::fuzz::TryBodies(bytes, 2 + size % 2, context);
  ambit::fuzz::TryTracks(bytes, context);
  ambit::fuzz::TryTrace(bytes, context);
  ambit::fuzz::Accepted(ambit::cli::ParsePointFile(bytes, context));
  ambit::fuzz::Accepted(ambit::cli::ParsePlaceFile(bytes, context));
  ambit::fuzz::Accepted(ambit::cli::ParseSpacePointFile(bytes, context));
  ambit::fuzz::Accepted(ambit::cli::ParseSegmentFile(bytes, context));
  return 0;
}
