#pragma once

#include <string>
#include <vector>

#include "ambit/client.h"

namespace ambit::cli {

// What `ambit watch` prints for an update of its one watch: "version,event,id,detail", and then a
// point if the subscription keeps `positions`. Each line ends in a newline.
std::vector<std::string> EventLines(const Update& update, const Subscription& subscription,
                                    const Watch& watch, bool positions);

}  // namespace ambit::cli
