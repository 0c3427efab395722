#include "client/cpp/src/recovery/level_journal.h"

#include <utility>

namespace ambit::internal {

void LevelJournal::TakeNews(const core::News& news) {
  if (news.clears_level) {
    state_.Clear();
    from_file_ = news.level_from_file;
  }
  state_.Apply(news.level);
}

void LevelJournal::EndReply(uint64_t heard, bool dated) {
  if (heard != 0) heard_ = heard;
  if (dated && !undated_.empty()) undated_.Clear();
}

void LevelJournal::Recall(std::vector<core::Remembered>& out) const {
  if (from_file_) out.emplace_back().level_from_file = true;
  const auto add = [&out](const core::LevelCopy& copy, uint64_t moment) {
    for (core::LevelEdit& edit : copy.ToEdits()) {
      core::Remembered& piece = out.emplace_back();
      piece.marks.moment = moment;
      piece.level.push_back(std::move(edit));
    }
  };
  add(state_, 0);
  // An edit whose reply was lost came after the last that was heard.
  add(undated_, heard_ + 1);
}

}  // namespace ambit::internal
