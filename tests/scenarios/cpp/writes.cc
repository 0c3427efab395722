#include <any>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tests/scenarios/cpp/builders.h"

namespace ambit::scenarios {
namespace {

// One entity after another's share of a command's columns. What is absent is 0.
class Row {
 public:
  Row(const Command& command, size_t rows)
      : command_(command),
        rows_(rows),
        orientations_(command.Orientations()),
        bodies_(command.Names("body")),
        geometries_(command.Names("geometry")) {}

  void Advance() { ++row_; }

  template <typename T = double>
  T Get(std::string_view key) const {
    return Of(Column<T>(key));
  }
  Quaternion orientation() const { return Of(orientations_); }
  std::string body() const { return Of(bodies_); }
  std::string geometry() const { return Of(geometries_); }
  Point GetPoint(std::string_view key) const {
    const std::span<const double> all = Column<double>(key);
    return all.subspan(row_ * all.size() / rows_, all.size() / rows_);
  }

 private:
  template <typename T>
  const std::vector<T>& Column(std::string_view key) const {
    std::any& column = columns_[key];
    if (!column.has_value()) column = command_.List<T>(std::string(key));
    return std::any_cast<const std::vector<T>&>(column);
  }
  template <typename T>
  T Of(const std::vector<T>& column) const {
    return column.empty() ? T() : column.at(row_);
  }

  const Command& command_;
  const size_t rows_;
  const std::vector<Quaternion> orientations_;
  const std::vector<std::string> bodies_;
  const std::vector<std::string> geometries_;
  mutable std::map<std::string_view, std::any> columns_;  // Each is parsed once.
  size_t row_ = 0;
};

Status Upsert(const Command& c, EntityId id, const Row& row, Tick& tick) {
  return tick.Upsert({.id = id,
                      .position = row.GetPoint("position"),
                      .radius = row.Get("radius"),
                      .tags = row.Get<uint64_t>("tags"),
                      .velocity = row.GetPoint("velocity"),
                      .orientation = row.orientation(),
                      .body = row.body(),
                      .group = row.Get<uint64_t>("group"),
                      .phase = row.Get<uint32_t>("phase"),
                      .sight = row.Get("sight"),
                      .visible_range = row.Get("visible_range"),
                      .priority = c.Has("priority") ? row.Get("priority") : Entity().priority,
                      .concealment = row.Get("concealment"),
                      .detection = row.Get("detection")});
}

Status Set(const Command& c, EntityId id, const Row& row, Tick& tick) {
  if (c.Has("position")) return tick.Move(id, row.GetPoint("position"));
  if (c.Has("velocity")) return tick.SetVelocity(id, row.GetPoint("velocity"));
  if (c.Has("orientation")) return tick.SetOrientation(id, row.orientation());
  if (c.Has("radius")) return tick.SetRadius(id, row.Get("radius"));
  if (c.Has("body")) return tick.SetBody(id, row.body());
  if (c.Has("sight")) return tick.SetSight(id, row.Get("sight"));
  if (c.Has("visible_range")) return tick.SetVisibleRange(id, row.Get("visible_range"));
  if (c.Has("priority")) return tick.SetPriority(id, row.Get("priority"));
  if (c.Has("concealment")) return tick.SetConcealment(id, row.Get("concealment"));
  if (c.Has("detection")) return tick.SetDetection(id, row.Get("detection"));
  if (c.Has("tags")) tick.SetTags(id, row.Get<uint64_t>("tags"));
  if (c.Has("add_tags")) tick.AddTags(id, row.Get<uint64_t>("add_tags"));
  if (c.Has("remove_tags")) tick.RemoveTags(id, row.Get<uint64_t>("remove_tags"));
  if (c.Has("group")) tick.SetGroup(id, row.Get<uint64_t>("group"));
  if (c.Has("phase")) tick.SetPhase(id, row.Get<uint32_t>("phase"));
  return {};
}

Status Teleport(const Command& c, EntityId id, Tick& tick) {
  if (!c.Has("track")) return tick.Teleport(id, c.List("position"));
  if (!c.Has("position")) return tick.Teleport(id, c.Text("track"), c.Place());
  return tick.Teleport(id, c.List("position"), c.Text("track"), c.One<int32_t>("lap"));
}

Status UpsertObstacle(const Command& c, EntityId id, const Row& row, Tick& tick) {
  return tick.UpsertObstacle({.id = id,
                              .geometry = row.geometry(),
                              .position = row.GetPoint("position"),
                              .orientation = row.orientation(),
                              .scale = c.Has("scale") ? row.Get("scale") : 1,
                              .tags = row.Get<uint64_t>("tags"),
                              .phase = row.Get<uint32_t>("phase")});
}

Status SetObstacle(const Command& c, EntityId id, const Row& row, Tick& tick) {
  if (c.Has("position")) return tick.MoveObstacle(id, row.GetPoint("position"));
  if (c.Has("orientation")) return tick.SetObstacleOrientation(id, row.orientation());
  if (c.Has("tags")) return tick.SetObstacleTags(id, row.Get<uint64_t>("tags"));
  return tick.SetObstaclePhase(id, row.Get<uint32_t>("phase"));
}

Status WriteOne(const Command& c, EntityId id, const Row& row, Tick& tick) {
  const std::string& verb = c.words().at(0);
  if (verb == "upsert") return Upsert(c, id, row, tick);
  if (verb == "set") return Set(c, id, row, tick);
  if (verb == "upsert_obstacle") return UpsertObstacle(c, id, row, tick);
  if (verb == "set_obstacle") return SetObstacle(c, id, row, tick);
  if (verb == "teleport") return Teleport(c, id, tick);
  if (verb == "move_on_track") return tick.MoveOnTrack(id, c.Text("track"), c.Place());
  if (verb == "put_on_track") {
    if (!c.Has("lap")) return tick.PutOnTrack(id, c.Text("track"));
    return tick.PutOnTrack(id, c.Text("track"), c.One<int32_t>("lap"));
  }
  if (verb == "remove") {
    tick.Remove(id);
  } else if (verb == "remove_obstacle") {
    tick.RemoveObstacle(id);
  } else if (verb == "take_off_track") {
    tick.TakeOffTrack(id);
  } else {
    throw std::invalid_argument(verb);
  }
  return {};
}

template <typename Real>
std::optional<Status> SetAll(const Command& c, const std::vector<EntityId>& ids, Tick& tick) {
  if (c.Has("position")) return tick.MoveAll(ids, c.List<Real>("position"));
  if (c.Has("velocity")) return tick.SetVelocities(ids, c.List<Real>("velocity"));
  if (c.Has("orientation")) return tick.SetOrientations(ids, c.Orientations());
  return std::nullopt;
}

// Empty if the SDK has no call that does this for many.
std::optional<Status> WriteAll(const Command& c, const std::vector<EntityId>& ids, Tick& tick) {
  const std::string& verb = c.words().at(0);
  if (verb == "set") return (c.Has("f32") ? SetAll<float> : SetAll<double>)(c, ids, tick);
  if (verb == "put_on_track") return tick.PutAllOnTrack(ids, c.Text("track"), c.List<int>("lap"));
  if (verb != "move_on_track") return std::nullopt;
  return c.WithPlaces(
      [&](const TrackPlaces& places) { return tick.MoveAllOnTrack(ids, c.Text("track"), places); });
}

Status WriteEntities(const Command& c, Tick& tick) {
  const auto ids = c.List<EntityId>("id");
  if (ids.size() > 1) {
    if (std::optional<Status> status = WriteAll(c, ids, tick)) return *status;
  }
  Row row(c, ids.size());
  for (const EntityId id : ids) {
    if (Status status = WriteOne(c, id, row, tick); !status.ok()) return status;
    row.Advance();
  }
  return {};
}

Geometry MakeGeometry(const Command& c) {
  return {.name = c.Text("name"),
          .vertices = c.List("vertices"),
          .triangles = c.List<uint32_t>("triangles"),
          .heights = c.List("heights"),
          .columns = c.One<uint32_t>("columns"),
          .cell = c.One("cell"),
          .half_extents = c.List("half_extents"),
          .corners = c.List("points"),
          .height = c.List("height"),
          .flipped = c.Has("flipped")};
}

Track MakeTrack(const Command& c) {
  return {.name = c.Text("name"),
          .points = c.List("points"),
          .bezier = c.List("bezier"),
          .left = c.List("left"),
          .right = c.List("right"),
          .open = c.Has("open"),
          .spacing = c.One("spacing"),
          .racing_line = c.List("racing_line"),
          .parent = c.Text("parent"),
          .parent_alongs = c.List("parent_alongs")};
}

}  // namespace

Status Write(const Command& command, Tick& tick) {
  if (command.Has("id")) return WriteEntities(command, tick);
  const std::string& verb = command.words().at(0);
  const std::string name = command.Text("name");
  if (verb == "define_body") {
    return tick.DefineBody({name, command.List("center"), command.List("radius")});
  }
  if (verb == "remove_body") return tick.RemoveBody(name);
  if (verb == "define_track") return tick.DefineTrack(MakeTrack(command));
  if (verb == "remove_track") return tick.RemoveTrack(name);
  if (verb == "define_geometry") return tick.DefineGeometry(MakeGeometry(command));
  if (verb == "remove_geometry") return tick.RemoveGeometry(name);
  if (verb == "set_heights") {
    return tick.SetHeights(command.Text("geometry"), command.One<uint32_t>("column"),
                           command.One<uint32_t>("row"), command.One<uint32_t>("columns"),
                           command.List("heights"));
  }
  if (verb != "clock") throw std::invalid_argument(verb);
  if (command.Has("frame")) tick.SetFrame(command.One<uint64_t>("frame"));
  return command.Has("time") ? tick.SetTime(command.One("time")) : Status();
}

}  // namespace ambit::scenarios
