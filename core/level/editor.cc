#include "core/level/editor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

constexpr size_t kLayerRatio = 4;
constexpr size_t kMostLeftOut = 1000;

absl::Status PastLevelLimit(const char* field, size_t limit, const char* unit) {
  return absl::ResourceExhaustedError(
      absl::StrCat(field, ": the world would pass the limit of ", limit, " ", unit));
}

}  // namespace

// A level's table, which is copied when it is first changed.
template <typename T>
class CopyOnWrite {
 public:
  explicit CopyOnWrite(std::shared_ptr<const T>& shared) : shared_(shared) {}

  const T& operator*() const { return *shared_; }
  const T* operator->() const { return shared_.get(); }
  T& Edit() {
    if (own_ == nullptr) shared_ = own_ = std::make_shared<T>(*shared_);
    return *own_;
  }

 private:
  std::shared_ptr<const T>& shared_;
  std::shared_ptr<T> own_;
};

// The work of one EditLevel().
class LevelEditor {
 public:
  LevelEditor(const Level& before, const Limits& limits, EditOptions options)
      : limits_(limits),
        options_(options),
        level_(options.replaces ? Level(before.space()) : before) {
    if (options.replaces && !before.empty()) result_.changed.push_back(before.bounds());
  }

  absl::Status Apply(const LevelEdit& edit) {
    if (edit.geometry) {
      AMBIT_RETURN_IF_ERROR(Define(*edit.geometry));
    }
    if (edit.heights) {
      AMBIT_RETURN_IF_ERROR(UnlessLenient(Rewrite(*edit.heights)));
    }
    for (const EntityId id : edit.removes) {
      if (const Obstacle* old = FindOrReport(id)) Put(id, old, std::nullopt);
    }
    for (size_t row = 0; row < edit.upserts.ids.size(); ++row) {
      AMBIT_RETURN_IF_ERROR(UnlessLenient(Write("upserts", edit.upserts, row, {})));
    }
    if (!options_.lenient) {
      AMBIT_RETURN_IF_ERROR(CheckLimits());
    }
    for (size_t row = 0; row < edit.patch.ids.size(); ++row) {
      const Obstacle* old = FindOrReport(edit.patch.ids[row]);
      if (old == nullptr) continue;
      AMBIT_RETURN_IF_ERROR(UnlessLenient(Write("patch", edit.patch, row, old->fields)));
    }
    for (const std::string& name : edit.remove_geometries) {
      AMBIT_RETURN_IF_ERROR(UnlessLenient(RemoveGeometry(name)));
    }
    return absl::OkStatus();
  }

  absl::Status CheckLimits() const { return CheckRoom(level_.triangles_, slots_->size()); }

  EditedLevel Finish() && {
    for (const uint32_t slot : replaced_) {
      ForEachUnwrittenUser(slot, [this](const Obstacle& user) { written_[user.id] = user; });
    }
    for (auto& [id, obstacle] : written_) {
      if (const Obstacle* old = level_.Find(id)) result_.changed.push_back(old->bounds);
      if (!obstacle) continue;
      SetPose(*obstacle);
      result_.changed.push_back(obstacle->bounds);
    }
    NoteRewrites();
    if (!written_.empty()) AddLayer();
    result_.level = std::make_shared<const Level>(std::move(level_));
    return std::move(result_);
  }

 private:
  absl::Status CheckRoom(size_t triangles, size_t geometries) const {
    if (triangles > limits_.triangles) {
      return PastLevelLimit("geometry", limits_.triangles, "triangles");
    }
    if (geometries > kMaxGeometries)
      return PastLevelLimit("geometry", kMaxGeometries, "geometries");
    if (level_.size_ <= limits_.obstacles) return absl::OkStatus();
    return PastLevelLimit("upserts", limits_.obstacles, "obstacles");
  }

  absl::Status UnlessLenient(const absl::Status& status) {
    if (status.ok() || !options_.lenient) return status;
    if (result_.left_out.size() < kMostLeftOut) {
      result_.left_out.push_back(absl::StrCat("level.", status.message()));
    }
    return absl::OkStatus();
  }

  absl::Status Define(const GeometryDefinition& definition) {
    const auto known = slots_->find(definition.name);
    const bool is_new = known == slots_->end();
    const size_t others =
        level_.triangles_ - (is_new ? 0 : (*geometries_)[known->second]->triangles());
    if (!options_.lenient) {
      AMBIT_RETURN_IF_ERROR(
          CheckRoom(others + CountTriangles(definition), slots_->size() + (is_new ? 1 : 0)));
    }
    std::shared_ptr<const Geometry> geometry = Geometry::Share(definition, level_.space_);
    level_.triangles_ = others + geometry->triangles();
    const uint32_t slot = is_new ? FreeSlot() : known->second;
    if (is_new) slots_.Edit()[definition.name] = slot;
    if (geometry == (*geometries_)[slot]) return absl::OkStatus();
    geometries_.Edit()[slot] = std::move(geometry);
    if (!is_new) replaced_.insert(slot);
    return absl::OkStatus();
  }

  uint32_t FreeSlot() {
    if (slots_->size() < geometries_->size()) {
      return std::ranges::find(*geometries_, nullptr) - geometries_->begin();
    }
    geometries_.Edit().emplace_back();
    users_.Edit().push_back(0);
    return geometries_->size() - 1;
  }

  absl::Status Rewrite(const Heights& heights) {
    const auto known = slots_->find(heights.geometry);
    const std::shared_ptr<const Geometry> old =
        known == slots_->end() ? nullptr : (*geometries_)[known->second];
    const HeightField* field = old == nullptr ? nullptr : old->field();
    if (field == nullptr) {
      return absl::NotFoundError("heights.geometry: there is no height field named " +
                                 QuotedName(heights.geometry));
    }
    if (!LiesWithin(heights, field->columns(), field->rows())) {
      return absl::OutOfRangeError(absl::StrCat(
          "heights: ", heights.columns, " by ", CountRows(heights), " samples from column ",
          heights.first_column, " of row ", heights.first_row, " reach past the ", field->columns(),
          " by ", field->rows(), " of ", QuotedName(heights.geometry)));
    }
    const auto& now = geometries_.Edit()[known->second] =
        std::make_shared<const Geometry>(*old, heights);
    rewritten_[known->second].push_back(now->field()->BoundsOf(heights));
    if (now->bounds() != old->bounds()) grown_.insert(known->second);
    return absl::OkStatus();
  }

  absl::Status RemoveGeometry(const std::string& name) {
    const auto known = slots_->find(name);
    if (known == slots_->end()) return absl::OkStatus();
    const uint32_t slot = known->second;
    if (const uint32_t users = (*users_)[slot]; users > 0) {
      return absl::FailedPreconditionError(absl::StrCat("remove_geometries: the geometry ",
                                                        QuotedName(name), " is in use by ", users,
                                                        users == 1 ? " obstacle" : " obstacles"));
    }
    level_.triangles_ -= std::exchange(geometries_.Edit()[slot], nullptr)->triangles();
    slots_.Edit().erase(name);
    return absl::OkStatus();
  }

  // The result lasts until the next write.
  const Obstacle* Find(EntityId id) const {
    const auto found = written_.find(id);
    if (found == written_.end()) return level_.Find(id);
    return found->second ? &*found->second : nullptr;
  }

  const Obstacle* FindOrReport(EntityId id) {
    const Obstacle* obstacle = Find(id);
    if (obstacle == nullptr) result_.unknown.push_back(id);
    return obstacle;
  }

  // Gives an obstacle a row's values, and for the rest `fields`.
  absl::Status Write(const char* table, const Obstacles& rows, size_t row, ObstacleFields fields) {
    const EntityId id = rows.ids[row];
    fields.Read(rows, row, level_.space_.dimensions);
    const Obstacle* old = Find(id);
    if (old != nullptr && old->fields == fields) return absl::OkStatus();
    const auto known = slots_->find(fields.geometry);
    if (known == slots_->end()) {
      return absl::NotFoundError(absl::StrCat(table, ".geometries: there is no geometry named ",
                                              QuotedName(fields.geometry), " (id ", id, ")"));
    }
    Put(id, old, Obstacle{.id = id, .slot = known->second, .fields = std::move(fields)});
    return absl::OkStatus();
  }

  void Put(EntityId id, const Obstacle* old, std::optional<Obstacle> now) {
    if (old == nullptr || !now || old->slot != now->slot) {
      if (old != nullptr) --users_.Edit()[old->slot], --level_.size_;
      if (now) ++users_.Edit()[now->slot], ++level_.size_;
    }
    written_[id] = std::move(now);
  }

  void SetPose(Obstacle& obstacle) const {
    const Box3& own = (*geometries_)[obstacle.slot]->bounds();
    obstacle.pose = Pose(obstacle.fields, level_.space_.dimensions, own);
    obstacle.bounds = obstacle.pose.Place(own);
  }

  void ForEachUnwrittenUser(uint32_t slot, absl::FunctionRef<void(const Obstacle&)> visit) const {
    for (size_t i = 0; i < level_.layers_.size(); ++i) {
      for (const Obstacle& user :
           std::ranges::equal_range(level_.layers_[i]->obstacles, slot, {}, &Obstacle::slot)) {
        if (!level_.IsHidden(i, user.id) && !written_.contains(user.id)) visit(user);
      }
    }
  }

  // An obstacle whose height field has grown needs new bounds, but has changed only where that was
  // rewritten.
  void NoteRewrites() {
    for (const auto& [slot, boxes] : rewritten_) {
      const bool grown = grown_.contains(slot);
      ForEachUnwrittenUser(slot, [this, grown, &parts = boxes](const Obstacle& user) {
        if (grown) SetPose(written_[user.id].emplace(user));
        const Pose& pose = grown ? written_[user.id]->pose : user.pose;
        for (const Box3& part : parts) result_.changed.push_back(pose.Place(part));
      });
    }
  }

  void AddLayer() {
    auto& layers = level_.layers_;
    for (; !layers.empty() && layers.back()->indexes.size() <= kLayerRatio * written_.size();
         layers.pop_back()) {
      for (const auto& [id, index] : layers.back()->indexes) {
        const auto [entry, added] = written_.try_emplace(id);
        if (added && index != Level::kRemoved) entry->second = layers.back()->obstacles[index];
      }
    }
    auto layer = std::make_shared<Level::Layer>();
    std::vector<Obstacle*> order;
    layer->indexes.reserve(written_.size());
    for (auto& [id, obstacle] : written_) {
      if (obstacle) order.push_back(&*obstacle);
      // A removal is kept only while there is something for it to hide.
      if (!obstacle && level_.Find(id) != nullptr) layer->indexes[id] = Level::kRemoved;
    }
    std::ranges::sort(order, {},
                      [](const Obstacle* each) { return std::pair(each->slot, each->id); });
    layer->obstacles.reserve(order.size());
    Box3 bounds;
    for (Obstacle* obstacle : order) {
      bounds.Add(obstacle->bounds);
      layer->indexes[obstacle->id] = layer->obstacles.size();
      layer->obstacles.push_back(std::move(*obstacle));
    }
    layer->bvh = Bvh(order.size(), bounds, [&](size_t i) { return layer->obstacles[i].bounds; });
    if (!layer->indexes.empty()) layers.push_back(std::move(layer));
    level_.bounds_ = {};
    for (const auto& each : layers) level_.bounds_.Add(each->bvh.bounds());
  }

  const Limits& limits_;
  const EditOptions options_;
  Level level_;  // Its layers are those from before, until AddLayer().
  CopyOnWrite<std::map<std::string, uint32_t>> slots_{level_.slots_};
  CopyOnWrite<std::vector<std::shared_ptr<const Geometry>>> geometries_{level_.geometries_};
  CopyOnWrite<std::vector<uint32_t>> users_{level_.users_};
  // No value is a removal. Poses and bounds wait for Finish().
  absl::flat_hash_map<EntityId, std::optional<Obstacle>> written_;
  // By slot: the geometries that were defined anew, the height fields with larger bounds, and the
  // parts that have new heights.
  absl::flat_hash_set<uint32_t> replaced_;
  absl::flat_hash_set<uint32_t> grown_;
  absl::flat_hash_map<uint32_t, std::vector<Box3>> rewritten_;
  EditedLevel result_;
};

absl::StatusOr<EditedLevel> EditLevel(const Level& level, std::span<const LevelEdit> edits,
                                      const Limits& limits, EditOptions options) {
  LevelEditor editor(level, limits, options);
  AMBIT_RETURN_IF_ERROR(
      CheckEach("level", edits, [&editor](const LevelEdit& edit) { return editor.Apply(edit); }));
  AMBIT_RETURN_IF_ERROR(Prefixed("level.", editor.CheckLimits()));
  return std::move(editor).Finish();
}

}  // namespace ambit::core
