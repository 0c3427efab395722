#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

// What the options of a collision or race question cannot say. `kind` is its field in the query.
class QuestionRules {
 public:
  QuestionRules(const Query& query, const char* kind, const ColumnUse& use)
      : query_(query), kind_(kind), use_(use) {}

  template <typename Question>
  absl::Status Check(const Question& question) const {
    // A fit of a shape has no pose, and the shape has its own placement.
    if constexpr (std::is_same_v<Question, Fit>) {
      AMBIT_RETURN_IF_ERROR(Refuse(question.shape.has_value() != question.body.empty(), "shape",
                                   "give either a shape or a body"));
      if (question.shape) return FittedShape(question);
    }
    AMBIT_RETURN_IF_ERROR(Rules(question));
    const absl::Status status = CheckFields(question, use_);
    return status.ok() ? status : Prefixed(absl::StrCat(kind_, "."), status);
  }

 private:
  // A Course, Touch, Gap, Neighbors or Overtake.
  absl::Status Rules(const auto& /*question*/) const { return NeedsAnchors(); }

  absl::Status Rules(const LineOfSight& line) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors());
    return Prefixed("line_of_sight.", CheckHeights(line, use_.dimensions));
  }

  absl::Status Rules(const ObstacleContacts& /*contacts*/) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors());
    return NoRegion();
  }

  absl::Status Rules(const Ground& /*ground*/) const {
    AMBIT_RETURN_IF_ERROR(RefuseIf(use_.dimensions != 3, kind_, "needs 3 dimensions"));
    return NoRegion();
  }

  absl::Status Rules(const Cast& cast) const {
    AMBIT_RETURN_IF_ERROR(Refuse(!cast.body.empty() && !cast.radius.empty(), "radius",
                                 "give a radius or a body, not both"));
    return Refuse(cast.body.empty() && !cast.orientation.empty(), "orientation",
                  "needs a body to turn");
  }

  absl::Status Rules(const Fit& /*fit*/) const {
    return RefuseIf(query_.fields.contacts, "fields.contacts", "a fit has no contacts");
  }

  absl::Status Rules(const Pairs& pairs) const {
    AMBIT_RETURN_IF_ERROR(OneQuestion());
    AMBIT_RETURN_IF_ERROR(NoFieldsBut({}));
    if (pairs.layers.size() > kMaxLayers) {
      return FieldError("pairs.layers", absl::StrCat("has ", pairs.layers.size(),
                                                     " layers, but the limit is ", kMaxLayers));
    }
    if (pairs.standing == 0) return absl::OkStatus();
    AMBIT_RETURN_IF_ERROR(
        RefuseIf(query_.limit.has_value(), "limit", "a standing question takes no limit"));
    return RefuseIf(query_.count_only, "count_only", "a standing question is not a count");
  }

  absl::Status Rules(const Project& project) const {
    AMBIT_RETURN_IF_ERROR(NoFieldsBut({.places = true, .line_offsets = true}));
    AMBIT_RETURN_IF_ERROR(OneQuestionOf(project.track));
    AMBIT_RETURN_IF_ERROR(NoRegion());
    const size_t alongs = project.from_alongs.size();
    if (alongs == 0) return absl::OkStatus();
    AMBIT_RETURN_IF_ERROR(Refuse(project.follow, "from_alongs", "give this or follow, not both"));
    const size_t points = project.points.size() / 2;
    return Refuse(alongs != points, "from_alongs",
                  absl::StrCat("has ", alongs, " values, but there are ", points, " points"));
  }

  absl::Status Rules(const Locate& locate) const {
    AMBIT_RETURN_IF_ERROR(NoFieldsBut({}));
    AMBIT_RETURN_IF_ERROR(OneQuestionOf(locate.track));
    AMBIT_RETURN_IF_ERROR(NoRegion());
    return Prefixed("locate.places.", CheckPlaces(locate.places));
  }

  absl::Status Rules(const Standings& standings) const { return OneQuestionOf(standings.track); }

  absl::Status Rules(const Steer& steer) const {
    AMBIT_RETURN_IF_ERROR(NeedsAnchors());
    AMBIT_RETURN_IF_ERROR(NoRegion());
    return Refuse(query_.questions > 0 && steer.ahead.empty() == steer.ahead_distances.empty(),
                  "ahead", "give either this or ahead_distances");
  }

  absl::Status FittedShape(const Fit& fit) const {
    constexpr std::string_view kCause = "is for a body; a shape has its own";
    AMBIT_RETURN_IF_ERROR(Rules(fit));
    AMBIT_RETURN_IF_ERROR(CheckRegion(*fit.shape, use_, "fit.shape"));
    AMBIT_RETURN_IF_ERROR(Refuse(!IsShape(*fit.shape), "shape", "must be one shape"));
    AMBIT_RETURN_IF_ERROR(Refuse(!fit.position.empty(), "position", kCause));
    AMBIT_RETURN_IF_ERROR(Refuse(!fit.orientation.empty(), "orientation", kCause));
    return Refuse(fit.placement != Placement::kFixed, "placement", kCause);
  }

  absl::Status Refuse(bool wrong, const char* field, std::string_view cause) const {
    return wrong ? FieldError(absl::StrCat(kind_, ".", field), cause) : absl::OkStatus();
  }

  absl::Status TakesNo(bool given, std::string_view field) const {
    return given ? FieldError(field, absl::StrCat("does not go with ", kind_)) : absl::OkStatus();
  }

  absl::Status NeedsAnchors() const { return RefuseIf(!use_.has_anchors, kind_, "needs anchors"); }

  absl::Status NoRegion() const {
    return TakesNo(!Is<AllOf>(query_.region) || !OperandsOf(query_.region).empty(), "region");
  }

  absl::Status NoFieldsBut(Fields taken) const {
    taken.contacts = true;
    absl::Status status;
    ForEachField(
        [&](const Field& flag, bool asked, bool allowed) {
          if (asked && !allowed) status.Update(Prefixed("fields.", TakesNo(true, flag.name)));
        },
        query_.fields, taken);
    return status;
  }

  absl::Status OneQuestion() const {
    AMBIT_RETURN_IF_ERROR(TakesNo(!query_.anchors.empty(), "anchors"));
    if (query_.questions == 1) return absl::OkStatus();
    return FieldError("questions", absl::StrCat(kind_, " is one question, not ", query_.questions));
  }

  absl::Status OneQuestionOf(std::string_view track) const {
    AMBIT_RETURN_IF_ERROR(Refuse(track.empty(), "track", "needs a track's name"));
    return OneQuestion();
  }

  const Query& query_;
  const char* kind_;
  const ColumnUse& use_;
};

// Refuses the members of a query that only a question about a region takes.
absl::Status CheckNoRegionOptions(const Query& query) {
  for (const auto& [given, field] : {std::pair(query.order != Order::kAny, "order"),
                                     std::pair(query.conservative, "conservative"),
                                     std::pair(query.include_anchor, "include_anchor"),
                                     std::pair(query.fields.distances, "fields.distances"),
                                     std::pair(!query.max_distance.empty(), "max_distance"),
                                     std::pair(!query.distance_from.empty(), "distance_from")}) {
    if (!given) continue;
    return FieldError(field, absl::StrCat("a ", query.races() ? "race" : "collision",
                                          " question does not take this"));
  }
  return absl::OkStatus();
}

absl::Status CheckBands(const Watches& watches) {
  const std::vector<double>& bands = watches.bands;
  if (bands.size() > kMaxBands) {
    return FieldError("bands",
                      absl::StrCat("has ", bands.size(), " values, but may have ", kMaxBands));
  }
  for (size_t i = 1; i < bands.size(); ++i) {
    if (bands[i] > bands[i - 1]) continue;
    return FieldError("bands", absl::StrCat("must rise, but ", RealText(bands[i]), " follows ",
                                            RealText(bands[i - 1])));
  }
  if (watches.member_bands.empty()) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(CheckSize({.name = "member_bands"}, watches.member_bands.size(),
                                  {.ids = watches.members.ids}));
  for (const uint32_t band : watches.member_bands) {
    if (band <= kMaxBands) continue;
    return FieldError("member_bands", absl::StrCat(band, " is above the last band, ", kMaxBands));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckQuery(const Query& query, int dimensions, Expressions expressions) {
  if (!query.anchors.empty() && query.anchors.size() != query.questions) {
    return FieldError("anchors", absl::StrCat("has ", query.anchors.size(), " ids, but there are ",
                                              query.questions, " questions"));
  }
  const ColumnUse use{dimensions, query.questions, query.anchors.size() == query.questions};
  AMBIT_RETURN_IF_ERROR(CheckRegion(query.region, use, "region", expressions));
  AMBIT_RETURN_IF_ERROR(CheckFields(query, use));
  AMBIT_RETURN_IF_ERROR(
      Prefixed("moment.", CheckField(schema::Moment::kTime, query.moment.time, use, true)));
  AMBIT_RETURN_IF_ERROR(Prefixed("moment.", CheckFields(query.moment, use)));
  AMBIT_RETURN_IF_ERROR(RefuseIf(query.collides() && query.races(), "race",
                                 "cannot be asked together with a collision question"));
  AMBIT_RETURN_IF_ERROR(RefuseIf(query.fields.contacts && !query.collides(), "fields.contacts",
                                 "only a collision question has contacts"));
  AMBIT_RETURN_IF_ERROR(RefuseIf(!query.obstacle_mask.empty() && !query.meets_obstacles(),
                                 "obstacle_mask",
                                 "this question meets no obstacles; an unblocked has its own"));
  if (!query.collides() && !query.races()) {
    return RefuseIf(query.MeasuresDistance() && query.distance_from.empty() && !use.has_anchors,
                    "distance_from", "distances need a point or an anchor to be measured from");
  }
  absl::Status status = CheckNoRegionOptions(query);
  ForEachField(
      [&](const Field& field, const auto& member) {
        if constexpr (requires { member.Get(); }) {
          if (status.ok() && member.Get() != nullptr) {
            status = QuestionRules(query, field.name, use).Check(*member.Get());
          }
        }
      },
      query);
  return status;
}

absl::Status CheckTemplate(const Watches& watches, int dimensions, const Limits& limits,
                           Expressions expressions) {
  const size_t count = watches.keys.size();
  if (!watches.anchors.empty() && watches.anchors.size() != count) {
    return FieldError("anchors", absl::StrCat("has ", watches.anchors.size(),
                                              " ids, but there are ", count, " keys"));
  }
  const ColumnUse use{dimensions, count, watches.anchors.size() == count};
  AMBIT_RETURN_IF_ERROR(CheckRegion(watches.region, use, "region", expressions));
  AMBIT_RETURN_IF_ERROR(CheckListedIds("region", watches.region, limits));
  if (watches.stay) {
    AMBIT_RETURN_IF_ERROR(CheckRegion(*watches.stay, use, "stay", expressions));
    AMBIT_RETURN_IF_ERROR(CheckListedIds("stay", *watches.stay, limits));
  }
  AMBIT_RETURN_IF_ERROR(CheckFields(watches, use));
  AMBIT_RETURN_IF_ERROR(Prefixed("always.", CheckIdLists(watches.always, count)));
  AMBIT_RETURN_IF_ERROR(Prefixed("members.", CheckIdLists(watches.members, count)));
  AMBIT_RETURN_IF_ERROR(CheckListSize("always.ids", watches.always.ids.size(), limits));
  // One list for all is gone through for each watch.
  const IdLists& members = watches.members;
  AMBIT_RETURN_IF_ERROR(CheckListSize(
      "members.ids", members.ids.size() * (members.counts.empty() ? count : 1), limits));
  AMBIT_RETURN_IF_ERROR(CheckBands(watches));
  const bool measures = !watches.bands.empty() ||
                        std::ranges::any_of(watches.cap, std::identity()) ||
                        std::ranges::any_of(watches.budget, std::identity());
  return RefuseIf(measures && watches.distance_from.empty() && !use.has_anchors, "distance_from",
                  "a cap, bands or a budget need a point or an anchor to measure from");
}

absl::Status CheckWatches(std::span<const Watches> watches, int dimensions, const Limits& limits) {
  return CheckEach("watches", watches,
                   [&](const Watches& each) { return CheckTemplate(each, dimensions, limits); });
}

}  // namespace ambit::core
