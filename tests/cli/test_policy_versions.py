"""Tests that `list --policies` reports the runtime versions that each policy models."""

import re

from support import ROOT, CommandTestCase


class PolicyVersionsTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.policies = {row["name"]: row for row in self.capture_csv_rows("list", "--policies")}

    def test_lists_runtime_version_of_every_oracle(self):
        policy_by_name = {
            name: row
            for row in self.policies.values()
            for name in [row["name"], *row["aliases"].split()]
        }
        paths = sorted((ROOT / "tests/oracles").glob("*.csv"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                name = re.sub(r"(\.e\d+|\.shift)$", "", path.stem)
                version = re.search(r"^# runtime=.*?(\d+(\.\d+)+)", path.read_text(), re.M)[1]
                self.assertIn(version, policy_by_name[name]["source"])

    def test_summary_of_superseded_policy_includes_versions(self):
        self.assertIn("Zig 0.14 to 0.15.2 only", self.policies["zig"]["summary"])
        self.assertIn("V8 11, not V8 14", self.policies["v8"]["summary"])
