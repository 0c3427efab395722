#include "client/cli/csv/trace_file.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/csv/entity_reader.h"

namespace ambit::cli {
namespace {

bool IsTraceColumn(std::string_view name) { return name == "tick" || IsEntityColumn(name); }

struct Sample {
  int64_t tick = 0;
  core::EntityId id = 0;
  size_t row = 0;
  size_t line = 0;
};

}  // namespace

absl::StatusOr<Trace> ParseTraceFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsTraceColumn, "tick,id,x,y"}, context);
  const size_t tick = csv.Require("tick");
  EntityReader entities(csv);
  std::vector<Sample> samples;
  while (csv.NextRow()) {
    samples.push_back({.tick = csv.Integer(tick, INT64_MIN, INT64_MAX),
                       .id = entities.ReadRow(),
                       .row = samples.size(),
                       .line = csv.line()});
  }
  AMBIT_RETURN_IF_ERROR(csv.status());

  std::ranges::sort(samples, {}, [](const Sample& s) { return std::tuple(s.tick, s.id, s.row); });
  std::vector<TraceFrame> frames;
  const Sample* last = nullptr;
  for (const Sample& sample : samples) {
    if (last == nullptr || last->tick != sample.tick) {
      frames.push_back({.tick = sample.tick});
    } else if (last->id == sample.id) {
      csv.FailAt(sample.line, absl::StrCat("id ", sample.id, " is already in tick ", sample.tick,
                                           ", on line ", last->line));
      return csv.status();
    }
    frames.back().rows.push_back(sample.row);
    last = &sample;
  }
  return Trace{std::move(entities).Finish(), std::move(frames)};
}

}  // namespace ambit::cli
