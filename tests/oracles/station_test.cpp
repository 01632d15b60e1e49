// Two threads' toolboxes at one GPU, for which lavapipe stands in.

#include <gmock/gmock.h>

#include <future>

#include "oracles/routes/toolbox.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using testing::ElementsAre;

class SharedGpu : public testing::Test {
 protected:
  SharedGpu() { gpu_.device.is_hardware = true; }

  void run(Toolbox& toolbox, const std::string& name) {
    Case test = make_case({.results = {"%x"}});
    test.history = {name};
    ASSERT_TRUE(std::holds_alternative<Finished>(toolbox.execute(gpu_, test, {})));
  }
  std::vector<std::string> history_of(Toolbox& toolbox) {
    std::vector<std::string> names;
    for (const Case& each : toolbox.take_history(gpu_).read()) names.push_back(each.history.at(0));
    return names;
  }

  Catalog catalog_;
  Target gpu_ = catalog_.find("lavapipe");
  Toolbox one_{catalog_};
  Toolbox other_{catalog_};
};

TEST_F(SharedGpu, AHistoryHasTheOthersCasesAndEndsInOnesOwn) {
  run(other_, "a");
  run(one_, "b");
  run(other_, "c");
  EXPECT_THAT(history_of(one_), ElementsAre("a", "b"));
  run(one_, "d");
  EXPECT_THAT(history_of(other_), ElementsAre("a", "b", "c"));
  EXPECT_THAT(history_of(one_), ElementsAre("d"));
}

TEST_F(SharedGpu, WhoeverAsksForANewProcessIsTheFirstInIt) {
  run(one_, "a");
  one_.restart(gpu_);
  run(other_, "b");
  run(one_, "c");
  EXPECT_THAT(history_of(one_), ElementsAre("c"));
}

TEST_F(SharedGpu, TheWaitForATurnIsTakenOffTheClock) {
  const auto lag = [] { return Clock::now() - now_but_for_turns(); };
  Turn held = turn_on(gpu_);
  auto waited = std::async(std::launch::async, [&] {
    const Turn turn = turn_on(gpu_);
    return lag();
  });
  EXPECT_EQ(waited.wait_for(std::chrono::milliseconds(500)), std::future_status::timeout);
  held.unlock();
  EXPECT_GT(waited.get(), std::chrono::milliseconds(1));
}

TEST_F(SharedGpu, EachPaysForItsOwnCases) {
  run(one_, "a");
  const double first = one_.cpu_seconds();
  EXPECT_GT(first, 0);
  EXPECT_EQ(other_.cpu_seconds(), 0);
  run(other_, "b");
  EXPECT_EQ(one_.cpu_seconds(), first);
}

}  // namespace
}  // namespace spvhunt
