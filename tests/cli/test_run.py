"""growbench run: the contents of a run directory, and the handling of failures."""

import csv
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

from support import (
    BUILD,
    ORACLES,
    SANITIZED,
    CommandTestCase,
    make_fixed_time_worker,
    read_directory_contents,
    read_metadata,
    slow,
)

SMALL_RUN = ["run", "--policy=doubling", "-n", "1000", "--samples=2", "--out=out"]
CONTAINERS = (
    "std-vector,std-deque,std-pmr-vector,boost-vector,boost-small-vector,llvm-small-vector,"
    "absl-inlined-vector,stb-ds,utarray,garray"
)


class MeasurementTest(CommandTestCase):
    def test_writes_measurements_and_metadata(self):
        self.run_growbench(*SMALL_RUN, "--peer=std-vector")
        with (self.directory / "out/measurements.csv").open() as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(
            ",".join(rows[0]),
            "subject,layout,move,malloc,workload,n,elem_size,source,metric,sample,value",
        )
        policy_metrics = [(r["source"], r["metric"]) for r in rows if r["subject"] == "doubling"]
        self.assertEqual(policy_metrics.count(("warm", "ns_per_op")), 2)
        for metric in [
            "cold_ns_per_op",
            "moves",
            "page_faults",
            "allocator_slack_bytes",
            "max_pause_ns",
            "process_ms",
            "peak_rss_bytes",
        ]:
            self.assertIn(("cold", metric), policy_metrics)
        self.assertEqual(
            {(r["layout"], r["source"] == "model") for r in rows if r["subject"] != "doubling"},
            {("", False)},
        )

        metadata_text = (self.directory / "out/meta.json").read_text()
        self.assertLessEqual(
            {"compiler", "flags", "kernel", "libc", "tools", "command"},
            set(json.loads(metadata_text)),
        )
        self.assertNotIn(f'"{socket.gethostname()}"', metadata_text)

    def test_all_subjects_match_reference_checksum_on_supported_workloads(self):
        workloads = [
            "append",
            "pop-tail",
            "pop-head",
            "insert-head",
            "queue",
            "extend:chunk=7",
            "presize",
            "repeat",
            "thrash",
            "reserve-loop",
            f"trace:{ORACLES}/libcxx.csv",
        ]
        flags = ["--policy=tuned", "--layout=flat,offset,ring,segmented,inline:2", "-n", "700"]
        flags += ["--peer", f"{CONTAINERS},limit,inline-doubling"]
        # The counter layer runs one process per case, and a wrong checksum fails the command.
        workload_flags = [f"--workload={name}" for name in workloads]
        self.run_growbench("check", *flags, *workload_flags, "--layer=counters", "--accept")
        baseline = (self.directory / "results/baseline.csv").read_text()
        self.assertGreater(baseline.count(",ops,0,"), 140)
        one_byte_flags = ["--policy=tuned", "--layout=flat,inline:2", "--elem-size=1", "-n", "700"]
        one_byte_flags += ["--peer=std-vector,llvm-small-vector,absl-inlined-vector,stb-ds,utarray"]
        self.run_growbench(
            "check", *one_byte_flags, "--workload=queue", "--layer=counters", "--accept"
        )
        # The timed worker has separate code paths for workloads with and without a setup phase.
        self.assert_supported_cases_succeed(
            self.capture_csv_rows("run", *flags, "--workload=append,queue", "--samples=2"), 29
        )

    @slow
    def test_all_subjects_match_reference_checksum_with_largest_elements(self):
        flags = [
            "--policy=tuned",
            "--layout=flat,offset,ring,segmented,inline:2",
            "--peer",
            CONTAINERS,
        ]
        flags += ["--peer=limit,inline-doubling", "--workload=append,queue", "--elem-size=4096"]
        self.assert_supported_cases_succeed(
            self.capture_csv_rows("run", *flags, "-n", "700", "--samples=2"), 25
        )

    def assert_supported_cases_succeed(self, rows, min_ok_count):
        self.assertGreater(sum(row["status"] == "ok" for row in rows), min_ok_count)
        for row in rows:
            if row["status"] != "ok":
                self.assertRegex(row["reason"], "does not support|only appends|too short", row)

    def test_measures_relocations_and_peak_rss(self):
        rows = self.capture_csv_rows(
            "run", "--policy=doubling", "--move=copy", "-n", "1000,1e6", "--samples=2"
        )
        self.assert_fields_equal(rows[0], reallocs="11", moves="10", moved_bytes=str(8 * 1023))
        self.assertGreater(float(rows[1]["peak_rss_bytes"]) - float(rows[0]["peak_rss_bytes"]), 7e6)

    @unittest.skipIf(SANITIZED, "ASan must be the allocator")
    def test_skips_case_unless_requested_allocator_is_loaded(self):
        rows = self.capture_csv_rows(*SMALL_RUN, "--malloc=jemalloc,mimalloc,tcmalloc,system-4k")
        self.assertEqual([row["status"] for row in rows], ["ok"] * 4)
        misspelled_preload_script = 'LD_PRELOAD=libjemalloc-typo.so exec "$REAL" "$@"'
        self.use_stub_workers(timed=misspelled_preload_script, once=misspelled_preload_script)
        (row,) = self.capture_csv_rows(*SMALL_RUN, "--malloc=jemalloc")
        self.assert_fields_equal(row, status="skipped", ns_per_op="")
        self.assertIn("libjemalloc2", row["reason"])

    def test_skips_and_reports_cases_over_budget(self):
        rows = self.capture_csv_rows(
            "run",
            "--policy=exact-fit",
            "--move=copy",
            "-n",
            "0,100,1e6,1e12",
            "--samples=2",
            "--out=out",
        )
        self.assertEqual([row["status"] for row in rows], ["ok", "ok", "skipped", "skipped"])
        self.assertIn("time budget", rows[2]["reason"])
        self.assertIn("memory budget", rows[3]["reason"])
        self.assertEqual(rows[2]["reallocs"], "1000000")
        self.assertIn("skipped", (self.directory / "out/charts/append-warm.svg").read_text())


class FailureHandlingTest(CommandTestCase):
    def test_worker_failure_affects_only_its_case(self):
        faults = [
            ("kill -SEGV $$", "crashed"),
            ("exec sleep 60", "timed out"),
            ("kill -KILL $$", "memory"),
            ('"$REAL" "$@" | sed s/checksum...../checksum\\":\\"0/; exit', "checksum"),
            ('"$REAL" "$@" | sed "s/op\\":[^,]*,/op\\":NaN,/"; exit', "NaN"),
            ("exit 0", "no reply"),
        ]
        for index, (fault, expected_reason) in enumerate(faults):
            with self.subTest(expected_reason):
                script = f'if [ "$5" = cpython ]; then {fault}; fi; exec "$REAL" "$@"'
                self.use_stub_workers(timed=script, name=f"fake-{index}")
                failed_row, ok_row = self.capture_csv_rows(
                    *SMALL_RUN, "--policy=cpython", "--timeout=2", status=3
                )
                self.assert_fields_equal(failed_row, status="failed", ns_per_op="", reallocs="28")
                self.assertIn(expected_reason, failed_row["reason"])
                self.assert_fields_equal(ok_row, status="ok")

    @unittest.skipIf(SANITIZED, "ASan needs the whole address space")
    def test_reports_worker_out_of_memory(self):
        memory_limit_script = 'ulimit -v 60000; exec "$REAL" "$@"'
        self.use_stub_workers(timed=memory_limit_script)
        small_row, large_row = self.capture_csv_rows(*SMALL_RUN, "-n", "1e7", status=3)
        self.assertEqual(small_row["status"], "ok")
        self.assertIn("out of memory", large_row["reason"])

    def test_interrupt_preserves_previous_run_and_kills_worker(self):
        self.run_growbench(*SMALL_RUN)
        original_contents = read_directory_contents(self.directory / "out")
        hanging_script = "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 60"
        fake_build = self.create_fake_build(
            "fake", once=f'[ "$4" = peer ] && exec "$REAL" "$@"; {hanging_script}'
        )
        with subprocess.Popen(
            [fake_build / "growbench", *SMALL_RUN], cwd=self.directory, stderr=subprocess.PIPE
        ) as process:
            while not (fake_build / "pid").exists():
                self.assertIsNone(process.poll())
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(20), 130)
        time.sleep(0.2)
        stat_path = Path(f"/proc/{int((fake_build / 'pid').read_text())}/stat")
        self.assertTrue(not stat_path.exists() or ") Z " in stat_path.read_text())
        self.assertEqual(read_directory_contents(self.directory / "out"), original_contents)

    def test_write_failure_preserves_previous_run(self):
        self.run_growbench(*SMALL_RUN)
        original_contents = read_directory_contents(self.directory / "out")
        max_file_size = len(original_contents["report.html"]) // 2

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))

        output = self.capture_output(*SMALL_RUN, status=3, preexec_fn=limit_file_size)
        self.assertRegex(output, "cannot write .* out is unchanged")
        self.assertEqual(read_directory_contents(self.directory / "out"), original_contents)
        self.assertEqual(
            [name for name in os.listdir(self.directory / "out") if name[0] == "."], []
        )

    def test_preserves_user_files_in_output_directory(self):
        self.run_growbench(*SMALL_RUN)
        chart = self.directory / "out/charts/append-warm.svg"
        user_files = [
            self.write_file("out/notes.txt", "user data"),
            self.write_file("out/charts/kept.svg", chart.read_bytes()),
        ]
        self.run_growbench(*SMALL_RUN, "--workload=pop-tail")
        self.assertTrue(all(path.exists() for path in user_files))
        self.assertFalse(chart.exists())

        for name in ["summary.md", "measurements.csv"]:
            user_file = self.write_file(name, "user data")
            self.assertIn(name, self.capture_output(*SMALL_RUN[:-1], "--out=.", status=2))
            self.assertEqual(user_file.read_text(), "user data")
            user_file.unlink()

    def test_stores_measurements_when_gnuplot_fails(self):
        self.write_file("gnuplot", "#!/bin/sh\nexit 1\n").chmod(0o755)
        environment = {**os.environ, "PATH": f"{self.directory}:{os.environ['PATH']}"}
        self.assertIn("data is saved", self.capture_output(*SMALL_RUN, status=3, env=environment))
        self.run_growbench("report", "out")
        self.assertTrue((self.directory / "out/charts/append-warm.svg").exists())

    def test_stores_run_when_output_pipe_is_closed(self):
        read_end, write_end = os.pipe()
        os.close(read_end)
        for output_format in ["json", "table"]:
            command = [
                self.executable,
                *SMALL_RUN[:-1],
                f"--out={output_format}",
                f"--format={output_format}",
            ]
            result = subprocess.run(command, cwd=self.directory, stdout=write_end, stderr=write_end)
            self.assertEqual(result.returncode, 0)
            self.assertEqual(len(self.capture_csv_rows("report", output_format)), 1)
            self.assertEqual(list((self.directory / output_format).glob(".*")), [])
        os.close(write_end)

    def test_omits_only_process_time_when_hyperfine_is_unusable(self):
        for name in ["gnuplot", "true"]:
            (self.directory / name).symlink_to(shutil.which(name))
        for script in [None, "exit 1", "exit 0"]:
            if script:
                self.write_file("hyperfine", f"#!/bin/sh\n{script}\n").chmod(0o755)
            (row,) = self.capture_csv_rows(
                *SMALL_RUN, env={**os.environ, "PATH": str(self.directory)}
            )
            self.assert_fields_equal(row, status="ok", process_ms="")
            self.assertTrue(row["ns_per_op"] and row["cold_ns_per_op"] and row["peak_rss_bytes"])
        self.assertRegex(
            self.capture_output("report", "out"), "Not measured process_ms.* hyperfine"
        )

    @unittest.skipUnless(os.geteuid() == 0, "only root can join groups")
    def test_reads_peak_rss_with_many_supplementary_groups(self):
        for group_count in [520, 3000]:
            (row,) = self.capture_csv_rows(
                *SMALL_RUN, extra_groups=range(10**6, 10**6 + group_count)
            )
            self.assertGreater(float(row["peak_rss_bytes"]), 1e6)

    def test_run_without_times_preserves_previous_run(self):
        self.run_growbench(*SMALL_RUN)
        original_contents = read_directory_contents(self.directory / "out")
        self.assertIn("keeps its earlier run", self.capture_output(*SMALL_RUN, "--memory=1"))
        self.use_stub_workers(timed="echo injected failure >&2; exit 1")
        self.assertRegex(
            self.capture_output(*SMALL_RUN, status=3), "injected failure.* keeps its earlier run"
        )
        self.assertEqual(read_directory_contents(self.directory / "out"), original_contents)

    def test_chart_name_collision_preserves_user_file_and_stores_measurements(self):
        (self.directory / "out/charts").mkdir(parents=True)
        user_file = self.write_file("out/charts/append-warm.svg", "user data")
        self.assertRegex(
            self.capture_output(*SMALL_RUN, status=2), r"no charts: .*append-warm\.svg"
        )
        self.assertEqual(user_file.read_text(), "user data")

        user_file.unlink()
        (row,) = self.capture_csv_rows("report", "out")
        self.assert_fields_equal(row, subject="doubling", status="ok")
        self.assertIn("<svg", user_file.read_text())

    def test_chart_name_collision_in_compare_and_tune_preserves_user_file(self):
        self.use_stub_workers(timed=make_fixed_time_worker(100))
        for arguments, chart_name in [
            (["compare", "rust", "go"], "compare.svg"),
            (["tune", "--samples=2"], "frontier.svg"),
        ]:
            with self.subTest(chart_name):
                output_directory = arguments[0]
                (self.directory / output_directory / "charts").mkdir(parents=True)
                user_file = self.write_file(f"{output_directory}/charts/{chart_name}", "user data")
                options = ["--workload=append", "-n", "100", f"--out={output_directory}"]
                self.assertIn(chart_name, self.capture_output(*arguments, *options, status=2))
                self.assertEqual(user_file.read_text(), "user data")

    def test_rejects_unwritable_chart_directory_before_measuring(self):
        script = "touch started"
        self.use_stub_workers(timed=script, once=script)
        (self.directory / "out").mkdir()
        self.write_file("out/charts", "a regular file")
        for arguments in [["run"], ["compare", "rust", "go"], ["tune"], ["check"]]:
            with self.subTest(arguments[0]):
                self.assertIn(
                    "not a writable", self.capture_output(*arguments, "--out=out", status=2)
                )
        self.assertFalse((self.directory / "fake/started").exists())

    def test_removes_only_stale_staging_directories(self):
        self.write_file("gnuplot", '#!/bin/sh\n[ "$1" = --version ] || exec sleep 60\n').chmod(
            0o755
        )
        environment = {**os.environ, "PATH": f"{self.directory}:{os.environ['PATH']}"}
        with subprocess.Popen(
            [self.executable, *SMALL_RUN], cwd=self.directory, env=environment
        ) as process:
            while not (staging_directories := list(self.directory.glob("out/.*"))):
                self.assertIsNone(process.poll())
                time.sleep(0.02)
            self.run_growbench(*SMALL_RUN)
            remaining_directories = list(self.directory.glob("out/.*"))
            process.kill()
        self.assertEqual(remaining_directories, staging_directories)
        self.run_growbench(*SMALL_RUN)
        self.assertEqual(list(self.directory.glob("out/.*")), [])

        backup = shutil.copytree(self.directory / "out", self.directory / "out/.growbench-backup")
        self.run_growbench(*SMALL_RUN)
        self.assertTrue((backup / "meta.json").exists())

    def test_stored_command_reruns_with_non_utf8_path(self):
        home = self.directory / "someone"
        home.mkdir()
        trace = home / os.fsdecode(b"caf\xe9 it's.csv")
        trace.write_text("array,op,count\na,append,1000\n")
        environment = {**os.environ, "HOME": str(home), "PATH": f"{BUILD}:{os.environ['PATH']}"}
        self.run_growbench(*SMALL_RUN, f"--workload=trace:{trace}", env=environment)
        command = read_metadata(self.directory / "out")["command"]
        self.assertNotIn("someone", command)
        self.run_command("sh", "-c", command, env=environment)
