#include "tests/scenarios/cpp/print.h"

#include <iomanip>
#include <iostream>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace ambit::scenarios {
namespace {

// Prints one line, which ends when this does.
class Line {
 public:
  explicit Line(const std::string& words) { std::cout << std::setprecision(17) << words; }
  ~Line() { std::cout << "\n"; }

  Line& Add(const char* key, const auto& value) {
    std::cout << " " << key << "=";
    separator_ = "";
    Put(value);
    return *this;
  }

 private:
  template <typename T>
  void Put(const T& value) {
    if constexpr (std::ranges::range<T>) {
      for (const auto& element : value) Put(element);
    } else if constexpr (std::is_enum_v<T>) {
      Put(static_cast<int>(value));
    } else {
      Next() << +value;
    }
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    if (value) Put(*value);
  }
  void Put(const std::string& name) { Next() << (name.empty() ? "-" : name); }
  void Put(const Quaternion& orientation) { Put(orientation.wxyz()); }
  void Put(const Pair& pair) { Next() << pair.first << "," << pair.second; }

  std::ostream& Next() { return std::cout << std::exchange(separator_, ","); }

  const char* separator_ = "";
};

template <typename T>
std::optional<T> UnlessZero(T value) {
  return value == 0 ? std::nullopt : std::optional(value);
}

void PrintAnswers(size_t query, const Answers& answers) {
  const std::string number = std::to_string(query);
  if (!answers.status().ok()) return PrintFailure("failed " + number + " all", answers.status());
  for (size_t question = 0; question < answers.size(); ++question) {
    const std::string numbers = number + " " + std::to_string(question);
    if (const Answer answer = answers[question]; answer.status.ok()) {
      PrintAnswer("answer " + numbers, answer, answers.report());
    } else {
      PrintFailure("failed " + numbers, answer.status);
      if (answer.count > 0)
        Line("blocked " + numbers).Add("count", answer.count).Add("id", answer.ids);
    }
  }
}

void PrintEvents(const Events& events) {
  size_t row = 0;
  for (size_t i = 0; i < events.keys.size(); row += events.counts[i++]) {
    Line("event " + std::to_string(events.keys[i]))
        .Add("id", events.ids.subspan(row, events.counts[i]))
        .Add("change", events.changes.subspan(row, events.counts[i]))
        .Add("band", events.bands.subspan(row, events.counts[i]));
  }
  for (const WatchKey key : events.ended) std::cout << "ended " << key << "\n";
}

void PrintDue(const Due& due) {
  size_t row = 0;
  for (size_t i = 0; i < due.keys.size(); row += due.counts[i++]) {
    Line("due " + std::to_string(due.keys[i])).Add("id", due.ids.subspan(row, due.counts[i]));
  }
}

}  // namespace

void PrintAnswer(const std::string& words, const Answer& a, uint64_t report) {
  Line line(words);
  line.Add("count", a.count).Add("report", UnlessZero(report)).Add("id", a.ids);
  line.Add("position", a.positions).Add("radius", a.radii).Add("tags", a.tags);
  line.Add("distance", a.distances).Add("velocity", a.velocities).Add("body", a.bodies);
  line.Add("orientation", a.orientations).Add("group", a.groups).Add("phase", a.phases);
  line.Add("sight", a.sights).Add("visible_range", a.visible_ranges);
  line.Add("priority", a.priorities)
      .Add("concealment", a.concealments)
      .Add("detection", a.detections);
  line.Add("fraction", a.fractions).Add("time", a.times).Add("other_id", a.other_ids);
  line.Add("begun", a.begun).Add("contact_point", a.contact_points).Add("normal", a.normals);
  line.Add("first_sphere", a.first_spheres).Add("second_sphere", a.second_spheres);
  line.Add("depth", a.depths).Add("track", a.tracks).Add("track_distance", a.track_distances);
  line.Add("cross", a.crosses).Add("along", a.alongs).Add("offset", a.offsets);
  line.Add("surface", a.surfaces).Add("line_offset", a.line_offsets).Add("gap", a.gaps);
  line.Add("gap_distance", a.gap_distances).Add("free_widths", a.free_widths);
  line.Add("steering_points", a.steering_points).Add("ground_point", a.ground_points);
  line.Add("obstacle", a.obstacles).Add("ground_height", a.ground_heights);
}

void Print(const Reply& reply, std::span<const QueryTicket> tickets) {
  Line("reply")
      .Add("sequence", reply.sequence())
      .Add("version", reply.version())
      .Add("frame", reply.frame())
      .Add("time", reply.time())
      .Add("unknown_removes", reply.unknown_removes())
      .Add("unknown_patches", reply.unknown_patches())
      .Add("unknown_moves", reply.unknown_moves())
      .Add("unknown_placings", reply.unknown_placings())
      .Add("unknown_obstacles", reply.unknown_obstacles())
      .Add("ownership_begun", UnlessZero(reply.ownership_begun() ? 1 : 0));
  for (size_t i = 0; i < tickets.size(); ++i) PrintAnswers(i, reply[tickets[i]]);
  PrintEvents(reply.events());
  PrintDue(reply.due());
}

void Print(const Update& update) {
  Line("update")
      .Add("version", update.version())
      .Add("frame", update.frame())
      .Add("time", update.time());
  PrintEvents(update.events());
  PrintDue(update.due());
  for (size_t i = 0; i < update.moved().size(); ++i) {
    const size_t size = update.positions().size() / update.moved().size();
    Line("moved " + std::to_string(update.moved()[i]))
        .Add("position", update.positions().subspan(i * size, size));
  }
  for (const EntityId id : update.teleported()) std::cout << "teleported " << id << "\n";
  PrintAnswer("changed", update.changed());
}

void Print(const ContactTracker& tracker) {
  Line line("tracker");
  line.Add("touching", tracker.touching()).Add("ended", tracker.ended());
  line.Add("begun", tracker.begun()).Add("begun_row", tracker.begun_rows());
}

void Print(const Watch& watch) {
  Line line("members");
  line.Add("active", watch.active()).Add("ended", watch.ended());
  line.Add("id", watch.members()).Add("band", watch.bands());
}

void Print(const WorldInfo& info) {
  Line line("world");
  line.Add("name", info.name).Add("dimensions", info.settings.dimensions);
  line.Add("history", info.settings.history).Add("ground_axes", info.settings.ground_axes);
  line.Add("version", info.version).Add("entities", info.entities).Add("watches", info.watches);
  line.Add("obstacles", info.obstacles);
}

void Print(const Body& body) {
  Line("body").Add("name", body.name).Add("center", body.centers).Add("radius", body.radii);
}

void Print(const TrackInfo& info) {
  const Track& track = info.track;
  Line line("track");
  line.Add("name", track.name).Add("points", track.points).Add("bezier", track.bezier);
  line.Add("left", track.left).Add("right", track.right).Add("open", track.open);
  line.Add("spacing", track.spacing).Add("racing_line", track.racing_line);
  line.Add("parent", track.parent).Add("parent_alongs", track.parent_alongs);
  line.Add("length", info.length);
}

void Print(const Level& level) {
  for (const Geometry& g : level.geometries) {
    Line line("geometry");
    line.Add("name", g.name).Add("vertices", g.vertices).Add("triangles", g.triangles);
    line.Add("heights", g.heights).Add("columns", UnlessZero(g.columns));
    line.Add("cell", UnlessZero(g.cell)).Add("half_extents", g.half_extents);
    line.Add("points", g.corners).Add("height", g.height);
    line.Add("flipped", UnlessZero(g.flipped ? 1 : 0));
  }
  for (const Obstacle& o : level.obstacles) {
    Line line("obstacle");
    line.Add("id", o.id).Add("geometry", o.geometry).Add("position", o.position.coordinates());
    line.Add("orientation", o.orientation).Add("scale", o.scale);
    line.Add("tags", o.tags).Add("phase", o.phase);
  }
}

void PrintHolding(std::span<const WatchKey> keys) { Line("holding").Add("key", keys); }

void PrintPosition(std::span<const double> position) { Line("position").Add("position", position); }

void PrintFailure(const std::string& words, const Status& status) {
  std::cout << words << " " << static_cast<int>(status.code()) << " " << status.message() << "\n";
}

}  // namespace ambit::scenarios
