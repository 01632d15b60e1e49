#include "oracles/worker/crash_handler.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

namespace spvhunt {
namespace {

// A signal handler can reach nothing else.
BlackBox* current_box = nullptr;
std::atomic_flag recording = ATOMIC_FLAG_INIT;
char own_path[sizeof(BlackBox::Frame::library)];
char signal_stack[1 << 16];

// The handler and the kernel's trampoline.
constexpr int own_frames = 2;

void on_signal(int number) {
  // Several threads of a driver can fault at once; the first one ends the process.
  while (recording.test_and_set()) pause();
  void* addresses[BlackBox::max_frames + own_frames];
  const int count = backtrace(addresses, BlackBox::max_frames + own_frames) - own_frames;
  for (int i = 0; i < count; ++i) {
    BlackBox::Frame& frame = current_box->frames[i];
    frame = {};
    Dl_info info;
    void* extra = nullptr;
    if (dladdr1(addresses[i + own_frames], &info, &extra, RTLD_DL_LINKMAP) != 0) {
      const auto* map = static_cast<const link_map*>(extra);
      const char* path = map->l_name[0] != '\0' ? map->l_name : own_path;
      std::memcpy(frame.library, path, strnlen(path, sizeof frame.library - 1));
      frame.offset = reinterpret_cast<uintptr_t>(addresses[i + own_frames]) - map->l_addr;
    }
    current_box->frame_count = i + 1;
  }
  signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

BlackBox* map_black_box(int file) {
  void* memory = mmap(nullptr, sizeof(BlackBox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<BlackBox*>(memory);
}

void record_crashes_in(BlackBox& box) {
  current_box = &box;
  if (readlink("/proc/self/exe", own_path, sizeof own_path - 1) < 0) own_path[0] = '\0';
  // The first call loads the unwinder, which a handler must not do.
  void* unused = nullptr;
  backtrace(&unused, 1);

  const stack_t stack{.ss_sp = signal_stack, .ss_flags = 0, .ss_size = sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGQUIT})
    sigaction(number, &action, nullptr);
}

void enter_stage(const char* stage) {
  if (current_box != nullptr)
    std::strncpy(current_box->stage, stage, sizeof current_box->stage - 1);
}

}  // namespace spvhunt
