#include "core/writers/level_log.h"

#include <algorithm>

#include "core/level/level.h"

namespace ambit::core {
namespace {

constexpr size_t kMostLoggedBytes = size_t{32} << 20;

}  // namespace

void LevelLog::Add(uint64_t moment, uint64_t author, std::span<const LevelEdit> edits) {
  const size_t bytes = BytesOf(edits);
  if (bytes > kMostLoggedBytes) return Skip(moment, author);
  while (bytes_ + bytes > kMostLoggedBytes) Forget(entries_.front().moment);
  entries_.push_back({moment, author,
                      std::make_shared<std::vector<LevelEdit>>(edits.begin(), edits.end()), bytes});
  bytes_ += bytes;
}

void LevelLog::Skip(uint64_t moment, uint64_t author) {
  Forget(moment);
  NoteDropped(moment, author);
}

void LevelLog::Forget(uint64_t moment) {
  for (; !entries_.empty() && entries_.front().moment <= moment; entries_.pop_front()) {
    NoteDropped(entries_.front().moment, entries_.front().author);
    bytes_ -= entries_.front().bytes;
  }
}

void LevelLog::NoteDropped(uint64_t moment, uint64_t author) {
  if (std::exchange(dropped_author_, author) != author) others_dropped_at_ = dropped_at_;
  dropped_at_ = moment;
}

void LevelLog::Tell(const std::shared_ptr<const Level>& level, uint64_t writer, uint64_t since,
                    Receipt& receipt) const {
  if ((writer == dropped_author_ ? others_dropped_at_ : dropped_at_) > since) {
    receipt.definitions.emplace_back(
        [file = from_file_] { return News{.clears_level = true, .level_from_file = file}; });
    for (auto& make : Level::ListEdits(level)) {
      receipt.definitions.emplace_back([make = std::move(make)] {
        News news;
        news.level.push_back(make());
        return news;
      });
    }
    return;
  }
  // The writer has applied its own edits, but must do so again after any of another's.
  const auto first =
      std::find_if(std::ranges::upper_bound(entries_, since, {}, &Entry::moment), entries_.end(),
                   [writer](const Entry& entry) { return entry.author != writer; });
  for (auto entry = first; entry != entries_.end(); ++entry) {
    for (size_t i = 0; i < entry->edits->size(); ++i) {
      receipt.definitions.emplace_back(
          [edits = entry->edits, i] { return News{.level = {(*edits)[i]}}; });
    }
  }
}

}  // namespace ambit::core
