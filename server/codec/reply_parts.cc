#include "server/codec/reply_parts.h"

#include <utility>

#include "proto/wire/messages.h"

namespace ambit::server {
namespace {

constexpr const core::Field& kMore = wire::schema::TickReply::kMore;
static_assert(kMore.number == wire::schema::Update::kMore.number);

// Covers what a part usually has past its limit.
constexpr size_t kSpareBytes = 512;

}  // namespace

ReplyParts::ReplyParts(size_t part_bytes, size_t expected_bytes, PartSink sink,
                       std::shared_ptr<wire::Lender> lender)
    : part_bytes_(part_bytes),
      reserved_bytes_(std::min(part_bytes, expected_bytes) + kSpareBytes),
      sink_(sink),
      part_(std::move(lender)) {
  part_.Reserve(reserved_bytes_);
}

void ReplyParts::Open(const core::Field& field, std::function<void()> heading) {
  SendIfFull();
  Start(open_.emplace_back(OpenField{&field, std::move(heading)}));
}

void ReplyParts::Start(OpenField& open) {
  open.start = part_.Open(*open.field);
  if (open.heading) open.heading();
  headings_end_ = part_.size();
}

void ReplyParts::Close() {
  part_.Close(open_.back().start);
  open_.pop_back();
  headings_end_ = 0;
}

void ReplyParts::Send() {
  for (auto open = open_.rbegin(); open != open_.rend(); ++open) part_.Close(open->start);
  part_.Put(kMore, true);
  connected_ = connected_ && sink_(part_);
  part_.Truncate(0);
  part_.Reserve(reserved_bytes_);
  for (OpenField& open : open_) Start(open);
}

}  // namespace ambit::server
