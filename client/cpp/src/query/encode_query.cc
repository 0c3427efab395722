#include "client/cpp/src/query/encode_query.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/answer_columns.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/question.h"
#include "client/cpp/src/query/region_part.h"
#include "core/base/checks.h"
#include "proto/wire/messages.h"

namespace ambit::internal {
namespace {

absl::Status AddQuestion(const Question& question, QuestionCounter& counter, core::Query& query) {
  CopyToSpares(question.collision, query.collision);
  CopyToSpares(question.race, query.race);
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(query.races() && query.moment.ahead != 0, "moment.ahead",
                                       "a race question does not take this"));
  AMBIT_RETURN_IF_ERROR(core::RefuseIf(question.lacks_alongs, "project.from_alongs",
                                       "has 0 values, but needs one for each point"));
  if (question.shape) {
    auto& fit = std::get<core::Fit>(query.collision);
    const core::Placement placement = std::exchange(fit.placement, core::Placement::kFixed);
    const Shape shape = placement == core::Placement::kTurned     ? Turned(*question.shape)
                        : placement == core::Placement::kAnchored ? Anchored(*question.shape)
                                                                  : *question.shape;
    return Flatten(shape, "fit.shape", counter, fit.shape.emplace());
  }
  absl::Status status;
  core::ForEachField(
      [&](const core::Field& field, const auto& member) {
        if constexpr (requires { member.Get(); }) {
          if (member.Get() == nullptr) return;
          status = counter.Count(*member.Get(), question.given);
          if (!status.ok()) status = core::Prefixed(absl::StrCat(field.name, "."), status);
        }
      },
      query);
  return status;
}

absl::Status Build(const QuerySpec& spec, int dimensions, core::Query& query) {
  using Schema = core::schema::Query;
  query = {.include_anchor = spec.include_anchor,
           .conservative = spec.conservative,
           .order = static_cast<core::Order>(spec.order),
           .limit = spec.limit,
           .count_only = spec.count_only,
           .moment = {static_cast<core::Moment::Past>(spec.rewind.past), spec.rewind.number,
                      spec.rewind.time, spec.ahead}};
  if (HasBadNumber(spec.fields)) return core::FieldError("fields", kBadFieldNumber);
  query.fields = FieldsNumbered(spec.fields);
  Given given;
  if (spec.anchors) given.Set(Schema::kAnchors, query.anchors, *spec.anchors);
  if (spec.distance_from)
    given.Set(Schema::kDistanceFrom, query.distance_from, *spec.distance_from);
  if (spec.max_distance) given.Set(Schema::kMaxDistance, query.max_distance, *spec.max_distance);
  if (spec.obstacle_mask)
    given.Set(Schema::kObstacleMask, query.obstacle_mask, *spec.obstacle_mask);

  QuestionCounter counter(dimensions);
  AMBIT_RETURN_IF_ERROR(counter.Count(query, given));
  if (spec.region) {
    AMBIT_RETURN_IF_ERROR(Flatten(*spec.region, "region", counter, query.region));
  }
  if (spec.question) {
    AMBIT_RETURN_IF_ERROR(AddQuestion(*spec.question, counter, query));
  }
  query.questions = counter.questions();
  // Anchors are the one column that cannot be shared on the wire.
  if (spec.anchors && !spec.anchors->per_question) {
    query.anchors.assign(query.questions, spec.anchors->values[0]);
  }
  AMBIT_RETURN_IF_ERROR(core::CheckQuery(query, dimensions, core::Expressions::kLeftToTheServer));
  return core::CheckListedIds("region", query.region, {});
}

}  // namespace

Result<AskedQuery> AppendQuery(const QuerySpec& spec, size_t dimensions, wire::Writer& out,
                               absl::FunctionRef<bool(const core::Query&)> joins) {
  core::Query query;
  const absl::Cleanup spare = [&query] { SpareAll(query); };
  if (const absl::Status status = Build(spec, static_cast<int>(dimensions), query); !status.ok()) {
    return Status(Code::kInvalidArgument, std::string(status.message()));
  }
  AskedQuery asked{.questions = query.questions, .asks_if_clear = query.asks_if_clear()};
  if (joins(query)) return asked;
  // On the wire, an empty column looks like a missing one. The query only has to keep its place.
  if (query.questions == 0) query = {.region = {core::AnyOf()}, .questions = 0};
  const size_t before = out.size();
  out.Put(wire::schema::TickRequest::kQueries, query);
  asked.bytes = out.size() - before;
  if (asked.bytes <= kMaxQueryBytes) return asked;
  out.Truncate(before);
  return Invalid("query", "is larger than 250 MiB");
}

}  // namespace ambit::internal
