#pragma once

#include <functional>

#include "core/distance/kernel.h"
#include "core/picture/layers.h"
#include "core/picture/survey.h"
#include "core/world/world.h"

namespace ambit::core {

// Looks at worlds that are being played in.
//
// A reader that holds a version while a tick arrives makes the writer copy the whole world. A
// surveyor instead takes the world's lock between two ticks, and copies out only what it will show.
// So a tick that arrives waits for the rest of that copying, and the world is still held once.
//
// Threads: one at a time for each surveyor.
class Surveyor {
 public:
  explicit Surveyor(Kernel kernel) : entities_(kernel) {}

  // A selection that takes more than a few milliseconds is given up as soon as a tick is waiting,
  // or `out_of_time` is true. The result lasts until the next call.
  const Survey& Take(World& world, const SurveyRequest& request,
                     const std::function<bool()>& out_of_time);

  // A window that shows the entities, but for far outliers, and the tracks.
  Extent ChooseWindow(World& world, const Axes& axes);

 private:
  EntityLayer entities_;
  Survey survey_;
};

}  // namespace ambit::core
