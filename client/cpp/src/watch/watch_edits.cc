#include "client/cpp/src/watch/watch_edits.h"

#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/random_key.h"
#include "client/cpp/src/watch/encode_watch.h"

namespace ambit::internal {
namespace {

std::vector<Watch> MakeWatches(std::span<const WatchKey> keys,
                               const std::shared_ptr<const core::Watches>& settings,
                               WatchCallbacks callbacks, std::vector<WatchEdit>& edits) {
  const bool calls_back = callbacks.on_enter || callbacks.on_leave || callbacks.on_band ||
                          callbacks.on_replace || callbacks.on_end;
  const auto shared =
      calls_back ? std::make_shared<const WatchCallbacks>(std::move(callbacks)) : nullptr;
  std::vector<Watch> watches;
  watches.reserve(keys.size());
  for (uint32_t row = 0; row < keys.size(); ++row) {
    auto watch = std::make_shared<WatchData>();
    watch->key = keys[row];
    watch->callbacks = shared;
    watch->hears_members = calls_back;
    edits.push_back({watch, WatchSetting{settings, row}});
    watches.push_back(Access::Make<Watch>(std::move(watch)));
  }
  return watches;
}

}  // namespace

Result<std::vector<Watch>> WatchEdits::Add(const Keys& keys, const WatchSpec& spec,
                                           WatchCallbacks callbacks, size_t dimensions) {
  Result<core::Watches> all = MakeTemplate(Access::Settings(spec), dimensions,
                                           keys ? std::optional(keys->size()) : std::nullopt);
  AMBIT_TRY(all.status());
  if (!keys) std::iota(all->keys.begin(), all->keys.end(), RandomKey());
  const auto shared = std::make_shared<const core::Watches>(*std::move(all));
  return MakeWatches(keys.value_or(shared->keys), shared, std::move(callbacks), list);
}

std::vector<Watch> WatchEdits::Follow(std::span<const WatchKey> keys, WatchCallbacks callbacks) {
  return MakeWatches(keys, nullptr, std::move(callbacks), list);
}

Status WatchEdits::Change(std::span<const Watch> watches, const WatchSpec& spec,
                          size_t dimensions) {
  Result<core::Watches> all = MakeTemplate(Access::Settings(spec), dimensions, watches.size());
  AMBIT_TRY(all.status());
  for (size_t row = 0; row < watches.size(); ++row) {
    if (Access::Data(watches[row])) continue;
    return Invalid("watch", "is an empty handle (index " + std::to_string(row) + ")");
  }
  const auto shared = std::make_shared<const core::Watches>(*std::move(all));
  for (uint32_t row = 0; row < watches.size(); ++row) {
    list.push_back({Access::Data(watches[row]), WatchSetting{shared, row}});
  }
  return {};
}

void WatchEdits::Drop(const Watch& watch) {
  if (const WatchPtr& data = Access::Data(watch)) list.push_back({data, std::nullopt});
}

Result<Watch> Only(Result<std::vector<Watch>> watches) {
  AMBIT_TRY(watches.status());
  return std::move(watches->front());
}

}  // namespace ambit::internal
