#include "ambit/c/reply.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "ambit/c/world.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"
#include "client/c/src/names.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/reply_data.h"

namespace ambit::c {
namespace {

using internal::Access;
using internal::AnswersData;
using internal::TicketData;

// The part of a column that answers the ticket's questions.
template <typename Column>
auto RowsOf(const TicketData& ticket, const Column& column, size_t width = 1) {
  const std::span all(column);
  if (all.empty()) return all;
  return all.subspan(ticket.answers->starts[ticket.first] * width, ticket.own_starts[1] * width);
}

// The columns that the C++ SDK keeps in another form.
struct DerivedColumns {
  explicit DerivedColumns(const TicketData& ticket)
      : bodies(RowsOf(ticket, ticket.answers->bodies)),
        tracks(RowsOf(ticket, ticket.answers->tracks)) {
    const auto from = [&all = ticket.answers->failed](size_t question) {
      return std::ranges::lower_bound(all, question, {}, &AnswersData::Failure::question);
    };
    for (const auto& [question, status] :
         std::span(from(ticket.first), from(ticket.first + ticket.questions))) {
      failed.push_back(question - ticket.first);
      codes.push_back(static_cast<ambit_code>(status.code()));
      messages.push_back(TextOf(status.message()));
    }
  }

  IndexedNames bodies;
  IndexedNames tracks;
  std::vector<uint32_t> failed;
  std::vector<ambit_code> codes;
  std::vector<ambit_text> messages;
};

}  // namespace
}  // namespace ambit::c

struct ambit_reply {  // NOLINT(readability-identifier-naming)
  ambit::Reply reply;
  size_t queries;
  std::vector<ambit_text> left_out;
  mutable std::mutex mutex = {};
  // By query, made when first wanted.
  mutable std::map<uint32_t, ambit::c::DerivedColumns> derived ABSL_GUARDED_BY(mutex) = {};
};

namespace ambit::c {
namespace {

ambit_field NumbersOf(const TicketData& ticket, ambit_key key) {
  const AnswersData& answers = *ticket.answers;
  ambit_field found = {};
  const auto find = [&]<typename Column>(const core::Field& field, const Column& column) {
    if constexpr (core::Numbers<Column>) {
      if (field.key == key)
        found = FieldOf(RowsOf(ticket, column, field.Width(answers.view.dimensions)));
    }
  };
  core::schema::AnswerColumns::ForEach(find, answers);
  if (found.type == 0) RefuseKey(key);
  return found;
}

ambit_field ColumnOf(const ambit_reply* reply, uint32_t query, ambit_key key) {
  const TicketData& ticket = Access::Data(AnswersOf(reply, query));
  const AnswersData& answers = *ticket.answers;
  Check(answers.status);
  const auto derived = [&]() -> const DerivedColumns& {
    const std::lock_guard lock(reply->mutex);
    return reply->derived.try_emplace(query, ticket).first->second;
  };
  switch (key) {
    case AMBIT_COUNT:
      return FieldOf(std::span(answers.counts).subspan(ticket.first, ticket.questions));
    case AMBIT_FAILED:
      return FieldOf(derived().failed);
    case AMBIT_FAILED_CODE:
      return FieldOf(derived().codes);
    case AMBIT_FAILED_MESSAGE:
      return FieldOf(derived().messages);
    case AMBIT_BODY:
      return FieldOf(derived().bodies.names);
    case AMBIT_BODY_INDEX:
      return FieldOf(derived().bodies.indexes);
    case AMBIT_TRACK:
      return FieldOf(derived().tracks.names);
    case AMBIT_TRACK_INDEX:
      return FieldOf(derived().tracks.indexes);
    case AMBIT_START:
      return FieldOf(ticket.questions > 1
                         ? std::span(answers.starts)
                         : std::span(ticket.own_starts).first(ticket.questions + 1));
    case AMBIT_REPORT:
      return FieldOf(answers.report);
    default:
      return NumbersOf(ticket, key);
  }
}

}  // namespace

ambit_reply* NewReply(Reply reply) {
  const size_t queries = Access::Data(reply).tickets.size();
  std::vector<ambit_text> left_out;
  for (const std::string& message : reply.left_out()) left_out.push_back(TextOf(message));
  return new ambit_reply{std::move(reply), queries, std::move(left_out)};
}

Answers AnswersOf(const ambit_reply* reply, uint32_t query) {
  if (query >= Require(reply, "reply").queries) {
    Refuse("query",
           std::to_string(query) + " is not one of the tick's " + std::to_string(reply->queries));
  }
  return reply->reply[QueryTicket{query}];
}

}  // namespace ambit::c

using namespace ambit::c;

void ambit_reply_free(ambit_reply* reply) { delete reply; }

ambit_code ambit_world_put_back(ambit_world* world, ambit_reply* reply) {
  return Guard([&] {
    ambit::World& held = Require(world, "world").world;
    ambit::internal::PutBack(held, Require(reply, "reply").reply);
    reply->left_out.clear();
  });
}

ambit_code ambit_reply_get(const ambit_reply* reply, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::Reply& held = Require(reply, "reply").reply;
    switch (key) {
      case AMBIT_SEQUENCE:
        return FieldOf(held.sequence());
      case AMBIT_QUERIES:
        return FieldOf(reply->queries);
      case AMBIT_OWNERSHIP_BEGUN:
        return FieldOf(held.ownership_begun());
      case AMBIT_RECOVERED:
        return FieldOf(held.recovered());
      case AMBIT_WRITER_LOST:
        return FieldOf(held.writer_lost());
      case AMBIT_RESTORING:
        return FieldOf(held.restoring());
      case AMBIT_LEFT_OUT:
        return FieldOf(reply->left_out);
      case AMBIT_UNKNOWN_REMOVES:
        return FieldOf(held.unknown_removes());
      case AMBIT_UNKNOWN_PATCHES:
        return FieldOf(held.unknown_patches());
      case AMBIT_UNKNOWN_MOVES:
        return FieldOf(held.unknown_moves());
      case AMBIT_UNKNOWN_PLACINGS:
        return FieldOf(held.unknown_placings());
      case AMBIT_UNKNOWN_OBSTACLES:
        return FieldOf(held.unknown_obstacles());
      default:
        return ReportField(held, key);
    }
  });
}

ambit_code ambit_reply_status(const ambit_reply* reply, uint32_t query, size_t question) {
  return Guard([&] {
    const ambit::Answers answers = AnswersOf(reply, query);
    Check(answers.status());
    if (question >= answers.size()) {
      Refuse("question", std::to_string(question) + " is not one of the query's " +
                             std::to_string(answers.size()));
    }
    Check(answers[question].status);
  });
}

ambit_code ambit_reply_column(const ambit_reply* reply, uint32_t query, ambit_key key,
                              ambit_field* column) {
  return Give(key, column, [&] { return ColumnOf(reply, query, key); });
}
