#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "core/world/world.h"

namespace ambit::core {

// Worlds by name. A deleted world loses its subscribers, and lives on until its last user lets go.
//
// Threads: safe.
class Registry {
 public:
  // Returns the world of that name if it has the same settings, and AlreadyExists if they differ.
  // Gives ResourceExhausted rather than have over `most_worlds`. An error starts with the field.
  absl::StatusOr<std::shared_ptr<World>> Create(std::string_view name, WorldSettings settings,
                                                size_t most_worlds = SIZE_MAX);

  // Each gives NotFound if there is no such world. The caller puts its own field before the
  // message.
  absl::StatusOr<std::shared_ptr<World>> Find(std::string_view name) const;
  absl::StatusOr<std::shared_ptr<World>> Await(std::string_view name,
                                               std::chrono::milliseconds timeout) const;
  absl::Status Delete(std::string_view name);

  // By name.
  std::vector<std::pair<std::string, std::shared_ptr<World>>> List() const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable created_;
  std::map<std::string, std::shared_ptr<World>, std::less<>> worlds_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::core
