#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>

namespace spvhunt {

struct GroupUsage {
  double cpu_seconds = 0;
  uint64_t resident_bytes = 0;
  // Some process wants the processor or waits for the disk, so it is slow and not stuck.
  bool is_busy = false;
};

// Summed over a process group, with the children that its members have waited for.
GroupUsage usage_of_group(pid_t group);
// Much cheaper, since it does not go through all of the machine's processes.
GroupUsage usage_of_process(pid_t process);
// Cheaper still, since it does not look at each thread.
uint64_t resident_bytes_of(pid_t process);
uint64_t resident_bytes_of_children();

double cpu_seconds_in(const rusage& usage);
// Of this process and of the children that it has waited for.
double cpu_seconds_so_far();

}  // namespace spvhunt
