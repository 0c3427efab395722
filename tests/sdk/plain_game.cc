// Built without exceptions or RTTI, as many engines are. tick_test.cc calls it.
#include "ambit/client.h"

#if defined(GOOGLE_PROTOBUF_VERSION) || defined(GRPCPP_GRPCPP_H) || defined(ABSL_NAMESPACE_BEGIN)
#error "A public header includes one of the SDK's dependencies."
#endif

namespace ambit::test {

Result<QueryTicket> AskAsAGameWould(Tick& tick) {
  struct Vector {
    float x, y;
  };
  return tick.Ask(Sphere(Vector{1, 2}, 30) && !Inside(Box({0, 0}, {1, 1})));
}

}  // namespace ambit::test
