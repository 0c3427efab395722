#include "client/cli/loadtest/flags.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/loadtest/scene.h"
#include "core/base/checks.h"

namespace ambit::cli::loadtest {
namespace {

// Entities, in all worlds. A world is sent again in one tick after a restart, and about this many
// fit.
constexpr uint64_t kMostEntities = 20'000'000;
// The SDK has two threads for each world and each gateway.
constexpr uint64_t kMostWorlds = 10'000;
constexpr uint64_t kMostClients = 1'000;
constexpr double kSecondsInADay = 86'400;

template <typename T>
ValueParser Between(T least, T most, const std::optional<T>& value, ValueParser parse) {
  return [least, most, &value, parse = std::move(parse)](const std::string& text) {
    AMBIT_RETURN_IF_ERROR(parse(text));
    if (least <= *value && *value <= most) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(text, " is not from ", least, " to ", most));
  };
}

ValueParser WholeBetween(uint64_t least, uint64_t most, std::optional<uint64_t>& value) {
  return Between(least, most, value, UnsignedInto(value));
}

ValueParser RealBetween(double least, double most, std::optional<double>& value) {
  return Between(least, most, value, RealInto(value, core::Sign::kAny));
}

}  // namespace

ValueParser EntityCountInto(std::optional<uint64_t>& count) {
  return WholeBetween(1, kMostEntities, count);
}

void Flags::AddTo(Usage& usage) {
  usage.flags.insert(
      usage.flags.end(),
      {{.name = "--scene",
        .value = &scene_,
        .value_name = "NAME",
        .help = "The game to play",
        .choices = SceneNames()},
       {.name = "--count",
        .value = EntityCountInto(count_),
        .value_name = "N",
        .help = "Entities in each world, which all move each tick (default: 10000)"},
       {.name = "--watchers",
        .value = UnsignedInto(watchers_),
        .value_name = "M",
        .help = "How many of them have a watch (default: a tenth)"},
       {.name = "--hz",
        .value = RealBetween(0.1, 1000, hz_),
        .value_name = "H",
        .help = "Ticks a second in each world (default: 30)"},
       {.name = "--seconds",
        .value = RealBetween(0.001, kSecondsInADay, seconds_),
        .value_name = "S",
        .help = "How long to measure, after setting up (default: 10)"},
       {.name = "--worlds",
        .value = WholeBetween(1, kMostWorlds, worlds_),
        .value_name = "W",
        .help = "Worlds that tick side by side (default: 1)"},
       {.name = "--clients",
        .value = WholeBetween(1, kMostClients, clients_),
        .value_name = "C",
        .help = "Clients; those beyond one for each world are gateways (default: 3)"},
       {.name = "--timeout",
        .value = RealBetween(0.01, 3600, timeout_),
        .value_name = "S",
        .help = "How long to wait for a reply, and how far to fall behind (default: 5)"},
       {.name = "--seed",
        .value = UnsignedInto(seed_),
        .value_name = "N",
        .help = "Picks the layout (default: 1)"}});
}

absl::StatusOr<Load> Flags::Get() const {
  const size_t count = count_.value_or(10'000);
  Load load{.scene = scene_,
            .count = count,
            .watchers = watchers_.value_or((count + 9) / 10),
            .worlds = worlds_.value_or(1),
            .clients = clients_.value_or(3),
            .hz = hz_.value_or(30),
            .seconds = seconds_.value_or(10),
            .timeout = timeout_.value_or(5),
            .seed = seed_.value_or(1)};
  if (load.watchers > count) {
    return core::FieldError("--watchers", absl::StrCat(load.watchers, " is more than the ", count,
                                                       " entities of --count"));
  }
  if (count * load.worlds > kMostEntities) {
    return core::FieldError("--count", absl::StrCat(count, " entities in each of ", load.worlds,
                                                    " worlds are more than ", kMostEntities));
  }
  return load;
}

}  // namespace ambit::cli::loadtest
