"""Tests the scripts in scripts/ and the CI setup, using temporary repositories and stub commands."""

import os
import re
import shutil
import sys

from support import BUILD, ROOT, CommandTestCase, read_directory_contents

sys.path.insert(0, str(ROOT / "scripts"))
import gate_patches  # noqa: E402

BASELINE_PATH = "results/baseline.csv"


class ScriptTestCase(CommandTestCase):
    def write_stub_script(self, name, body):
        """Writes an executable shell script to `name` in the test directory."""
        self.write_file(name, f"#!/bin/sh\n{body}\n").chmod(0o755)


class CheckScriptTest(ScriptTestCase):
    """Runs scripts/check.sh with a stub growbench that prints its arguments."""

    def setUp(self):
        super().setUp()
        self.repository = self.directory / "repo"
        (self.repository / "results").mkdir(parents=True)
        self.run_git("init", "-q", "-b", "main")
        self.write_file(
            "repo/CMakeLists.txt",
            "cmake_minimum_required(VERSION 4.4)\nproject(p NONE)\nadd_custom_target(workers)\n",
        )
        for path in ["source.c", BASELINE_PATH, "header.h"]:
            self.commit_changes(path)
        (self.directory / "stub-build").mkdir()
        shutil.copy(BUILD / "CMakeCache.txt", self.directory / "stub-build")
        self.write_stub_script("stub-build/growbench", 'echo "$@"')

    def run_git(self, *arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return self.run_command("git", *identity, *arguments, cwd=self.repository).stdout

    def resolve_ref(self, ref):
        return self.run_git("rev-parse", "--short=12", ref).strip()

    def commit_changes(self, *paths):
        """Appends a line to each file in `paths`, commits, and returns the abbreviated hash."""
        for path in paths:
            with (self.repository / path).open("a") as file:
                file.write("changed\n")
        self.run_git("add", ".")
        self.run_git("commit", "-qm", "Change files")
        return self.resolve_ref("HEAD")

    def run_check_script(self, repository=None, status=0, **variables):
        """Runs check.sh in `repository` with `variables` set. Returns its stdout and stderr."""
        result = self.run_command(
            ROOT / "scripts/check.sh",
            self.directory / "stub-build",
            cwd=repository or self.repository,
            env={**os.environ, "GITHUB_BASE_REF": "", "INTO": "", "BASE": "", **variables},
            status=status,
        )
        return result.stdout + result.stderr

    def capture_base_commits(self, **variables):
        return re.findall(r"--base-ref (\w+) --base-baseline", self.run_check_script(**variables))

    def test_uses_last_baseline_commit_without_modifying_repository(self):
        self.write_file("repo/source.c", "uncommitted")
        original_contents = read_directory_contents(self.repository)
        output = self.run_check_script()
        self.assertEqual(read_directory_contents(self.repository), original_contents)
        self.assertIn(f"--base-ref {self.resolve_ref('HEAD~')}", output)

    def test_also_compares_branch_with_merge_base(self):
        main_baseline = self.commit_changes(BASELINE_PATH)
        merge_base = self.commit_changes("source.c")
        self.run_git("switch", "-qc", "topic")
        topic_commit = self.commit_changes("source.c")
        self.assertEqual(self.capture_base_commits(), [merge_base, main_baseline])

        topic_baseline = self.commit_changes("source.c", BASELINE_PATH)
        self.assertEqual(self.capture_base_commits(), [merge_base])
        self.commit_changes("source.c")
        self.assertEqual(self.capture_base_commits(), [merge_base, topic_baseline])

        self.run_git("update-ref", "refs/remotes/origin/release", topic_commit)
        base_commits = self.capture_base_commits(GITHUB_BASE_REF="release")
        self.assertEqual(base_commits, [topic_commit, topic_baseline])

    def test_uses_previous_baseline_if_code_is_unchanged_since_last_baseline(self):
        previous_baseline = self.commit_changes(BASELINE_PATH)
        self.commit_changes("source.c")
        self.commit_changes(BASELINE_PATH)
        self.commit_changes("NOTES.md")
        self.assertEqual(self.capture_base_commits(), [previous_baseline])

    def test_caches_base_build(self):
        self.assertIn("Building the base", self.run_check_script())
        self.assertNotIn("Building the base", self.run_check_script())

    def test_rejects_unknown_ref(self):
        for variable in ["BASE", "INTO"]:
            output = self.run_check_script(status=2, **{variable: "nonexistent"})
            self.assertIn("unknown ref 'nonexistent'", output)

    def test_rejects_shallow_clone(self):
        clone = self.directory / "shallow"
        self.run_git("clone", "-q", "--depth=1", self.repository.as_uri(), clone)
        self.assertIn("git fetch --unshallow", self.run_check_script(clone, status=2))

    def test_rejects_history_without_baseline(self):
        self.run_git("reset", "-q", "--hard", "HEAD~2")
        self.assertIn("make baseline", self.run_check_script(status=2))


class InstallScriptTestCase(ScriptTestCase):
    def run_install_script(self, group, status=0, **variables):
        """Runs scripts/install-deps.sh for `group` with a stub sudo, and returns its stderr."""
        self.write_stub_script("sudo", 'exec "$@"')
        environment = {**os.environ, "NO_INSTALL": "", "BUILD": "", **variables}
        script = ROOT / "scripts/install-deps.sh"
        return self.run_command(script, group, env=environment, status=status).stderr

    def read_apt_log(self):
        return (self.directory / "apt.log").read_text()


class RequiredPackageTest(InstallScriptTestCase):
    """Uses a PATH without hyperfine, and a stub apt-get that only logs its arguments."""

    def setUp(self):
        super().setUp()
        build_tools = ["cc", "c++", "as", "ld", "cmake", "pkg-config", "gnuplot"]
        for command in [*build_tools, "sh", "cat", "sed", "tee", "grep", "env", "id"]:
            (self.directory / command).symlink_to(shutil.which(command))
        self.write_stub_script("apt-get", 'echo apt-get "$@" | tee -a apt.log')

    def test_installs_only_missing_packages(self):
        stderr = self.run_install_script("tool", PATH=str(self.directory))
        self.assertIn("Installing: hyperfine (", stderr)
        self.assertIn("-recommends hyperfine\n", self.read_apt_log())
        self.assertNotIn("apt-get install", stderr, "apt-get's output must be hidden on success")

    def test_only_lists_missing_packages_if_no_install_is_set(self):
        stderr = self.run_install_script("tool", status=1, PATH=str(self.directory), NO_INSTALL="1")
        self.assertIn("hyperfine", stderr)
        self.assertNotIn("apt-get", stderr)


class OptionalPackageTest(InstallScriptTestCase):
    def install_optional_packages(self, available_package):
        """Simulates a system without mimalloc, where apt provides only `available_package`."""
        self.write_stub_script(
            "ldconfig", "echo libjemalloc.so.2 libtcmalloc_minimal.so.4; cat installed"
        )
        self.write_stub_script(
            "apt-cache", f'[ "$2" != {available_package} ] || echo "  Candidate: 3.0"'
        )
        self.write_stub_script(
            "apt-get",
            f"""echo apt-get "$@" | tee -a apt.log
                case "$*" in
                *{available_package}) echo libmimalloc.so.3 >installed ;;
                *mimalloc*) exit 100 ;;
                esac""",
        )
        return self.run_install_script("peers", PATH=f"{self.directory}:{os.environ['PATH']}")

    def test_installs_package_name_that_release_provides(self):
        for package in ["libmimalloc3", "libmimalloc2.0"]:
            self.write_file("installed", "")
            self.install_optional_packages(package)
            self.assertIn(f"-recommends {package}\n", self.read_apt_log())
            self.assertEqual(self.install_optional_packages(package), "")

    def test_does_not_retry_unavailable_package(self):
        self.assertIn("Skipping optional package", self.install_optional_packages("unrelated"))
        self.assertEqual(self.install_optional_packages("unrelated"), "")


class GatePatchTest(CommandTestCase):
    def test_every_patch_applies_to_current_sources(self):
        for patch in gate_patches.ALL_PATCHES:
            with self.subTest(patch.name):
                patched_text = gate_patches.compute_patched_text(patch, ROOT)
                self.assertNotEqual(patched_text, (ROOT / patch.path).read_text())

    def test_every_patched_library_source_compiles(self):
        """Detects outdated identifiers in `new_text`. Patching validates only `old_text`."""
        macro_calls = {
            "array.h": "int pop_element(struct grow_array *a, int *x) { return GROW_POP(a, int, x); }",
            "deque.h": "int pop_element(struct grow_deque *d, int *x) { return GROW_DEQUE_POP(d, int, x); }",
        }
        flags = ["-std=gnu23", "-D_GNU_SOURCE", "-fsyntax-only", f"-I{ROOT}/src/include"]
        for patch in gate_patches.ALL_PATCHES:
            path = ROOT / patch.path
            if not patch.path.startswith("src/") or path.suffix not in (".c", ".h"):
                continue
            with self.subTest(patch.name):
                source = gate_patches.compute_patched_text(patch, ROOT) + macro_calls.get(
                    path.name, ""
                )
                self.run_command("cc", *flags, "-iquote", path.parent, "-xc", "-", input=source)

    def test_rejects_missing_or_ambiguous_old_text(self):
        patch = gate_patches.Patch("example", "source.c", "old", "new")
        for text, match_count in [("other", 0), ("old old", 2)]:
            self.write_file("source.c", text)
            with self.assertRaisesRegex(ValueError, f"occurs {match_count} times"):
                gate_patches.compute_patched_text(patch, self.directory)


class CiConfigurationTest(ScriptTestCase):
    def test_prefers_chrome_to_chromium(self):
        for name in ["chromedriver", "chromium", "google-chrome"]:
            self.write_stub_script(name, "")
        script = "import browsers; print(browsers.Chromium.executable)"
        environment = {"PATH": str(self.directory), "PYTHONPATH": str(ROOT / "tests/cli")}
        result = self.run_command(sys.executable, "-B", "-c", script, env=environment)
        self.assertEqual(result.stdout.strip(), str(self.directory / "google-chrome"))

    def test_workflow_runs_ci_script(self):
        self.assertIn("run: .ci/run\n", (ROOT / ".github/workflows/ci.yml").read_text())

    def test_workflows_use_actions_v7_or_later(self):
        for directory in [ROOT, ROOT / "examples/container"]:
            (workflow,) = (directory / ".github/workflows").iterdir()
            versions = re.findall(r"uses: actions/.*@v(\d+)", workflow.read_text())
            self.assertGreaterEqual(min(map(int, versions)), 7, workflow)
