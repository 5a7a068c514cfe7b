"""The cases that the tune command derives for its search of inline capacities."""

import csv

from support import CommandTestCase


class InlineCapacitySearchTest(CommandTestCase):
    def test_copying_trace_is_timed_with_one_resize_method_per_policy(self):
        rows = "".join(f"{array},append,2,\n" for array in range(30))
        metadata = "move=copy reallocs=0 program_ms=0 heap_bytes=0 scale=1 copy_ns_per_byte=0"
        self.write_file("trace.csv", f"# recorded: {metadata}\narray,op,count,index\n{rows}")
        # The trace's resize method (copy) overrides only realloc, so `tuned` keeps tiered.
        for policy, expected_method in [("cpython", "copy"), ("tuned", "tiered")]:
            with self.subTest(policy):
                options = ["--workload=trace:trace.csv", "--samples=2", "--out=out"]
                self.run_growbench("tune", f"--policy={policy}", *options)
                with (self.directory / "out/measurements.csv").open() as file:
                    inline_cases = {
                        (row["subject"], row["move"])
                        for row in csv.DictReader(file)
                        if row["layout"].startswith("inline:")
                    }
                self.assertEqual(inline_cases, {(policy, expected_method)})
