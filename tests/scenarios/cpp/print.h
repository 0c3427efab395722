// Writes the transcript to standard output.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ambit/client.h"

namespace ambit::scenarios {

void Print(const Reply& reply, std::span<const QueryTicket> tickets);
void Print(const Update& update);
void Print(const ContactTracker& tracker);
void Print(const Watch& watch);
void Print(const WorldInfo& info);
void Print(const Body& body);
void Print(const TrackInfo& info);
void Print(const Level& level);
void PrintAnswer(const std::string& words, const Answer& a, uint64_t report = 0);
void PrintHolding(std::span<const WatchKey> keys);
void PrintPosition(std::span<const double> position);
void PrintFailure(const std::string& words, const Status& status);

}  // namespace ambit::scenarios
