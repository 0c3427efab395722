#include "ambit/c/world.h"

#include <utility>

#include "client/c/src/field_reader.h"
#include "client/c/src/field_values.h"
#include "client/c/src/handles.h"

using namespace ambit::c;

namespace {

ambit::CallOptions ReadCallOptions(const ambit_field* fields, size_t count) {
  FieldReader in(fields, count);
  const ambit::CallOptions options{.timeout = in.Milliseconds(AMBIT_TIMEOUT_MS)};
  in.Finish();
  return options;
}

}  // namespace

void ambit_world_free(ambit_world* world) { delete world; }

ambit_code ambit_world_get(const ambit_world* world, ambit_key key, ambit_field* value) {
  return Give(key, value, [&] {
    const ambit::World& held = Require(world, "world").world;
    switch (key) {
      case AMBIT_NAME:
        return FieldOf(held.name());
      case AMBIT_DIMENSIONS:
        return FieldOf(held.dimensions());
      case AMBIT_EPOCH:
        return FieldOf(held.epoch());
      case AMBIT_IN_FLIGHT:
        return FieldOf(held.in_flight());
      case AMBIT_SHARED_MEMORY:
        return FieldOf(held.shares_memory());
      default:
        RefuseKey(key);
    }
  });
}

ambit_code ambit_world_run(ambit_world* world, const ambit_tick* tick, const ambit_field* fields,
                           size_t count, ambit_reply** reply) {
  return Guard([&] {
    ambit_reply*& made = Output(reply, "reply");
    made =
        NewReply(Take(Require(world, "world")
                          .world.Run(Require(tick, "tick").tick, ReadCallOptions(fields, count))));
  });
}

ambit_code ambit_world_send(ambit_world* world, const ambit_tick* tick, const ambit_field* fields,
                            size_t count) {
  return Guard([&] {
    Check(Require(world, "world")
              .world.Send(Require(tick, "tick").tick, ReadCallOptions(fields, count)));
  });
}

ambit_code ambit_world_poll(ambit_world* world, ambit_reply** reply) {
  return Guard([&] {
    ambit_reply*& made = Output(reply, "reply");
    if (auto result = Require(world, "world").world.Poll())
      made = NewReply(Take(*std::move(result)));
  });
}

ambit_code ambit_world_wait(ambit_world* world, ambit_reply** reply) {
  return Guard([&] {
    ambit_reply*& made = Output(reply, "reply");
    made = NewReply(Take(Require(world, "world").world.Wait()));
  });
}
