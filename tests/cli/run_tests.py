"""Runs the tests in MODULE that are marked @slow (mode `slow`), or all the others (mode `quick`).

Usage: run_tests.py quick|slow MODULE
"""

import sys
import unittest


def is_slow_test(test_class, method_name):
    return hasattr(test_class, "is_slow") or hasattr(getattr(test_class, method_name), "is_slow")


class FilteringLoader(unittest.TestLoader):
    def __init__(self, selects_slow_tests):
        super().__init__()
        self.selects_slow_tests = selects_slow_tests

    def getTestCaseNames(self, test_class):
        return [
            name
            for name in super().getTestCaseNames(test_class)
            if is_slow_test(test_class, name) == self.selects_slow_tests
        ]


if __name__ == "__main__":
    mode, module = sys.argv[1:]
    loader = FilteringLoader(selects_slow_tests=mode == "slow")
    unittest.main(module=None, argv=["unittest", module], testLoader=loader)
