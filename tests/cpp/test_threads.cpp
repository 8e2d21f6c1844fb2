#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

#include "harness.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/thread_count.hpp"

using namespace outskirts;

TEST(a_parallel_loop_visits_each_item_once) {
  for (std::size_t threads : {1, 2, 7}) {
    for (std::size_t count : {0, 1, 64, 1001}) {
      Context context(threads);
      std::vector<int> visits(count);
      parallel_for(count, 8, context, [&](std::size_t begin, std::size_t end) {
        parallel_for(end - begin, 3, context, [&](std::size_t first, std::size_t last) {
          for (std::size_t i = first; i < last; ++i) ++visits[begin + i];
        });
      });
      CHECK(visits == std::vector<int>(count, 1));
    }
  }
}

TEST(a_crew_serves_many_loops_with_the_same_threads_and_outlives_a_failed_one) {
  Context context(3);
  const Crew crew(context);
  std::atomic<int> threads = 0;
  for (std::size_t loop = 0; loop < 300; ++loop) {
    if (loop % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::vector<int> visits(loop % 20);
    parallel_for(visits.size(), 1, context, [&](std::size_t item, std::size_t) {
      thread_local bool is_counted = false;
      threads += !std::exchange(is_counted, true);
      ++visits[item];
      std::this_thread::yield();
    });
    CHECK(visits == std::vector<int>(loop % 20, 1));
    CHECK(throws<Cancelled>(
        [&] { parallel_for(9, 1, context, [](auto, auto) { throw Cancelled(); }); }));
  }
  CHECK(threads <= 3);
}

TEST(a_workers_exception_reaches_the_caller_and_the_context_stays_usable) {
  Context context(4);
  const auto caller = std::this_thread::get_id();
  CHECK(throws<std::bad_alloc>([&] {
    parallel_for(4, 1, context, [&](std::size_t, std::size_t) {
      if (std::this_thread::get_id() != caller) throw std::bad_alloc();
      while (true) context.poll();
    });
  }));
  std::atomic<int> visits = 0;
  parallel_for(100, 1, context, [&](std::size_t, std::size_t) { ++visits; });
  CHECK(visits == 100);
}

TEST(an_interrupt_runs_on_the_calling_thread_and_stops_every_worker) {
  struct Interrupt {};
  std::thread::id interrupted;
  Hooks hooks;
  hooks.check_interrupt = [&] {
    interrupted = std::this_thread::get_id();
    throw Interrupt();
  };
  Context context(4, hooks);
  CHECK(throws<Interrupt>([&] {
    parallel_for(4, 1, context, [&](std::size_t, std::size_t) {
      while (true) context.poll();
    });
  }));
  CHECK(interrupted == std::this_thread::get_id());
}

TEST(a_long_copy_polls_the_context_that_paces_it_and_a_short_one_does_not) {
  Hooks hooks;
  hooks.check_interrupt = [] { throw Cancelled(); };
  Context context(1, hooks);
  std::this_thread::sleep_for(std::chrono::milliseconds(110));
  const auto copy_polls = [](std::size_t rows) {
    return throws<Cancelled>([&] { return Matrix(rows, 2); });
  };
  CHECK(!copy_polls(Pacer::kCells));
  const PacedBy paced(&context);
  CHECK(!copy_polls(1000) && copy_polls(Pacer::kCells));
}

TEST(progress_runs_from_0_to_1_and_inner_stages_stay_silent) {
  Values fractions;
  Hooks hooks;
  hooks.report_progress = [&](const char* stage, double fraction) {
    CHECK(std::string(stage) == "outer");
    fractions.push_back(fraction);
  };
  Context context(3, hooks);
  {
    Progress outer(context, "outer", 30);
    parallel_for(30, 1, context, [&](std::size_t, std::size_t) {
      Progress(context, "inner", 1).advance();
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
      outer.advance();
    });
  }
  CHECK(fractions.size() > 2 && std::ranges::is_sorted(fractions));
  CHECK(fractions.front() == 0 && fractions.back() == 1);
}

TEST(the_tightest_quota_of_the_own_cgroup_and_those_above_it_holds) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("cgroup-" + std::to_string(std::random_device()()));
  const auto write = [&](const char* name, const char* text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const auto threads = [&](const char* memberships) {
    write("own", memberships);
    return cgroup_threads((root / "own").string(), root.string());
  };
  write("a/cpu.max", "250000 100000");
  write("a/b/cpu.max", "max 100000");
  write("a/b/c/cpu.max", "50000 100000");
  write("cpu/old/cpu.cfs_quota_us", "400000");
  write("cpu/old/cpu.cfs_period_us", "100000");
  CHECK(threads("0::/a/b\n") == 3);
  CHECK(threads("0::/a/b/c\n") == 1);
  CHECK(threads("5:cpuset:/a\n4:cpu,cpuacct:/old/unseen\n") == 4);
  CHECK(threads("0::/\n") > 1'000'000);
  fs::remove_all(root);
}
