"""Policy fitting in `verify`, on traces from an independent Python implementation of the policies."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

from support import ROOT, SANITIZED, TRACE_HEADER, CommandTestCase


@dataclass
class ReferencePolicy:
    """A reference implementation of the `geometric:` policy, or of `linear:` if `factor` is 1."""

    factor: Fraction = Fraction(1)
    addend: int = 0
    rounding: int = 1
    min_capacity: int = 0
    initial_capacity: int = 0
    scales_need: bool = False
    shrink_threshold: Fraction = Fraction(0)
    repeats_growth: bool = False
    grows_on_reserve: bool = False
    keeps_capacity_on_clear: bool = False

    def round_capacity(self, capacity):
        return (capacity + self.rounding - 1) // self.rounding * self.rounding

    def apply_growth_formula(self, value):
        capacity = self.round_capacity(math.floor(value * self.factor) + self.addend)
        return max(self.min_capacity, capacity)

    def compute_grown_capacity(self, capacity, need):
        new_capacity = self.apply_growth_formula(need if self.scales_need else capacity)
        if self.initial_capacity and not capacity:
            new_capacity = self.initial_capacity
        while self.repeats_growth and new_capacity < min(
            need, self.apply_growth_formula(new_capacity)
        ):
            new_capacity = self.apply_growth_formula(new_capacity)
        return new_capacity if new_capacity >= need else self.round_capacity(need)

    def compute_capacity_after_pop(self, capacity, size):
        if capacity > self.min_capacity and size < capacity * self.shrink_threshold:
            return min(capacity, max(size, self.apply_growth_formula(size)))
        return capacity


def make_random_policy(rng, is_basic):
    """Returns a random policy. If `is_basic`, it uses only parameters that libgrow supports."""
    if rng.random() < 0.25:
        step = rng.choice([rng.randint(2, 64), rng.randint(65, 5000)])
        if is_basic or rng.random() < 0.5:
            return ReferencePolicy(rounding=step)
        return ReferencePolicy(addend=step)
    denominator = rng.choice([1, 2, 3, 4, 5, 7, 8, 10, 16, 100])
    numerator = rng.randint(denominator + max(1, denominator // 12), 3 * denominator)
    policy = ReferencePolicy(Fraction(numerator, denominator))
    policy.min_capacity = rng.choice([0, rng.randint(1, 40)])
    policy.shrink_threshold = Fraction(
        rng.choice([0, 0, 1]), math.ceil(policy.factor) + rng.randint(1, 5)
    )
    if not is_basic:
        policy.addend = rng.choice([0, rng.randint(1, 32)])
        policy.rounding = rng.choice([1, 1, 2, 4, 8, 16, 24])
        policy.initial_capacity = 0 if policy.min_capacity else rng.choice([0, rng.randint(1, 20)])
        policy.scales_need = rng.random() < 0.2
        policy.repeats_growth = not policy.scales_need and rng.random() < 0.3
        policy.grows_on_reserve = rng.random() < 0.5
        policy.keeps_capacity_on_clear = rng.random() < 0.5
    return policy


class TracedArray:
    """Simulates an array under `policy`, and appends one trace row per op to `rows`."""

    def __init__(self, policy, name, rows):
        self.policy = policy
        self.name = name
        self.rows = rows
        self.size = 0
        self.capacity = 0

    def apply_op(self, op, count):
        policy = self.policy
        if op == "append":
            self.size += count
            while self.capacity < self.size:
                self.capacity = policy.compute_grown_capacity(self.capacity, self.capacity + 1)
        elif op == "extend":
            self.size += count
            if self.size > self.capacity:
                self.capacity = policy.compute_grown_capacity(self.capacity, self.size)
        elif op == "pop":
            final_size = self.size - count
            while policy.shrink_threshold and self.size > final_size:
                threshold_size = math.ceil(self.capacity * policy.shrink_threshold)
                self.size = max(final_size, min(self.size, threshold_size) - 1)
                self.capacity = policy.compute_capacity_after_pop(self.capacity, self.size)
            self.size = final_size
        elif op == "reserve" and count > self.capacity:
            if policy.grows_on_reserve:
                self.capacity = policy.compute_grown_capacity(self.capacity, count)
            else:
                self.capacity = count
        elif op == "clear":
            self.size = 0
            if not policy.keeps_capacity_on_clear:
                self.capacity = 0
        self.rows.append(f"{self.name},{op},{count},,{self.size},{self.capacity}")


def compute_capacity_sequence(policy, max_size=200_000):
    capacities = [0]
    while capacities[-1] < max_size and len(capacities) < 3000:
        capacities.append(policy.compute_grown_capacity(capacities[-1], capacities[-1] + 1))
    return capacities[1:]


def join_lines(values):
    return "\n".join(map(str, values))


def generate_random_op_trace(policy, rng):
    """Returns a trace of random ops on arrays that use `policy`.

    As in the oracle traces, one row may cause several resizes.
    """
    ops = ["append"] * 5 + ["extend", "extend", "pop", "pop", "reserve", "clear"]
    rows = []
    for name in range(60):
        array = TracedArray(policy, name, rows)
        max_count = round(2 ** rng.uniform(0, 14))
        for _ in range(15):
            op = rng.choice(ops)
            count = rng.choice([1, rng.randint(1, max_count)])
            count_overrides = {"pop": rng.randint(0, array.size), "clear": 0}
            array.apply_op(op, count_overrides.get(op, count))
    return TRACE_HEADER + join_lines(rows) + "\n"


class PolicyFitTest(CommandTestCase):
    def identify_policy(self, trace_text, status=(0, 1)):
        """Returns the best spec for `trace_text`, and asserts that `--policy` confirms the match."""
        self.write_file("t.csv", trace_text)
        best = self.capture_csv_rows("verify", "t.csv", status=status)[0]
        self.assertEqual(best["mismatches"], "0", best)
        (row,) = self.capture_csv_rows("verify", "--policy", best["policy"], "t.csv")
        self.assert_fields_equal(row, mismatches="0")
        return best["policy"]

    def test_fits_random_policies_to_random_op_traces(self):
        fitted_count = 0
        seed_count = 12 if SANITIZED else 36
        for seed in range(seed_count):
            rng = random.Random(seed)
            policy = make_random_policy(rng, is_basic=seed % 2)
            with self.subTest(seed=seed, policy=policy):
                fitted_count += ":" in self.identify_policy(generate_random_op_trace(policy, rng))
        self.assertGreaterEqual(fitted_count, seed_count * 5 / 6)

    def test_fits_random_policies_to_capacity_lists(self):
        for seed in range(1000, 1012):
            policy = make_random_policy(random.Random(seed), is_basic=seed % 2)
            with self.subTest(seed=seed, policy=policy):
                expected = compute_capacity_sequence(policy)
                spec = self.identify_policy(join_lines(expected), status=0)
                actual = self.capture_capacity_sequence(
                    spec, f"--up-to={expected[-1]}", status=(0, 1)
                )
                self.assertEqual(actual, expected)

    def test_selects_simplest_spec(self):
        for policy, expected_spec in [
            (ReferencePolicy(Fraction(3, 2), min_capacity=6), "geometric:factor=3/2,min=6"),
            (ReferencePolicy(Fraction(137, 100), min_capacity=5), "geometric:factor=137/100,min=5"),
            (ReferencePolicy(Fraction(2), addend=1), "geometric:factor=2,add=1"),
            (
                ReferencePolicy(Fraction(5, 4), addend=3, rounding=8),
                "geometric:factor=5/4,add=3,round=8",
            ),
            (ReferencePolicy(rounding=48), "linear:step=48"),
            (ReferencePolicy(addend=10, min_capacity=25), "linear:add=10,min=25"),
        ]:
            capacities = compute_capacity_sequence(policy)
            self.assertEqual(self.identify_policy(join_lines(capacities)), expected_spec)

    def test_exits_with_status_1_if_only_fitted_policy_matches(self):
        policy = ReferencePolicy(Fraction(7, 4), min_capacity=3)
        self.write_file("t.csv", generate_random_op_trace(policy, random.Random(1)))

        best = self.capture_csv_rows("verify", "t.csv", status=1)[0]
        self.assert_fields_equal(best, policy="geometric:factor=7/4,min=3", mismatches="0")

    def test_minimizes_mismatches_for_container(self):
        adapter = ROOT / "tests/fixtures/containers/two_growth_formulas.c"
        (append_formula_row,) = self.capture_csv_rows(
            "verify",
            f"--peer=file:{adapter}",
            "--policy=geometric:factor=3/2,add=4,of=size,bulk=repeat",
            status=1,
        )
        best = self.capture_csv_rows("verify", f"--peer=file:{adapter}", status=1)[0]
        self.assertLessEqual(int(best["mismatches"]), int(append_formula_row["mismatches"]))
        self.assertEqual(
            self.capture_capacity_sequence(best["policy"], "--up-to=19", status=(0, 1)), [4, 10, 19]
        )

    def test_policy_fit_weights_trace_rows_by_frequency(self):
        """The fit must prefer `common_policy` (40 small arrays) to `rare_policy` (1 large one)."""
        for common_policy, rare_policy, common_spec in [
            (
                ReferencePolicy(Fraction(2), min_capacity=5),
                ReferencePolicy(Fraction(9, 8), addend=7),
                "geometric:factor=2,min=5",
            ),
            (
                ReferencePolicy(Fraction(2), addend=3),
                ReferencePolicy(Fraction(5, 4), min_capacity=1),
                "geometric:factor=2,add=3",
            ),
            (
                ReferencePolicy(rounding=48),
                ReferencePolicy(Fraction(6, 5), min_capacity=9),
                "linear:step=48",
            ),
        ]:
            rows = []
            arrays = [(common_policy, 300)] * 40 + [(rare_policy, 10**6)]
            for name, (policy, max_size) in enumerate(arrays):
                array = TracedArray(policy, name, rows)
                while array.capacity < max_size:
                    array.apply_op("append", array.capacity + 1 - array.size)
            self.write_file("t.csv", TRACE_HEADER + join_lines(rows) + "\n")
            (majority,) = self.capture_csv_rows(
                "verify", f"--policy={common_spec}", "t.csv", status=1
            )
            best = self.capture_csv_rows("verify", "t.csv", status=1)[0]
            self.assertLessEqual(int(best["mismatches"]), int(majority["mismatches"]), common_spec)

    def test_accepts_common_capacity_list_formats(self):
        capacities = compute_capacity_sequence(ReferencePolicy(Fraction(3, 2), min_capacity=6), 900)
        capacity_by_size = [0] + [next(c for c in capacities if c >= n) for n in range(1, 900)]
        for text in [
            "\ufeff" + "\r\n".join(map(str, capacities)),
            "My vector\n\nCapacity\n" + "\n\n".join(map(str, capacities)),
            "# from 2 runs\n" + "".join(f' "{c}";;\n' for c in capacities),
            "step\tcapacity\n" + "".join(f"{i}\t{c}.0\n" for i, c in enumerate(capacities)),
            join_lines(capacity_by_size),
        ]:
            self.assertEqual(self.identify_policy(text, status=0), "geometric:factor=3/2,min=6")

    def test_reads_capacity_list_from_stdin(self):
        rows = self.capture_csv_rows("verify", "-", input="4\n8\n16\n24\n32\n40\n52\n64\n76\n")
        self.assert_fields_equal(rows[0], policy="cpython", mismatches="0")

    def test_rejects_invalid_capacity_list(self):
        for text, message_pattern in [
            ("4\n8\n6\n", "t.csv:3: .*from 8 to 6"),
            ("4\n8\nmany\n", "t.csv:3: capacity 'many'"),
            ("4\n#N/A\n16\n", "t.csv:2: capacity '#N/A'"),
            ("512\n1,024\n", "t.csv:2: .*2 cells"),
            ("4, 8, 16\n", "one integer per line"),
            ("array,count,capacity\na,1,4\n", "no 'op' column"),
            ("0\n", "nothing to verify"),
        ]:
            self.write_file("t.csv", text)
            self.assertRegex(self.capture_output("verify", "t.csv", status=2), message_pattern)
