#include "tests/oracle/timeline.h"

#include <algorithm>
#include <string>
#include <utility>

namespace ambit::oracle {

UnknownIds Timeline::Apply(const Writes& writes) {
  const bool keeps = settings_.history > 0;
  if (writes.empty() && !(keeps && (writes.frame || writes.time))) return {};
  const Tick& last = ticks_.back();
  Tick tick = {last.version + 1, writes.frame, writes.time, last.world, last.bodies};
  if (keeps) {
    tick.world = std::make_shared<World>(world());
    tick.jumped.insert(writes.teleports.begin(), writes.teleports.end());
    tick.jumped.insert(writes.removes.begin(), writes.removes.end());
  }
  for (const auto& [name, body] : writes.bodies) tick.bodies[name] = body;
  for (const std::string& name : writes.remove_bodies) tick.bodies.erase(name);
  UnknownIds unknown = oracle::Apply(writes, *tick.world);
  ticks_.push_back(std::move(tick));
  if (ticks_.size() > settings_.history + 1) ticks_.pop_front();
  return unknown;
}

std::optional<Stage> Timeline::At(const Moment& moment) const {
  const auto tick = std::find_if(ticks_.rbegin(), ticks_.rend(), [&moment](const Tick& held) {
    if (moment.version) return held.version == moment.version;
    if (moment.frame) return held.frame == moment.frame;
    return !moment.time || (held.time && held.time <= moment.time);
  });
  if (tick == ticks_.rend()) return std::nullopt;
  const bool between = moment.time && moment.time != tick->time;
  if (!between && moment.ahead == 0) return Stage(tick->world, tick->bodies, settings_.ground, 0);

  // Ticks that gave no time are passed over, but what jumped in them still did so on the way.
  std::set<Id> jumped;
  auto later = tick.base();
  for (; between && later != ticks_.end(); ++later) {
    jumped.insert(later->jumped.begin(), later->jumped.end());
    if (later->time) break;
  }
  if (between && later == ticks_.end()) return std::nullopt;

  auto world = std::make_shared<World>(*tick->world);
  double blur = 0;
  for (auto& [id, entity] : *world) {
    const Point start = entity.position;
    Point end = start;
    if (between && !jumped.contains(id)) {
      end = later->world->at(id).position;
      const double share = (*moment.time - *tick->time) / (*later->time - *tick->time);
      entity.position = Plus(start, Minus(end, start), share);
      if (const Entity& next = later->world->at(id); next.orientation != entity.orientation) {
        entity.orientation = TurnToward(OrientationOf(entity), OrientationOf(next), share);
      }
    }
    entity.position = Plus(entity.position, entity.velocity, moment.ahead);
    blur = std::max({blur, RoundingAt(start), RoundingAt(end), RoundingAt(entity.position)});
  }
  return Stage(std::move(world), tick->bodies, settings_.ground, blur);
}

}  // namespace ambit::oracle
