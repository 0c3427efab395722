#pragma once

#include <utility>

#include "ambit/client.h"

namespace ambit::internal {

// The SDK's way into the private parts of its public classes.
struct Access {
  template <typename T, typename Data>
  static T Make(Data data) {
    return T(std::move(data));
  }

  static const std::shared_ptr<const RegionPart>& Part(const Region& region) {
    return region.part_;
  }
  static const std::shared_ptr<const Connection>& Data(const Client& client) {
    return client.connection_;
  }
  static const TickData& Data(const Tick& tick) { return *tick.data_; }
  static TickData& Data(Tick& tick) { return *tick.data_; }
  static ReplyData& Data(Reply& reply) { return *reply.data_; }
  static const std::shared_ptr<WatchData>& Data(const Watch& watch) { return watch.data_; }
  static WorldData& Data(World& world) { return *world.data_; }
  static Subscriber& Data(Subscription& subscription) { return *subscription.subscriber_; }
  static const Subscriber& Data(const Subscription& subscription) {
    return *subscription.subscriber_;
  }
  static const WatchSettings& Settings(const WatchSpec& spec) { return spec.settings_; }
  static uint64_t Numbers(const Fields& fields) { return fields.numbers_; }
  static const TicketData& Data(const Answers& answers) { return *answers.data_; }
};

}  // namespace ambit::internal
