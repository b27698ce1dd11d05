#include "tests/tools/cli/tools.h"
#include "tools/report/metrics.h"
#include "tools/report/wording.h"

namespace heddle::test {
namespace {

TEST(Run, LeavesStandardOutputAndTheStatusToTheProgram) {
  const Outcome outcome = run_lifecycle("fail");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "finished\n");
  EXPECT_EQ(outcome.stats["complete"], true);
  EXPECT_EQ(run_lifecycle("fail", {"--quiet"}).err, "");
}

TEST(Run, AnOutputSentToRedirectedStandardOutputFollowsTheProgramsOwn) {
  EXPECT_THAT(run_lifecycle("", {"--timeline", "/dev/stdout"}).out, StartsWith("finished\n{"));
}

TEST(Run, StatisticsHaveEveryFigureThatWasMeasuredOnSilicon) {
  const Outcome outcome = run_lifecycle("", {"--set", "gpu.sms=5"});
  EXPECT_EQ(outcome.stats["format"], 1);
  EXPECT_EQ(outcome.stats["deterministic"], true);
  EXPECT_EQ(outcome.stats["config"]["gpu.sms"], 5);
  EXPECT_THAT(outcome.kernel()["blocks_by_sm"], ElementsAre(1, 0, 0, 0, 0));

  const auto silicon = nlohmann::json::parse(read_text(source_path("tests/silicon/reference.json")));
  for (const auto& [key, value] : silicon["app_vector_add"]["kernels"][0].items()) {
    EXPECT_TRUE(outcome.kernel().contains(key) || key == "cycles_range") << key;
  }
}

TEST(Run, RunsPtxAndSaysWhyItCannotInsistOnSass) {
  EXPECT_EQ(run_lifecycle("", {"--code", "ptx"}).kernel()["code"], "ptx");
  expect_refusal(run_lifecycle("", {"--code", "sass"}), "cannot run with --code sass");
  expect_refusal(run_lifecycle("", {"--code", "cubin"}), "must be sass or ptx");
}

TEST(Run, StallsPerIssueAccountForAllOfAWarpsTime) {
  const nlohmann::json kernel = run_program(example("matmul"), {"--config", "gtx480"}, {"32"}).kernel();
  double cycles_per_issue = 1;
  for (const auto& stall : report::stall_specs())
    cycles_per_issue += kernel.at("stall_" + std::string(stall.name)).get<double>();
  EXPECT_NEAR(cycles_per_issue, kernel["warp_cycles"].get<double>() / kernel["issue_cycles"].get<double>(), 0.01);
}

TEST(Run, SummaryFoldsRepeatedLaunchesAndProfilesOnlySome) {
  const Outcome outcome = run_lifecycle("repeat");
  EXPECT_THAT(outcome.err, HasSubstr("100 launches in all"));
  EXPECT_LT(split(outcome.err, '\n').size(), 20U);
  ASSERT_THAT(outcome.stats["kernels"], SizeIs(100));
  EXPECT_TRUE(outcome.kernel(31).contains("lines"));
  EXPECT_FALSE(outcome.kernel(32).contains("lines"));
}

TEST(Run, KeepsTheProfilesOfTheSlowestLaunchesHoweverLateTheyCome) {
  // Launch N has N blocks, but for launch 49, which has most.
  const Outcome outcome = run_lifecycle("growing", {"--set", "gpu.sms=1"});
  std::vector<size_t> late_profiles;
  for (size_t launch = 32; launch < 60; ++launch) {
    if (outcome.kernel(launch).contains("lines")) late_profiles.push_back(launch);
  }
  EXPECT_THAT(late_profiles, ElementsAre(49, 53, 54, 55, 56, 57, 58, 59));
}

TEST(Run, ElapsedTimeRunsFromTheFirstCopyToTheLastAndAddsUpOverProcesses) {
  const Outcome once = run_program(example("streams"), {"--config", "gtx480"}, {"20"});
  const auto& copies = once.stats["copies"];
  const double cycles = copies.back()["end_cycle"].get<double>() - copies.front()["start_cycle"].get<double>();
  EXPECT_NEAR(once.stats["elapsed_ns"].get<double>(), cycles / 1.4, 0.001);
  EXPECT_THAT(once.err, HasSubstr("elapsed     " + report::in_seconds(cycles / 1.4)));

  Scratch scratch;
  const Outcome twice = run_program(write_script(scratch, "wrapper", R"("$1" 20; "$1" 20)"), {"--config", "gtx480"},
                                    {executable_of(example("streams"), scratch, "20")});
  EXPECT_NEAR(twice.stats["elapsed_ns"].get<double>(), 2 * cycles / 1.4, 0.001);

  const Outcome untimed = run_lifecycle("", {"--functional"});
  EXPECT_EQ(untimed.stats.at("elapsed_ns"), nullptr);
  EXPECT_THAT(untimed.err, Not(HasSubstr("elapsed")));
}

TEST(Run, NamesTheCompilerOnlyWhereItKnowsIt) {
  const std::string compiler = run_lifecycle("").stats["compiler"];
  ASSERT_THAT(compiler, testing::MatchesRegex("clang [0-9]+\\.[0-9.]+"));
  EXPECT_EQ(run_program("true").stats.at("compiler"), nullptr);
  EXPECT_EQ(run_program("true", {"--compiled-by", "nvcc 12.4"}).stats["compiler"], "nvcc 12.4");
}

TEST(Run, SaysHowLargeL1Was) {
  // Fermi divides 64 KiB, and gives shared memory 48 of them unless asked otherwise.
  const Outcome outcome = run_program(example("vector_add"), {"--config", "gtx480"}, {"64"});
  EXPECT_EQ(outcome.kernel()["l1_bytes"], 16 * 1024);
  EXPECT_THAT(outcome.err, ContainsRegex("L1 hits [0-9]+% in 16 KiB"));
}

TEST(Summary, CutsALongSourceLineBetweenCharacters) {
  EXPECT_EQ(report::shortened("2\u03c0r", 4), "2\u03c0r");
  EXPECT_EQ(report::shortened("2\u03c0r", 3), "2\u03c0...");
  EXPECT_EQ(report::shortened("2\u03c0r", 2), "2...");
}

TEST(Run, CrashLeavesTheFinishedKernelsMarkedIncomplete) {
  const Outcome outcome = run_lifecycle("crash");
  EXPECT_EQ(outcome.status, 128 + SIGSEGV);
  EXPECT_THAT(outcome.stats["kernels"], SizeIs(1));
  EXPECT_EQ(outcome.stats["complete"], false);
  EXPECT_THAT(outcome.err, HasSubstr("Segmentation fault"));
}

TEST(Run, InterruptionStopsAnEndlessKernelAndKeepsTheRest) {
  std::signal(SIGINT, SIG_DFL);  // A shell ignores it in a background job.
  const Outcome outcome = run_lifecycle("interrupt");
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_THAT(outcome.stats["kernels"], SizeIs(1));
  EXPECT_EQ(outcome.stats["complete"], false);
}

TEST(Run, VerdictOutranksTheProgramsStatus) {
  const Outcome outcome = run_lifecycle("spin", {"--max-cycles", "100000"});
  EXPECT_EQ(outcome.status, 66);
  EXPECT_EQ(outcome.kernel()["name"], "touch");
  EXPECT_EQ(outcome.stats["complete"], false);
}

TEST(Run, FollowsAProgramThatForksOrClosesItsFiles) {
  const Outcome forked = run_lifecycle("fork");
  EXPECT_EQ(forked.kernel(0)["block"][0], 64);
  EXPECT_EQ(forked.kernel(1)["block"][0], 32);
  EXPECT_THAT(run_lifecycle("close").stats["kernels"], SizeIs(2));
}

TEST(Run, FollowsAWrapperThatStartsSeveralPrograms) {
  Scratch scratch;
  const std::string program = executable_of(data_path("lifecycle.cu"), scratch, "plain");
  const Outcome outcome = run_program(write_script(scratch, "wrapper", "cd /; \"$1\" wide; \"$1\""), {}, {program});
  EXPECT_EQ(outcome.kernel(0)["block"][0], 1024);
  EXPECT_EQ(outcome.kernel(1)["block"][0], 32);
  EXPECT_THAT(outcome.err, HasSubstr("2 processes"));
}

TEST(Run, WarnsThatSeveralProgramsShareOneFileOfWaves) {
  Scratch scratch;
  const std::string program = executable_of(data_path("lifecycle.cu"), scratch, "plain");
  const Words waves{"--config", "g80", "--cosim", "block_dispatcher", "--waves", scratch.path("w.fst")};
  EXPECT_THAT(run_program(write_script(scratch, "wrapper", "\"$1\"; \"$1\""), waves, {program}).err,
              HasSubstr("2 processes each wrote"));
}

TEST(Run, WarnsOfAProgramThatNeverUsesTheRuntime) {
  EXPECT_THAT(run_program("true").err, HasSubstr("made no call to Heddle's CUDA runtime"));
}

TEST(Runtime, WorksWithoutTheCommandAndSaysSo) {
  Scratch scratch;
  const std::string libraries = std::filesystem::path(heddle_path()).parent_path() / "../lib/heddle";
  const Outcome outcome = run_command({"env", "HEDDLE_CONFIG=k20", "LD_LIBRARY_PATH=" + libraries,
                                       executable_of(example("matmul"), scratch, "16"), "16"});
  EXPECT_THAT(outcome.out, HasSubstr("correct"));
  EXPECT_THAT(outcome.err, HasSubstr("simulating k20 without `heddle run`"));
}

TEST(Compilation, IsRepeatedOnlyWhenAHeaderOrAFlagChanges) {
  Scratch scratch;
  const std::string source =
      scratch.write("main.cu", "#include \"value.h\"\n#warning compiling\nint main() { return VALUE; }\n");
  scratch.write("value.h", "#define VALUE 1\n");
  EXPECT_THAT(run_program(source).err, HasSubstr("compiling"));
  EXPECT_THAT(run_program(source).err, Not(HasSubstr("compiling")));
  scratch.write("value.h", "#ifndef VALUE\n#define VALUE 2\n#endif\n");
  EXPECT_EQ(run_program(source).status, 2);
  EXPECT_EQ(run_program(source, {"--compiler-flag=-DVALUE=3"}).status, 3);
}

TEST(Compilation, IsRepeatedAfterTheSourceWasSavedDuringIt) {
  Scratch scratch;
  const std::string source = scratch.write("main.cu", "exit 1");
  // This compiler makes a script of the source, and then does what an editor might have done meanwhile.
  write_script(scratch, "nvcc", R"(while [ "$2" != -o ]; do shift; done
      (echo '#!/bin/sh'; cat "$1") >"$3"; chmod +x "$3"; sleep 0.05; echo 'exit 2' >"$1")");
  const Words command = {"env", "PATH=" + scratch.path() + ":" + std::getenv("PATH"), heddle_path(), "run", source};
  EXPECT_EQ(run_command(command).status, 1);
  EXPECT_EQ(run_command(command).status, 2);
}

TEST(OccupancyCommand, GivesTheCalculatorsAnswer) {
  const auto ask = [](const Words& block) {
    return nlohmann::json::parse(run_heddle({"occupancy", "--json", "--config", block[0], "--threads", block[1],
                                             "--registers", block[2], "--shared", block[3]})
                                     .out);
  };
  const auto tesla = ask({"gt200", "96", "21", "2100"});
  EXPECT_EQ(tesla["blocks_per_sm"], 5);
  EXPECT_EQ(tesla["occupancy_percent"], 46.875);
  EXPECT_THAT(tesla["limited_by"], ElementsAre("registers"));
  EXPECT_EQ(ask({"h100", "128", "32", "32KB"})["blocks_per_sm"], 6);
  EXPECT_THAT(ask({"k20", "128", "32", "0"})["limited_by"], ElementsAre("blocks", "warps", "registers"));
  EXPECT_EQ(ask({"g80", "4294967328", "8", "0"})["blocks_per_sm"], 0);
}

TEST(OccupancyCommand, CountsParametersAsSharedMemoryOnlyOnTesla) {
  const auto blocks = [](const std::string& config, const std::string& shared, const std::string& parameters) {
    return nlohmann::json::parse(run_heddle({"occupancy", "--json", "--config", config, "--threads", "64", "--shared",
                                             shared, "--parameters", parameters})
                                     .out)["blocks_per_sm"];
  };
  EXPECT_EQ(blocks("g80", "4000", "80"), 4);  // With 16 more bytes, exactly a quarter of 16 KiB.
  EXPECT_EQ(blocks("g80", "4000", "81"), 3);
  EXPECT_EQ(blocks("gtx480", "12288", "256"), 4);
}

TEST(Run, CountsALaunchThatWasRefusedThoughTheProgramIgnoredIt) {
  const Outcome outcome = run_lifecycle("wide", {"--set", "sm.max_threads=512"});
  EXPECT_EQ(outcome.stats["refused_launches"], 1);
  EXPECT_THAT(outcome.stats["first_refusal"].get<std::string>(), HasSubstr("launch of touch refused"));
}

}  // namespace
}  // namespace heddle::test
