#include "core/world/registry.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

std::string Quoted(std::string_view name) {
  // A cut may fall inside a character, so a long name is escaped byte by byte.
  if (name.size() > kMaxWorldNameBytes) {
    return absl::StrCat("\"", absl::CEscape({name.data(), kMaxWorldNameBytes}), "...\"");
  }
  return absl::StrCat("\"", absl::Utf8SafeCEscape({name.data(), name.size()}), "\"");
}

absl::Status NoSuchWorld(std::string_view name) {
  return absl::NotFoundError(absl::StrCat("there is no world named ", Quoted(name)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<World>> Registry::Create(std::string_view name,
                                                        WorldSettings settings) {
  if (name.empty() || name.size() > kMaxWorldNameBytes) {
    return FieldError(
        "name", absl::StrCat("has ", name.size(), " bytes, but needs 1 to ", kMaxWorldNameBytes));
  }
  if (settings.dimensions < 1 || settings.dimensions > kMaxDimensions) {
    return FieldError("dimensions", absl::StrCat("must be from 1 to ", kMaxDimensions));
  }
  const std::lock_guard lock(mutex_);
  auto entry = worlds_.find(name);
  if (entry == worlds_.end()) {
    entry = worlds_.emplace(name, std::make_shared<World>(settings)).first;
  }
  const WorldSettings& existing = entry->second->settings();
  if (existing != settings) {
    return absl::AlreadyExistsError(absl::StrCat("dimensions: the world ", Quoted(name),
                                                 " already exists with ", existing.dimensions,
                                                 " dimensions, not ", settings.dimensions));
  }
  return entry->second;
}

absl::StatusOr<std::shared_ptr<World>> Registry::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto entry = worlds_.find(name);
  if (entry == worlds_.end()) return NoSuchWorld(name);
  return entry->second;
}

absl::Status Registry::Delete(std::string_view name) {
  std::shared_ptr<World> deleted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  const auto entry = worlds_.find(name);
  if (entry == worlds_.end()) return NoSuchWorld(name);
  deleted = std::move(entry->second);
  worlds_.erase(entry);
  return absl::OkStatus();
}

std::vector<std::pair<std::string, std::shared_ptr<World>>> Registry::List() const {
  const std::lock_guard lock(mutex_);
  return {worlds_.begin(), worlds_.end()};
}

}  // namespace ambit::core
