#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "ambit/c/watch.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"

using namespace ambit::c;

struct ambit_update {  // NOLINT(readability-identifier-naming)
  ambit::Update update;
};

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
      default:
        return ReportField(held, key);
    }
  });
}
