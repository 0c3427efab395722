#pragma once

#include <chrono>
#include <functional>

namespace ambit {

// Tells an event loop when Poll() may next give something: at this time, which is past if a result
// has arrived. Only the earliest matters, since a Poll() that gives nothing tells it again. It is
// called on any thread, and must neither block nor call the SDK.
using Wakeup = std::function<void(std::chrono::steady_clock::time_point)>;

}  // namespace ambit
