"""Tests 15 growth policy scenarios, such as overflow and thrashing, against known results."""

from support import CommandTestCase

DOUBLING = "expr:MAX(need, cap * 2)"
FACTOR_1_5 = "expr:MAX(need, cap + cap / 2)"
EXACT_FIT = "expr:need"
CPYTHON_3_6 = "expr:need + (need >> 3) + (need < 9 ? 3 : 6)"
OVERALLOCATED_SIZE = "((need + (need >> 3) + 6) & ~(size_t)3)"
CPYTHON_3_9 = f"expr:need - size > {OVERALLOCATED_SIZE} - need ? (need + 3) & ~(size_t)3 : {OVERALLOCATED_SIZE}"


class PolicyScenarioTest(CommandTestCase):
    def test_detects_factor_that_makes_no_progress(self):
        output = self.capture_output("explain", "expr:cap * 3 / 2", status=1)
        self.assertRegex(output, "no progress: need=1, cap=0,.* gives 0; need=2, cap=1,.* gives 1")
        trace = self.write_trace("a,new,1", "a,append,1")
        output = self.capture_output(
            "count", "--policy=expr:cap * 3 / 2", "--workload", trace, status=1
        )
        self.assertIn("returns 1, below the need, for need=2, cap=1", output)
        self.assertIn(
            "need=1, cap=0", self.capture_output("run", "--policy=expr:cap * 3 / 2", status=1)
        )
        self.assertEqual(
            self.capture_capacity_sequence(FACTOR_1_5)[:10], [1, 2, 3, 4, 6, 9, 13, 19, 28, 42]
        )
        self.assert_fields_equal(
            self.capture_counters(FACTOR_1_5, "-n", "1000"), reallocs=18, capacity=1066
        )

    def test_detects_non_monotonic_growth(self):
        output = self.capture_output(
            "explain", "expr:MAX(need, cap < 1024 ? cap * 2 : cap + cap / 4)", status=1
        )
        self.assertRegex(output, "cap=1023 .* 2046, .*cap=1024 .* 1280; .*cap=1637")

    def test_detects_capacity_overflow(self):
        for policy, flags, expected_capacity in [
            ("expr:cap * 2", [f"--step={2**63}", "--elem-size=1"], 0),
            (DOUBLING, [f"--step={2**60}"], 2**61),
            (CPYTHON_3_9, [f"--step=1,{2**63 - 1},1"], 2**63),
        ]:
            self.assertIn(
                f"gives {expected_capacity}: overflow",
                self.capture_output("explain", policy, *flags, status=1),
            )
        trace = self.write_trace(f"a,new,{2**59}", "a,append,1")
        self.assertIn(
            "overflow",
            self.capture_output("run", "--policy", DOUBLING, "--workload", trace, status=2),
        )

    def test_exact_reserve_before_each_append_has_quadratic_cost(self):
        row = self.capture_counters(DOUBLING, "-n", "1e4", workload="reserve-loop")
        self.assert_fields_equal(row, reallocs=10000, copy_bytes=399960000, capacity=10000)
        row = self.capture_counters(
            DOUBLING + "; reserve=MAX(need, cap * 2)", "-n", "1e4", workload="reserve-loop"
        )
        self.assert_fields_equal(row, reallocs=15, copy_bytes=131064, capacity=16384)

    def test_capped_growth_step_has_quadratic_cost(self):
        capped_policy = "expr:need < 1048576 ? need * 2 : need + 1048576"
        for policy, expected_counters in [
            (capped_policy, [(70, 2122141696), (134, 8555024384), (262, 34356023296)]),
            ("expr:need * 2", [(14, 134094848), (15, 268304384), (16, 536731648)]),
        ]:
            for size_mib, (reallocs, copy_bytes) in zip([64, 128, 256], expected_counters):
                row = self.capture_counters(
                    policy, "-n", size_mib << 20, "--elem-size=1", workload="extend:chunk=4096"
                )
                self.assert_fields_equal(row, reallocs=reallocs, copy_bytes=copy_bytes)
        self.assertIn(
            "FAULT quadratic growth", self.capture_output("explain", capped_policy, status=1)
        )

    def test_detects_shrink_thrashing(self):
        trace = self.write_trace("a,append,1024", ",start", *["a,append,1", "a,pop,1"] * 1000)
        eager_policy, lazy_policy = (
            f"{DOUBLING}; shrink_below=cap / {divisor} + 1; shrink_to=cap / 2" for divisor in (2, 4)
        )
        self.assert_fields_equal(
            self.capture_counters(eager_policy, workload=trace),
            reallocs=2000,
            copy_bytes=16384000,
            capacity=1024,
        )
        self.assert_fields_equal(
            self.capture_counters(lazy_policy, workload=trace),
            reallocs=1,
            copy_bytes=8192,
            capacity=2048,
        )
        self.assertIn("FAULT shrink thrash", self.capture_output("explain", eager_policy, status=1))
        self.run_growbench("explain", lazy_policy)

    def test_exact_fit_resizes_on_every_append_and_extend(self):
        for policy in [EXACT_FIT, "exact-fit"]:
            flags = ["-n", 1 << 20, "--elem-size=1"]
            self.assert_fields_equal(
                self.capture_counters(policy, *flags),
                reallocs=1048576,
                requested_bytes=549756338176,
                copy_bytes=549755289600,
                wasted_bytes=0,
            )
            self.assert_fields_equal(
                self.capture_counters(policy, *flags, workload="extend:chunk=4096"),
                reallocs=256,
                requested_bytes=134742016,
                copy_bytes=133693440,
                wasted_bytes=0,
            )

    def test_only_head_pops_shift_elements(self):
        self.assert_fields_equal(
            self.capture_counters(DOUBLING, "-n", "1e4", workload="pop-head"),
            shifted_bytes=399960000,
            copy_bytes=0,
        )
        self.assert_fields_equal(
            self.capture_counters(DOUBLING, "-n", "1e4", workload="pop-tail"), shifted_bytes=0
        )

    def test_matches_current_cpython(self):
        for policy in [CPYTHON_3_9, "cpython"]:
            self.assertEqual(
                self.capture_capacity_sequence(policy)[:10], [4, 8, 16, 24, 32, 40, 52, 64, 76, 92]
            )
            self.assert_fields_equal(
                self.capture_counters(policy, "-n", "1e6"),
                reallocs=86,
                capacity=1056084,
                requested_bytes=76009440,
                copy_bytes=67560768,
                wasted_bytes=448672,
            )

    def test_matches_cpython_3_6(self):
        for policy in [CPYTHON_3_6, "cpython-3.6"]:
            self.assertEqual(
                self.capture_capacity_sequence(policy)[:10], [4, 8, 16, 25, 35, 46, 58, 72, 88, 106]
            )
            self.assert_fields_equal(
                self.capture_counters(policy, "-n", "1e6"),
                reallocs=85,
                capacity=1087175,
                requested_bytes=78240680,
                copy_bytes=69543280,
                wasted_bytes=697400,
            )

    def test_large_extend_overallocates_only_in_cpython_3_6(self):
        for rows, expected_3_6_capacity, expected_3_9_capacity in [
            (["a,extend,1000"], 1131, 1000),
            (["a,append,1", "a,extend,1000"], 1132, 1004),
            (["a,append,1", "a,extend,1000", "a,extend,10"], 1132, 1140),
        ]:
            self.assert_fields_equal(
                self.capture_counters(CPYTHON_3_6, workload=self.write_trace(*rows)),
                capacity=expected_3_6_capacity,
            )
            self.assert_fields_equal(
                self.capture_counters(CPYTHON_3_9, workload=self.write_trace(*rows)),
                capacity=expected_3_9_capacity,
            )

    def test_counts_peak_memory_during_copy(self):
        for policy, peak_copy_bytes, largest_copy_bytes in [
            (DOUBLING, 25165824, 8388608),
            (FACTOR_1_5, 13998256, 5599304),
            (CPYTHON_3_9, 15958560, 7509888),
        ]:
            self.assert_fields_equal(
                self.capture_counters(policy, "-n", "1048577"),
                peak_copy_bytes=peak_copy_bytes,
                largest_copy_bytes=largest_copy_bytes,
            )

    def test_unused_capacity_depends_on_final_size(self):
        for policy, expected_wasted_bytes in [
            (DOUBLING, [0, 8388600]),
            (FACTOR_1_5, [10344, 10336]),
            (CPYTHON_3_9, [60064, 60056]),
        ]:
            rows = self.capture_csv_rows("count", "--policy", policy, "-n", "1048576,1048577")
            self.assertEqual([int(row["wasted_bytes"]) for row in rows], expected_wasted_bytes)

    def test_larger_initial_capacity_uses_more_memory_and_fewer_resizes(self):
        self.write_file("small.csv", "length,arrays\n1,1000\n2,1000\n3,1000\n4,1000\n")
        min_four_policy = "expr:MAX(4, MAX(need, cap * 2))"
        (row,) = self.capture_csv_rows(
            "compare", DOUBLING, min_four_policy, "--workload=lengths:small.csv"
        )
        self.assert_fields_equal(
            row,
            base_reallocs="9000",
            base_wasted_bytes="8000",
            reallocs="4000",
            wasted_bytes="48000",
        )

    def test_gate_detects_policy_change_and_corrupt_baseline(self):
        flags = [
            "check",
            "--baseline=baseline.csv",
            "-n",
            "1048576",
            "--layer=counters",
            "--policy",
        ]
        self.run_growbench(*flags, DOUBLING + "; name=candidate", "--accept")
        for _ in range(3):
            self.run_growbench(*flags, DOUBLING + "; name=candidate")
        (row,) = self.capture_csv_rows(*flags, FACTOR_1_5 + "; name=candidate", status=1)
        self.assertIn("reallocs 21 -> 35", row["change"])
        self.assertIn(" wasted_bytes 0 -> 10344", row["change"])
        self.assertNotIn("nan", (row["change"] + row["ratio"]).lower())

        lines = (self.directory / "baseline.csv").read_text().splitlines(keepends=True)
        for contents, expected_error in [
            ("".join(line for line in lines if ",reallocs," not in line), "missing"),
            ("", "empty"),
        ]:
            self.write_file("baseline.csv", contents)
            self.assertIn(
                expected_error, self.capture_output(*flags, DOUBLING + "; name=candidate", status=2)
            )
