name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    container: gcc:16
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The gate's bases are the merge base, and the last change of the baseline.
      - uses: lukka/get-cmake@latest
        with:
          cmakeVersion: "~4.4.0"
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3 # .ci/run installs ruff, actionlint and Python with it.
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
      - name: Show the gate's summary
        if: always() && hashFiles('results/check/summary.md') != ''
        run: sed '/^## Charts/,$d' results/check/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: gate-report
          path: results/check
