#include "core/collision/collision_search.h"

#include <algorithm>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/base/overloaded.h"
#include "core/level/overlaps.h"
#include "core/level/spheres.h"
#include "core/query/filters/sight_lines.h"
#include "core/region/column.h"
#include "core/region/figure.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

// About how many rows could be written in the time of one line.
constexpr size_t kRowsPerLine = 32;

// A sweep that takes the probe's centre to `end`.
Sweep SweepTo(const Solid& probe, const Coordinates& end) {
  Sweep sweep{.probe = probe};
  for (int axis = 0; axis < probe.dimensions; ++axis) {
    sweep.velocity[axis] = end[axis] - probe.center[axis];
  }
  return sweep;
}

Contact ContactOf(const ObstacleHit& hit) {
  Contact contact{.first_sphere = hit.sphere, .depth = hit.depth};
  std::ranges::copy(hit.point, contact.point.begin());
  std::ranges::copy(hit.normal, contact.normal.begin());
  return contact;
}

Site SiteOf(const std::vector<double>& points, Placement placement) {
  return {points.empty() ? nullptr : &points, placement != Placement::kFixed};
}

Site SiteOf(const Collision& collision, int dimensions) {
  if (const auto* cast = std::get_if<Cast>(&collision)) return SiteOf(cast->from, cast->placement);
  if (const auto* ground = std::get_if<Ground>(&collision))
    return SiteOf(ground->point, ground->placement);
  if (const auto* fit = std::get_if<Fit>(&collision)) {
    return fit->shape ? FindSite(*fit->shape, dimensions) : SiteOf(fit->position, fit->placement);
  }
  return {.anchored = true};
}

// The body that is cast or fitted, or null if there is none.
absl::StatusOr<const Body*> BodyOf(const Collision& collision, const Snapshot& snapshot) {
  const auto find = [&](const char* field, const std::string& name) -> absl::StatusOr<const Body*> {
    if (name.empty()) return nullptr;
    if (const Body* body = snapshot.FindBody(name)) return body;
    return absl::NotFoundError(absl::StrCat(field, ": there is no body named ", QuotedName(name)));
  };
  if (const auto* cast = std::get_if<Cast>(&collision)) return find("cast.body", cast->body);
  if (const auto* fit = std::get_if<Fit>(&collision)) return find("fit.body", fit->body);
  return nullptr;
}

bool MeetsEntities(const Job& job) {
  const Region& region = job.query.region;
  return job.scene.tree().size() > 0 && !(Is<AnyOf>(region) && OperandsOf(region).empty());
}

// Whether the query asks only if rays are blocked, which is worked out for a group at once.
bool CountsBlockers(const Job& job) {
  const Query& query = job.query;
  if (query.limit != 1 || !query.count_only || job.scene.snapshot().level()->empty()) return false;
  const auto* cast = std::get_if<Cast>(&query.collision);
  if (cast == nullptr) return std::holds_alternative<LineOfSight>(query.collision);
  return cast->body.empty() && std::ranges::count(cast->radius, 0) == std::ssize(cast->radius);
}

}  // namespace

void CollisionSearch::Start(const Job& job, const Body* body) {
  const Snapshot& snapshot = job.scene.snapshot();
  const Collision& collision = job.query.collision;
  job_ = &job;
  body_ = body;
  keeps_to_phase_ = snapshot.extras().has_phases() && CountOf<AnyPhase>(job.query.region) == 0;
  velocities_ = std::holds_alternative<Course>(collision) ? snapshot.velocities().get() : nullptr;
  filter_.Start(job);
  level_ = snapshot.level()->empty() ? nullptr : snapshot.level().get();
  meets_entities_ = MeetsEntities(job);
  counts_blockers_ = CountsBlockers(job);
  obstacle_hits_.clear();
  if (const auto* fit = std::get_if<Fit>(&collision); fit != nullptr && fit->shape) {
    shape_.Compile(*fit->shape, snapshot.space());
  }
}

std::span<const Question> CollisionSearch::SettleLines(std::span<const Question> group,
                                                       AnswerWriter& writer) {
  if (!counts_blockers_) return group;
  const auto* cast = std::get_if<Cast>(&job_->query.collision);
  const int dimensions = job_->scene.dimensions();
  lines_.resize(group.size());
  open_.clear();
  // The usual case has a loop of its own, which is short enough to overlap the misses of the cache.
  if (cast != nullptr && dimensions == 3 && job_->query.anchors.empty() &&
      job_->query.obstacle_mask.size() <= 1) {
    const ObstacleFilter filter =
        FilterFor(job_->scene.snapshot(), kNone, job_->query.obstacle_mask, 0);
    Line* line = lines_.data();
    for (const Question question : group) {
      line->ray.from = Vec3::Of(RowOf(cast->from, question.index, 3));
      line++->ray.to = Vec3::Of(RowOf(cast->to, question.index, 3));
    }
    line = lines_.data();
    for (const Question question : group) {
      writer.Prefetch(question.index);
      line->ray.ends = Ends::kClosed;
      line->filter = filter;
      line++->blocker = {};
    }
    open_.Append(group);
  } else {
    for (const Question question : group) {
      Line& line = lines_[open_.size()];
      line.blocker = {};
      Aim(question, line.ray, line.filter) ? open_.push_back(question)
                                           : writer.Fail(question.index, Outcome::kTargetMissing);
    }
  }
  FindBlockers(*level_, std::span(lines_).first(open_.size()));
  size_t left = 0;
  for (size_t i = 0; i < open_.size(); ++i) {
    if (meets_entities_ && !lines_[i].blocked()) {
      open_[left++] = open_[i];
    } else {
      writer.Open(open_[i], lines_[i].blocked() ? 1 : 0);
    }
  }
  writer.CountWork(kRowsPerLine * open_.size());
  return std::span(open_).first(left);
}

bool CollisionSearch::Aim(Question question, Ray& ray, ObstacleFilter& filter) {
  const Query& query = job_->query;
  filter = FilterFor(job_->scene.snapshot(), question.anchor, query.obstacle_mask, question.index);
  const auto* cast = std::get_if<Cast>(&query.collision);
  Coordinates from;
  Coordinates to;
  if (cast != nullptr) {
    if (cast->placement != Placement::kFixed) anchor_ = job_->scene.AnchorAt(question.anchor);
    from = Place(cast->from, cast->placement, question);
    to = Place(cast->to, cast->placement, question);
  } else {
    const auto& line = std::get<LineOfSight>(query.collision);
    if (Aim(line, question, from, to) == kNone) return false;
    filter.target = *RowOf(line.targets, question.index);
  }
  ray = RayBetween(from, to, cast != nullptr ? Ends::kClosed : Ends::kOpen);
  return true;
}

Ray CollisionSearch::RayBetween(const Coordinates& from, const Coordinates& to, Ends ends) const {
  const int dimensions = job_->scene.dimensions();
  return {Vec3::Of(from.data(), dimensions), Vec3::Of(to.data(), dimensions), ends};
}

Slot CollisionSearch::Aim(const LineOfSight& line, Question question, Coordinates& eye,
                          Coordinates& end) const {
  const Scene& scene = job_->scene;
  const Slot target = scene.snapshot().Find(*RowOf(line.targets, question.index));
  if (target == kNone) return kNone;
  scene.ReadCenter(question.anchor, eye.data());
  scene.ReadCenter(target, end.data());
  if (scene.dimensions() >= 3) {
    const int up = scene.snapshot().space().height_axis();
    eye[up] += ValueOrZero(line.eye_height, question.index);
    end[up] += ValueOrZero(line.target_height, question.index);
  }
  return target;
}

void CollisionSearch::Answer(Question question, AnswerWriter& writer) {
  if (question.anchor != kNone) anchor_ = job_->scene.AnchorAt(question.anchor);
  filter_.Bind(question);
  if (question.anchor != kNone && keeps_to_phase_) {
    const Row row = job_->scene.tree().leaves().row(question.anchor);
    filter_.RequirePhase(job_->scene.snapshot().extras().phase(row));
  }
  if (level_ != nullptr) {
    obstacle_filter_ = FilterFor(job_->scene.snapshot(), question.anchor, job_->query.obstacle_mask,
                                 question.index);
  }
  std::visit(Overloaded{[](const std::monostate& /*none*/) {}, [](const Pairs& /*pairs*/) {},
                        [&](const auto& kind) { Answer(kind, question, writer); }},
             job_->query.collision);
}

void CollisionSearch::Answer(const Cast& cast, Question question, AnswerWriter& writer) {
  const double radius = ValueOrZero(cast.radius, question.index);
  const Coordinates end = Place(cast.to, cast.placement, question);
  Sweep sweep = SweepTo(Pose(cast.from, cast.orientation, cast.placement, question), end);
  if (body_ == nullptr) sweep.probe.radius = radius;
  radius == 0 && body_ == nullptr ? MeetLevel(RayBetween(sweep.probe.center, end, Ends::kClosed))
                                  : MeetLevel(sweep);
  sweep.ignored = {question.anchor, kNone};
  WriteHits(sweep, question, writer, writer.columns().fractions);
}

void CollisionSearch::Answer(const LineOfSight& line, Question question, AnswerWriter& writer) {
  Coordinates eye = anchor_.center;
  Coordinates end;
  const Slot target = Aim(line, question, eye, end);
  if (target == kNone) return writer.Fail(question.index, Outcome::kTargetMissing);
  obstacle_filter_.target = *RowOf(line.targets, question.index);
  MeetLevel(RayBetween(eye, end, Ends::kOpen));
  Sweep sweep = SweepTo({.dimensions = anchor_.dimensions, .center = eye}, end);
  sweep.ignored = {question.anchor, target};
  WriteHits(sweep, question, writer, writer.columns().fractions);
}

void CollisionSearch::Answer(const Course& course, Question question, AnswerWriter& writer) {
  Sweep sweep{.probe = anchor_,
              .duration = *RowOf(course.seconds, question.index),
              .others = velocities_,
              .ignored = {question.anchor, kNone},
              .may_leave = true};
  std::copy_n(RowOf(course.velocity, question.index, anchor_.dimensions), anchor_.dimensions,
              sweep.velocity.begin());
  MeetLevel(sweep);
  WriteHits(sweep, question, writer, writer.columns().times);
}

void CollisionSearch::Answer(const Fit& fit, Question question, AnswerWriter& writer) {
  if (fit.shape) {
    shape_.Bind(question.index, question.anchor != kNone ? &anchor_ : nullptr);
    const Step& step = shape_.steps().front();
    const Coordinates& hi = step.op == Op::kSphere ? step.lo : step.hi;
    const auto overlaps = [&step](const Solid& other) { return Overlaps(step, other); };
    if (level_ != nullptr) FindOverlaps(*level_, step, obstacle_filter_, obstacle_hits_);
    WriteOverlaps({step.lo.data(), hi.data(), step.radius}, overlaps, question, writer);
  } else {
    const Solid body = Pose(fit.position, fit.orientation, fit.placement, question);
    const auto overlaps = [&body](const Solid& other) { return Overlaps(body, other); };
    if (level_ != nullptr) FindOverlaps(*level_, body, obstacle_filter_, obstacle_hits_);
    WriteOverlaps({body.center.data(), body.center.data(), body.radius}, overlaps, question,
                  writer);
  }
}

void CollisionSearch::Answer(const Touch& touch, Question question, AnswerWriter& writer) {
  const Slot slot = job_->scene.snapshot().Find(*RowOf(touch.others, question.index));
  if (slot == kNone) return writer.Fail(question.index, Outcome::kOtherMissing);
  const Solid other = job_->scene.SolidAt(slot);
  const bool touches = slot != question.anchor && Touches(anchor_, other) && filter_.Passes(slot);
  const size_t rows = writer.Write(question, std::span(&slot, touches ? 1 : 0));
  if (rows > 0 && job_->query.fields.contacts) writer.Append(DeepestContact(anchor_, other));
}

void CollisionSearch::Answer(const ObstacleContacts& /*contacts*/, Question question,
                             AnswerWriter& writer) {
  if (level_ != nullptr) FindContacts(*level_, anchor_, obstacle_filter_, obstacle_hits_);
  for (const ObstacleHit& hit :
       std::span(obstacle_hits_).first(writer.Open(question, obstacle_hits_.size()))) {
    writer.AppendObstacle(*hit.obstacle);
    writer.Append(ContactOf(hit));
  }
}

void CollisionSearch::Answer(const Ground& ground, Question question, AnswerWriter& writer) {
  const int up = job_->scene.snapshot().space().height_axis();
  Vec3 point = Vec3::Of(Place(ground.point, ground.placement, question).data());
  point[up] += ValueOrZero(ground.step, question.index);
  const std::optional<ObstacleHit> hit =
      level_ == nullptr ? std::nullopt : FindGround(*level_, point, obstacle_filter_);
  if (writer.Open(question, hit ? 1 : 0) == 0) return;
  writer.AppendObstacle(*hit->obstacle);
  writer.columns().ground_heights.push_back(hit->point[up]);
  job_->query.fields.contacts ? writer.Append(ContactOf(*hit))
                              : writer.columns().normals.Append(hit->normal);
}

void CollisionSearch::MeetLevel(const Ray& ray) {
  if (level_ == nullptr || counts_blockers_) return;
  obstacle_hits_.clear();
  CastRay(*level_, ray, obstacle_filter_, job_->query.limit == 1, obstacle_hits_);
}

void CollisionSearch::MeetLevel(const Sweep& sweep) {
  if (level_ == nullptr) return;
  const Vec3 travel = Vec3::Of(sweep.velocity.data(), sweep.probe.dimensions) * sweep.duration;
  SweepSolid(*level_, sweep.probe, travel, obstacle_filter_, job_->query.limit == 1,
             obstacle_hits_);
}

// An obstacle's entry has a slot above those of all entities, counting down.
void CollisionSearch::RankObstacles(double duration) {
  ranking_.Start(job_->query.limit, duration);
  for (uint32_t i = 0; i < obstacle_hits_.size(); ++i) {
    ranking_.Offer(
        {obstacle_hits_[i].fraction * duration, obstacle_hits_[i].obstacle->id, kNone - i});
  }
}

const ObstacleHit* CollisionSearch::ObstacleOf(const Ranking::Entry& entry) const {
  return kNone - entry.slot < obstacle_hits_.size() ? &obstacle_hits_[kNone - entry.slot] : nullptr;
}

void CollisionSearch::WriteHits(const Sweep& sweep, Question question, AnswerWriter& writer,
                                Buffer<double>& times) {
  RankObstacles(sweep.duration);
  if (meets_entities_) FindHits(job_->scene, sweep, filter_, job_->kernel, ranking_);
  for (const Ranking::Entry& hit : WriteRanked(question, writer)) {
    times.push_back(hit.key);
    if (!job_->query.fields.contacts) continue;
    const ObstacleHit* obstacle = ObstacleOf(hit);
    writer.Append(obstacle != nullptr ? ContactOf(*obstacle) : ContactOf(job_->scene, sweep, hit));
  }
}

void CollisionSearch::WriteOverlaps(const Vicinity& vicinity,
                                    absl::FunctionRef<bool(const Solid&)> overlaps,
                                    Question question, AnswerWriter& writer) {
  const Scene& scene = job_->scene;
  FindNearby(scene, vicinity, filter_, job_->kernel, slots_);
  RankObstacles(0);
  for (const Slot slot : slots_) {
    if (slot == question.anchor || !overlaps(scene.SolidAt(slot))) continue;
    ranking_.Offer({0, scene.tree().leaves().ids()[slot], slot});
  }
  WriteRanked(question, writer);
}

std::span<const Ranking::Entry> CollisionSearch::WriteRanked(Question question,
                                                             AnswerWriter& writer) {
  std::span<const Ranking::Entry> ranked = ranking_.Finish();
  ranked = ranked.first(writer.Open(question, ranked.size()));
  for (const Ranking::Entry& entry : ranked) {
    const ObstacleHit* hit = ObstacleOf(entry);
    hit != nullptr ? writer.AppendObstacle(*hit->obstacle)
                   : writer.AppendEntity(question, entry.slot);
  }
  return ranked;
}

Coordinates CollisionSearch::Place(const std::vector<double>& points, Placement placement,
                                   Question question) const {
  Coordinates point{};
  Frame(job_->scene.snapshot().space(), question.index, &anchor_, placement).Place(points, point);
  return point;
}

Solid CollisionSearch::Pose(const std::vector<double>& positions,
                            const std::vector<double>& orientations, Placement placement,
                            Question question) const {
  Solid solid{.dimensions = job_->scene.dimensions(),
              .center = Place(positions, placement, question)};
  if (body_ == nullptr) return solid;
  solid.body = body_;
  solid.radius = body_->reach();
  if (!orientations.empty()) solid.rotation = Rotation(RowOf(orientations, question.index, 4));
  if (placement == Placement::kTurned) solid.rotation = anchor_.rotation.After(solid.rotation);
  return solid;
}

void CollisionRunner::Run(const Job& job) {
  const absl::StatusOr<const Body*> body = BodyOf(job.query.collision, job.scene.snapshot());
  if (!body.ok()) return job.answers.Fail(body.status());

  searches_.resize(job.pool.threads());
  Site site = SiteOf(job.query.collision, job.scene.dimensions());
  if (CountsBlockers(job)) {
    if (!MeetsEntities(job) && !GainsByNeighbors(*job.scene.snapshot().level())) site = {};
    site.group_size = Segments::kMost;
  }
  loop_.Run(
      job, site, [&](int worker) { searches_[worker].Start(job, *body); },
      [&](std::span<const Question> group, AnswerWriter& writer, int worker) {
        CollisionSearch& search = searches_[worker];
        ForEachQuestion(search.SettleLines(group, writer), writer,
                        [&](Question question) { search.Answer(question, writer); });
      });
}

}  // namespace ambit::core
