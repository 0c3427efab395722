#include "ambit/watch.h"

#include <algorithm>
#include <cassert>

#include "client/cpp/src/access.h"
#include "client/cpp/src/watch/listener.h"
#include "client/cpp/src/watch/watch_data.h"
#include "client/cpp/src/watch/watch_registry.h"

namespace ambit {

using Stage = internal::WatchData::Stage;

Watch& Watch::operator=(Watch&& other) noexcept {
  Watch replaced(std::move(other));
  data_.swap(replaced.data_);
  return *this;
}

Watch::~Watch() {
  if (!data_) return;
  const auto registry = data_->registry.lock();
  const auto lock = registry ? registry->lock() : internal::WatchRegistry::Lock();
  data_->abandoned = true;
  if (registry) registry->Review(data_->key);
}

WatchKey Watch::key() const { return data_ ? data_->key : 0; }
bool Watch::active() const { return data_ && data_->stage == Stage::kActive; }
bool Watch::ended() const { return !data_ || data_->stage == Stage::kEnded; }
Status Watch::status() const { return data_ ? data_->status : Status(); }

std::span<const EntityId> Watch::members() const {
  if (!data_ || data_->inherited) return {};
  if (const auto registry = data_->registry.lock()) registry->MergeMembers(data_->key);
  return data_->members.ids;
}

std::span<const uint8_t> Watch::bands() const {
  if (members().empty()) return {};
  if (data_->members.bands.size() != members().size()) {
    const auto registry = data_->registry.lock();
    const auto lock = registry ? registry->lock() : internal::WatchRegistry::Lock();
    data_->members.bands.resize(members().size());
  }
  return data_->members.bands;
}

std::optional<int> Watch::band(EntityId id) const {
  const std::span<const EntityId> ids = members();
  const auto found = std::ranges::lower_bound(ids, id);
  if (found == ids.end() || *found != id) return std::nullopt;
  return data_->members.band(found - ids.begin());
}

void internal::Listen(const Watch& watch, ambit_watch* handle, bool to_members) {
  WatchData& data = *Access::Data(watch);
  assert(data.callbacks == nullptr);
  const auto registry = data.registry.lock();
  const auto lock = registry ? registry->lock() : WatchRegistry::Lock();
  if (registry && to_members) registry->ExpectCallbacks();
  data.listener = handle;
  data.hears_members = to_members;
}

}  // namespace ambit
