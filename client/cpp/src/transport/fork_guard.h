#pragma once

#include <string>

namespace ambit::internal {

// Has every child that is forked from now on let go of its sockets to this server. If it kept them,
// the server would not see the connection end when the parent died. `address` is as the Client was
// given it, and `peer` as gRPC gives it for a call that was answered.
void CloseSocketsInForkedChildren(const std::string& address, const std::string& peer);
// The same for the sockets that are connected to what this one is.
void CloseSocketsInForkedChildren(int socket);

}  // namespace ambit::internal
