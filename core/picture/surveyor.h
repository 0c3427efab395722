#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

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

  // A window that shows the entities, but for far outliers, the tracks and the level around them.
  Extent ChooseWindow(World& world, const Axes& axes);

  // The level in a window, as the square of pixels that DrawLevel() gives: 64 on a side, or fewer
  // if it runs `out_of_time`. It draws them once the world's lock is released.
  static std::vector<uint8_t> DrawTile(World& world, const Extent& window,
                                       const std::function<bool()>& out_of_time);

 private:
  uint64_t StampOf(const std::shared_ptr<const Level>& level);

  // Weak, so that they keep no level alive, and yet none is taken for a later one at its address.
  std::map<std::weak_ptr<const Level>, uint64_t, std::owner_less<>> stamps_;
  uint64_t last_stamp_ = 0;
  EntityLayer entities_;
  Survey survey_;
};

}  // namespace ambit::core
