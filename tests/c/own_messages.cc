// An engine that has ambit's messages compiled in. Protobuf aborts if they are registered twice.
#include <cstdlib>
#include <iostream>

#include "ambit/ambit.h"
#include "ambit/v1/ambit.pb.h"

int main() {
  ambit::v1::GetWorldRequest request;
  request.set_name("arena");
  ambit_client* client = nullptr;
  ambit_world* world = nullptr;
  if (ambit_client_new(std::getenv("AMBIT_SERVER"), nullptr, 0, &client) != AMBIT_OK ||
      ambit_client_create_world(client, request.name().c_str(), nullptr, 0, &world) != AMBIT_OK) {
    std::cerr << ambit_last_error() << '\n';
    return 1;
  }
  ambit_world_free(world);
  ambit_client_free(client);
  std::cout << request.ShortDebugString() << '\n';
}
