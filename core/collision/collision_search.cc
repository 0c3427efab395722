#include "core/collision/collision_search.h"

#include <algorithm>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/base/overloaded.h"
#include "core/region/column.h"
#include "core/region/figure.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

// A sweep that takes the probe's centre to `end`.
Sweep SweepTo(const Solid& probe, const Coordinates& end) {
  Sweep sweep{.probe = probe};
  for (int axis = 0; axis < probe.dimensions; ++axis) {
    sweep.velocity[axis] = end[axis] - probe.center[axis];
  }
  return sweep;
}

Site SiteOf(const std::vector<double>& points, Placement placement) {
  return {points.empty() ? nullptr : &points, placement != Placement::kFixed};
}

Site SiteOf(const Collision& collision, int dimensions) {
  if (const auto* cast = std::get_if<Cast>(&collision)) return SiteOf(cast->from, cast->placement);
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

}  // namespace

void CollisionSearch::Start(const Job& job, const Body* body) {
  const Snapshot& snapshot = job.scene.snapshot();
  const Collision& collision = job.query.collision;
  job_ = &job;
  body_ = body;
  keeps_to_phase_ = snapshot.extras().has_phases() && CountOf<AnyPhase>(job.query.region) == 0;
  velocities_ = std::holds_alternative<Course>(collision) ? snapshot.velocities().get() : nullptr;
  filter_.Start(job);
  if (const auto* fit = std::get_if<Fit>(&collision); fit != nullptr && fit->shape) {
    shape_.Compile(*fit->shape, snapshot.space());
  }
}

void CollisionSearch::Answer(Question question, AnswerWriter& writer) {
  if (question.anchor != kNone) anchor_ = job_->scene.AnchorAt(question.anchor);
  filter_.Bind(question);
  if (question.anchor != kNone && keeps_to_phase_) {
    const Row row = job_->scene.tree().leaves().row(question.anchor);
    filter_.RequirePhase(job_->scene.snapshot().extras().phase(row));
  }
  std::visit(Overloaded{[](const std::monostate& /*none*/) {}, [](const Pairs& /*pairs*/) {},
                        [&](const auto& kind) { Answer(kind, question, writer); }},
             job_->query.collision);
}

void CollisionSearch::Answer(const Cast& cast, Question question, AnswerWriter& writer) {
  Sweep sweep = SweepTo(Pose(cast.from, cast.orientation, cast.placement, question),
                        Place(cast.to, cast.placement, question));
  if (!cast.radius.empty()) sweep.probe.radius = *RowOf(cast.radius, question.index);
  sweep.ignored = {question.anchor, kNone};
  WriteHits(sweep, question, writer, writer.columns().fractions);
}

void CollisionSearch::Answer(const LineOfSight& line, Question question, AnswerWriter& writer) {
  const Slot target = job_->scene.snapshot().Find(*RowOf(line.targets, question.index));
  if (target == kNone) return writer.Fail(question.index, Outcome::kTargetMissing);
  Coordinates end;
  job_->scene.ReadCenter(target, end.data());
  Sweep sweep = SweepTo({.dimensions = anchor_.dimensions, .center = anchor_.center}, end);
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
  WriteHits(sweep, question, writer, writer.columns().times);
}

void CollisionSearch::Answer(const Fit& fit, Question question, AnswerWriter& writer) {
  if (fit.shape) {
    shape_.Bind(question.index, question.anchor != kNone ? &anchor_ : nullptr);
    const Step& step = shape_.steps().front();
    const Coordinates& hi = step.op == Op::kSphere ? step.lo : step.hi;
    const auto overlaps = [&step](const Solid& other) { return Overlaps(step, other); };
    WriteOverlaps({step.lo.data(), hi.data(), step.radius}, overlaps, question, writer);
  } else {
    const Solid body = Pose(fit.position, fit.orientation, fit.placement, question);
    const auto overlaps = [&body](const Solid& other) { return Overlaps(body, other); };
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

void CollisionSearch::WriteHits(const Sweep& sweep, Question question, AnswerWriter& writer,
                                Buffer<double>& times) {
  ranking_.Start(job_->query.limit, sweep.duration);
  FindHits(job_->scene, sweep, filter_, job_->kernel, ranking_);
  for (const Ranking::Entry& hit : WriteRanked(question, writer)) {
    times.push_back(hit.key);
    if (job_->query.fields.contacts) writer.Append(ContactOf(job_->scene, sweep, hit));
  }
}

void CollisionSearch::WriteOverlaps(const Vicinity& vicinity,
                                    absl::FunctionRef<bool(const Solid&)> overlaps,
                                    Question question, AnswerWriter& writer) {
  const Scene& scene = job_->scene;
  FindNearby(scene, vicinity, filter_, job_->kernel, slots_);
  ranking_.Start(job_->query.limit, 0);
  for (const Slot slot : slots_) {
    if (slot == question.anchor || !overlaps(scene.SolidAt(slot))) continue;
    ranking_.Offer({0, scene.tree().leaves().ids()[slot], slot});
  }
  WriteRanked(question, writer);
}

std::span<const Ranking::Entry> CollisionSearch::WriteRanked(Question question,
                                                             AnswerWriter& writer) {
  const std::span<const Ranking::Entry> ranked = ranking_.Finish();
  slots_.resize(ranked.size());
  std::ranges::transform(ranked, slots_.begin(), &Ranking::Entry::slot);
  return ranked.first(writer.Write(question, slots_));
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
  loop_.RunEach(
      job, SiteOf(job.query.collision, job.scene.dimensions()),
      [&](int worker) { searches_[worker].Start(job, *body); },
      [&](Question question, AnswerWriter& writer, int worker) {
        searches_[worker].Answer(question, writer);
      });
}

}  // namespace ambit::core
