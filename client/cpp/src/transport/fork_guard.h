#pragma once

#include "grpcpp/support/channel_arguments.h"

namespace ambit::internal {

// Has a forked child let go of the channel's sockets at once. If it kept them, the server would not
// see the connection end when the parent died.
void CloseSocketsInForkedChildren(grpc::ChannelArguments& arguments);

}  // namespace ambit::internal
