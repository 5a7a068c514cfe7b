# Set the repository variable GROWBENCH_REPOSITORY to the OWNER/NAME of the growbench repository.
name: growbench

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    container: gcc:16
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # A pull request is checked out as a merge, whose first parent is the base.
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.GROWBENCH_REPOSITORY }}
          path: .growbench
      - uses: lukka/get-cmake@latest
        with:
          cmakeVersion: "~4.4.0"
      - run: git config --global --add safe.directory "$PWD"
      - name: Install growbench
        run: make -C .growbench install
      - name: Compare with the base
        run: growbench check --peer file:adapter.c --base-ref HEAD^ --out "$RUNNER_TEMP/report"
      - name: Show the summary
        if: always()
        run: sed '/^## Charts/,$d' "$RUNNER_TEMP/report/summary.md" >>"$GITHUB_STEP_SUMMARY"
