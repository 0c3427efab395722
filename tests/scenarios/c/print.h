// Writes the transcript to standard output.
#ifndef AMBIT_TESTS_SCENARIOS_C_PRINT_H_
#define AMBIT_TESTS_SCENARIOS_C_PRINT_H_

#include "ambit/ambit.h"

void PrintReply(const ambit_reply* reply);
// Returns the code of a query that failed, and then prints nothing.
ambit_code PrintTime(const ambit_reply* reply, double seconds);
void PrintUpdate(const ambit_update* update);
void PrintTracker(const ambit_tracker* tracker);
void PrintWatch(const ambit_watch* watch);
void PrintInfo(const ambit_info* info, int32_t kind, size_t row);
void PrintPosition(const ambit_subscription* subscription, uint64_t id);
void PrintMemberFields(const ambit_rows* rows);
void PrintHolding(ambit_field keys);
// Ends a line with the code, and the message of the call that has just given it.
void PrintFailure(ambit_code code);

#endif  // AMBIT_TESTS_SCENARIOS_C_PRINT_H_
