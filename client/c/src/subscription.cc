#include <algorithm>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "ambit/c/watch.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"
#include "client/c/src/names.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/watch/subscriber.h"
#include "core/schema/values.h"

namespace ambit::c {
namespace {

// Gives the columns of some entities by their keys. `Columns` has the members of an Answer.
template <typename Columns>
class EntityRows {
 public:
  explicit EntityRows(Columns columns)
      : columns_(std::move(columns)), bodies_(columns_.bodies), tracks_(columns_.tracks) {}
  EntityRows(const EntityRows&) = delete;
  EntityRows& operator=(const EntityRows&) = delete;

  ambit_field Column(ambit_key key) const {
    if (key == AMBIT_BODY) return FieldOf(bodies_.names);
    if (key == AMBIT_BODY_INDEX) return FieldOf(bodies_.indexes);
    if (key == AMBIT_TRACK) return FieldOf(tracks_.names);
    if (key == AMBIT_TRACK_INDEX) return FieldOf(tracks_.indexes);
    ambit_field found = {};
    const auto find = [&]<typename Values>(const core::Field& field, const Values& values) {
      if constexpr (!std::is_same_v<typename Values::value_type, std::string>) {
        if (field.key == key) found = FieldOf(values);
      }
    };
    core::schema::AnswerColumns::ForEach(find, columns_);
    if (found.type == 0) RefuseKey(key);
    return found;
  }

 private:
  const Columns columns_;
  const IndexedNames bodies_;
  const IndexedNames tracks_;
};

}  // namespace
}  // namespace ambit::c

using namespace ambit::c;

// NOLINTBEGIN(readability-identifier-naming)
struct ambit_update {
  ambit::Update update;
  EntityRows<ambit::AnswerSpans> changed{update.changed()};
};

struct ambit_rows : EntityRows<ambit::internal::AnswerColumns> {
  using EntityRows::EntityRows;
};
// NOLINTEND(readability-identifier-naming)

void ambit_subscription_free(ambit_subscription* subscription) { delete subscription; }

ambit_code ambit_subscription_get(const ambit_subscription* subscription, ambit_key key,
                                  ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::Subscription& held = Require(subscription, "subscription").subscription;
    if (key == AMBIT_DIMENSIONS) return FieldOf(held.dimensions());
    if (key == AMBIT_IN_FLIGHT) return FieldOf(held.in_flight());
    if (key == AMBIT_SHARED_MEMORY) return FieldOf(held.shares_memory());
    RefuseKey(key);
  });
}

ambit_code ambit_subscription_status(const ambit_subscription* subscription) {
  return Guard([&] { Check(Require(subscription, "subscription").subscription.status()); });
}

ambit_code ambit_subscription_poll(ambit_subscription* subscription, ambit_update** update) {
  return Guard([&] {
    ambit_update*& made = Output(update, "update");
    auto result = Require(subscription, "subscription").subscription.Poll();
    if (result) made = new ambit_update{Take(*std::move(result))};
  });
}

ambit_code ambit_subscription_wait(ambit_subscription* subscription, int64_t timeout_ms,
                                   ambit_update** update) {
  return Guard([&] {
    ambit_update*& made = Output(update, "update");
    ambit::Subscription& held = Require(subscription, "subscription").subscription;
    made = new ambit_update{Take(held.Wait(TimeoutOf(timeout_ms)))};
  });
}

ambit_code ambit_subscription_positions(const ambit_subscription* subscription, const uint64_t* ids,
                                        size_t count, double* positions) {
  return Guard([&] {
    const ambit::Subscription& held = Require(subscription, "subscription").subscription;
    if (count == 0) return;
    double* next = &Require(positions, "positions");
    for (const ambit::EntityId id : std::span(&Require(ids, "ids"), count)) {
      const std::span<const double> point = held.position(id);
      next = point.empty()
                 ? std::fill_n(next, held.dimensions(), std::numeric_limits<double>::quiet_NaN())
                 : std::copy(point.begin(), point.end(), next);
    }
  });
}

ambit_code ambit_subscription_fields(const ambit_subscription* subscription, const uint64_t* ids,
                                     size_t count, ambit_rows** rows) {
  return Guard([&] {
    ambit_rows*& made = Output(rows, "rows");
    const std::span wanted(count == 0 ? nullptr : &Require(ids, "ids"), count);
    const ambit::Subscription& held = Require(subscription, "subscription").subscription;
    made = new ambit_rows(ambit::internal::Access::Data(held).members().Gather(wanted));
  });
}

void ambit_rows_free(ambit_rows* rows) { delete rows; }

ambit_code ambit_rows_column(const ambit_rows* rows, ambit_key key, ambit_field* column) {
  return Give(key, column, [&] { return Require(rows, "rows").Column(key); });
}

void ambit_update_free(ambit_update* update) { delete update; }

ambit_code ambit_update_get(const ambit_update* update, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::Update& held = Require(update, "update").update;
    switch (key) {
      case AMBIT_RESET:
        return FieldOf(held.reset());
      case AMBIT_MOVED:
        return FieldOf(held.moved());
      case AMBIT_POSITION:
        return FieldOf(held.positions());
      case AMBIT_TELEPORTED:
        return FieldOf(held.teleported());
      default:
        return ReportField(held, key);
    }
  });
}

ambit_code ambit_update_column(const ambit_update* update, ambit_key key, ambit_field* column) {
  return Give(key, column, [&] { return Require(update, "update").changed.Column(key); });
}
