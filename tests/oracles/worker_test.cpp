#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "oracles/tools/tools.h"
#include "oracles/worker/stack.h"
#include "oracles/worker/usage.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"
#include "tests/support/cli.h"
#include "tests/support/faulty_tool.h"

namespace spvhunt {
namespace {

using testing::HasSubstr;

class Workers : public testing::Test {
 protected:
  Reply call(const std::string& command, Limits limits = {}) {
    return worker_.call(RunCommand{command, module_, folder_.path(), "in.spv"}, limits);
  }

  TemporaryFolder folder_;
  Bytes module_ = to_bytes(write_module(generate(1, 60).shaders[0].module));
  Worker worker_;
};

TEST_F(Workers, ACrashCostsOneRequestAndNamesItsFunction) {
  const Reply reply = call(faulty_command("crash:OpStore"));
  const auto& crash = std::get<Crashed>(reply);
  EXPECT_EQ(crash.signal, SIGSEGV);
  EXPECT_TRUE(std::ranges::any_of(crash.stack, [](const StackFrame& frame) {
    return frame.library == "faulty_tool" && frame.function.starts_with("spvhunt::");
  }));
  EXPECT_EQ(std::get<Finished>(call(faulty_command(""))).outputs[0], module_);
}

TEST_F(Workers, AMemoryBlowUpIsEnded) {
  const Reply reply =
      call(faulty_command("hog:OpStore"), {.time = Seconds(60), .memory_bytes = 400 << 20});
  EXPECT_THAT(std::get<Crashed>(reply).message, HasSubstr("400 MiB"));
}

// A stopped process gets no processor, as on a machine that is overloaded or suspended.
TEST_F(Workers, BeingKeptFromRunningIsNoHang) {
  const Reply reply =
      call("(sleep 1; kill -CONT $$) & kill -STOP $$; cp {in} {out}", {.time = Seconds(0.4)});
  EXPECT_TRUE(std::holds_alternative<Finished>(reply));
}

TEST(Usage, AProcessIsBusyWhileAnyOfItsThreadsIs) {
  bool is_busy = false;
  std::thread([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // until the first thread waits
    is_busy = usage_of_process(getpid()).is_busy;
  }).join();
  EXPECT_TRUE(is_busy);
}

TEST_F(Workers, ACommandThatCannotStartIsTheUsersMistake) {
  EXPECT_THROW(call("no-such-program-anywhere {in} {out}"), BadInput);
}

TEST_F(Workers, ADeadlineInterrupts) {
  EXPECT_THROW(call("sleep 100", {.time = Seconds(100),
                                  .deadline = Clock::now() + std::chrono::milliseconds(50)}),
               Interrupted);
  EXPECT_FALSE(worker_.is_running());
}

TEST(WorkerProcesses, NoneOutlivesAKilledParent) {
  const TemporaryFolder folder;
  const std::string note = shell_quoted((folder.path() / "group").string());
  const std::string fuzz =
      spvhunt_command({"fuzz", "--count", "1", "--route", "t+ref", "--out", folder.path() / "out",
                       "--tool", "t=echo $PPID >" + note + "; sleep 100; cp {in} {out}"});
  shell("TMPDIR=" + shell_quoted(folder.path().string()) + " " + fuzz + " & while [ ! -s " + note +
        " ]; do sleep 0.05; done; kill -KILL $!");
  const std::string group = std::to_string(std::stoi(read_text(folder.path() / "group")));
  const auto is_alive = [&] {
    return shell("cat /proc/[0-9]*/stat | grep -E '\\) [^Z] [0-9]+ " + group + " '").status == 0;
  };
  for (int tries = 0; tries < 200 && is_alive(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_FALSE(is_alive());
}

TEST(WorkerProcesses, TheUsersCachesStayUntouched) {
  const TemporaryFolder home;
  const TemporaryFolder out;
  const std::string place = shell_quoted(home.path().string());
  const Ran ran =
      spvhunt_cli({"fuzz", "--count", "3", "--size", "60", "--no-reduce", "--out", out.path()},
                  "HOME=" + place + " XDG_CACHE_HOME=" + place);
  EXPECT_LE(ran.status, 1) << ran.err;
  EXPECT_TRUE(std::filesystem::is_empty(home.path()));
}

TEST(Confirmation, AFailureThatComesAndGoesCarriesItsRate) {
  const TemporaryFolder folder;
  FaultyRig rig("flaky:" + (folder.path() / "runs").string() + " OpIMul");
  const Case test = case_with("OpIMul");
  const Judgement first = rig.run(test);
  ASSERT_EQ(first.verdict, Verdict::WrongResult);
  const Runner::Confirmation repeat = rig.runner.confirm(rig.route, test, interpret(test), first);
  EXPECT_EQ(repeat.judgement.verdict, Verdict::WrongResult);
  EXPECT_EQ(repeat.rate.failures, 3);
  EXPECT_EQ(repeat.rate.runs, 10);
}

TEST(Confirmation, AFailureThatNeverComesBackDoesNotCount) {
  const TemporaryFolder folder;
  const std::string mark = (folder.path() / "once").string();
  Catalog catalog(
      {.tools = {{"t", "[ -e " + mark + " ] || { touch " + mark + "; exit 1; }; cp {in} {out}"}}});
  Runner runner(catalog);
  const Route route = parse_route("t+ref", catalog);
  const Case test = generate(1, 60);
  const Judgement first = runner.run(route, test, interpret(test));
  ASSERT_EQ(first.verdict, Verdict::Rejected);
  EXPECT_FALSE(runner.confirm(route, test, interpret(test), first).judgement.failed());
}

}  // namespace
}  // namespace spvhunt
