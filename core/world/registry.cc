#include "core/world/registry.h"

#include <algorithm>
#include <cassert>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckSettings(const WorldSettings& settings) {
  if (settings.dimensions < 1 || settings.dimensions > kMaxDimensions) {
    return FieldError("dimensions", absl::StrCat("must be from 1 to ", kMaxDimensions));
  }
  if (settings.history > kMaxHistory) {
    return FieldError("history", absl::StrCat("must be at most ", kMaxHistory));
  }
  const auto [first, second] = settings.ground_axes;
  const std::array<int, 2> usual = GroundAxesOf(settings.convention, settings.dimensions);
  if (settings.convention != Convention::kUnnamed) {
    const char* name = NameOf(settings.convention);
    if (settings.dimensions != 2 && settings.dimensions != 3) {
      return FieldError("axes",
                        absl::StrCat(name, " needs 2 or 3 dimensions, not ", settings.dimensions));
    }
    if (settings.ground_axes != usual) {
      return FieldError("ground_axes", absl::StrCat("are ", first, " and ", second, ", but ", name,
                                                    " has ", usual[0], " and ", usual[1]));
    }
  }
  if (settings.ground_axes != usual && (first == second || std::min(first, second) < 0 ||
                                        std::max(first, second) >= settings.dimensions)) {
    return FieldError("ground_axes",
                      absl::StrCat("must be two different axes below ", settings.dimensions));
  }
  return absl::OkStatus();
}

// Requires settings that differ.
absl::Status Clash(std::string_view name, const WorldSettings& had, const WorldSettings& asked) {
  assert(had != asked);
  const auto clash = [name](const char* field, const std::string& difference) {
    return absl::AlreadyExistsError(
        absl::StrCat(field, ": the world ", QuotedName(name), " already exists with ", difference));
  };
  if (had.dimensions != asked.dimensions) {
    return clash("dimensions",
                 absl::StrCat(had.dimensions, had.dimensions == 1 ? " dimension" : " dimensions",
                              ", not ", asked.dimensions));
  }
  if (had.history != asked.history) {
    return clash("history", absl::StrCat("a history of ", had.history, ", not ", asked.history));
  }
  if (had.convention != asked.convention) {
    return clash("axes", absl::StrCat("the axes ", NameOf(had.convention), ", not ",
                                      NameOf(asked.convention)));
  }
  return clash("ground_axes",
               absl::StrCat("ground axes ", had.ground_axes[0], " and ", had.ground_axes[1]));
}

absl::Status NoSuchWorld(std::string_view name) {
  return absl::NotFoundError(absl::StrCat("there is no world named ", QuotedName(name)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<World>> Registry::Create(std::string_view name,
                                                        WorldSettings settings,
                                                        size_t most_worlds) {
  if (name.empty() || name.size() > kMaxNameBytes) {
    return FieldError("name",
                      absl::StrCat("has ", name.size(), " bytes, but needs 1 to ", kMaxNameBytes));
  }
  AMBIT_RETURN_IF_ERROR(CheckSettings(settings));
  const std::lock_guard lock(mutex_);
  auto entry = worlds_.find(name);
  if (entry == worlds_.end()) {
    if (worlds_.size() >= most_worlds) {
      return absl::ResourceExhaustedError(
          absl::StrCat("name: the server would pass the limit of ", most_worlds, " worlds"));
    }
    entry = worlds_.emplace(name, std::make_shared<World>(settings)).first;
    created_.notify_all();
  }
  const WorldSettings& existing = entry->second->settings();
  if (existing != settings) return Clash(name, existing, settings);
  return entry->second;
}

absl::StatusOr<std::shared_ptr<World>> Registry::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto entry = worlds_.find(name);
  if (entry == worlds_.end()) return NoSuchWorld(name);
  return entry->second;
}

absl::StatusOr<std::shared_ptr<World>> Registry::Await(std::string_view name,
                                                       std::chrono::milliseconds timeout) const {
  {
    std::unique_lock lock(mutex_);
    created_.wait_for(lock, timeout, [&] { return worlds_.contains(name); });
  }
  return Find(name);
}

absl::Status Registry::Delete(std::string_view name) {
  std::unique_lock lock(mutex_);
  const auto entry = worlds_.find(name);
  if (entry == worlds_.end()) return NoSuchWorld(name);
  const std::shared_ptr<World> deleted = std::move(entry->second);
  worlds_.erase(entry);
  lock.unlock();
  deleted->MarkDeleted();
  return absl::OkStatus();
}

std::vector<std::pair<std::string, std::shared_ptr<World>>> Registry::List() const {
  const std::lock_guard lock(mutex_);
  return {worlds_.begin(), worlds_.end()};
}

}  // namespace ambit::core
