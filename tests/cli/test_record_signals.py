"""Tests how `growbench record` forwards signals, and when it replaces an existing profile."""

import contextlib
import os
import signal
import subprocess
import sys
import zlib

from profiler_support import LONG_ARRAY, ProfilerTestCase
from support import read_directory_contents, slow


def restore_default_signal_actions():
    """Resets SIGINT, SIGQUIT and SIGHUP to SIG_DFL, since SIG_IGN may have been inherited."""
    for signal_number in [signal.SIGINT, signal.SIGQUIT, signal.SIGHUP]:
        signal.signal(signal_number, signal.SIG_DFL)


class ServiceTestCase(ProfilerTestCase):
    def start_service(self, mode, *launcher):
        """Profiles service.c with the argument `mode`, in a new process group.

        `launcher` is a command prefix. Returns growbench's Popen and the PID of the service.
        """
        command = [*launcher, self.build_program("service.c"), mode]
        process = subprocess.Popen(
            [self.executable, "record", "--out=out", "--", *command],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
            preexec_fn=restore_default_signal_actions,
        )
        self.enterContext(process)
        self.addCleanup(self.kill_process_group, process)
        return process, int(process.stdout.readline())

    @staticmethod
    def kill_process_group(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class SignalForwardingTest(ServiceTestCase):
    def test_forwards_signals_to_command(self):
        process, _ = self.start_service("report")
        names = ["USR1", "USR2", "HUP", "TERM", "QUIT", "WINCH", "ABRT", "PIPE", "RTMIN", "INT"]
        for signal_number in [getattr(signal, f"SIG{name}") for name in names]:
            process.send_signal(signal_number)
            self.assertEqual(int(process.stdout.readline()), signal_number)
        self.assertEqual(process.wait(60), 0)
        self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)

    def test_sigtstp_and_sigcont_apply_to_growbench_and_command(self):
        process, _ = self.start_service("report")
        process.send_signal(signal.SIGTSTP)
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        self.assertEqual(int(process.stdout.readline()), signal.SIGTSTP)
        process.send_signal(signal.SIGCONT)
        self.assertEqual(int(process.stdout.readline()), signal.SIGCONT)

    def test_reports_fatal_signal_as_command_failure(self):
        process, _ = self.start_service("default")
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.wait(60), 3)
        self.assert_fields_equal(self.find_call_site("build_array"), reallocs=9)

    def test_kills_command_when_growbench_is_killed(self):
        process, _ = self.start_service("default")
        process.kill()
        self.assertEqual(
            process.communicate(timeout=20)[0], b"", "expected EOF on the command's stdout"
        )


class StopSignalTest(ServiceTestCase):
    def test_stop_signal_counts_as_success_and_records_final_lengths(self):
        cases = [
            ("default", "growbench", signal.SIGTERM),
            ("default", "group", signal.SIGHUP),
            ("default", "service", signal.SIGINT),
            ("reraise", "growbench", signal.SIGTERM),
            ("suspend", "growbench", signal.SIGTERM),
        ]
        for mode, target, signal_number in cases:
            with self.subTest(mode=mode, target=target):
                process, service_pid = self.start_service(mode)
                pids = {"growbench": process.pid, "group": -process.pid, "service": service_pid}
                os.kill(pids[target], signal_number)
                self.assertEqual(process.wait(60), 0)
                self.assert_fields_equal(
                    self.read_metadata()["program"], failure="", stop_signal=signal_number
                )
                self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)

    def test_records_final_lengths_of_service_under_shell(self):
        process, _ = self.start_service("default", "sh", "-c", '"$@"; true', "sh")
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.wait(60), 0)
        self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)

    @slow
    def test_records_final_lengths_of_python_service(self):
        script = (
            "import os, signal\n"
            "assert signal.getsignal(signal.SIGINT) is signal.default_int_handler\n"
            "assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL\n"
            "values = []\n"
            "for i in range(1000000): values.append(i)\n"
            "print(os.getpid(), flush=True)\n"
            "signal.pause()"
        )
        process, _ = self.start_service("default", sys.executable, "-c", script)
        process.terminate()
        self.assertEqual(process.wait(60), 0)
        call_site = max(
            self.read_metadata()["sites"], key=lambda call_site: call_site["longest_length"]
        )
        self.assert_fields_equal(call_site, longest_length=1000000, unfinished_arrays=0)

    def test_sigint_stores_profile_if_none_exists(self):
        process, _ = self.start_service("default")
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(60), 130)
        self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)


class ExistingProfileTest(ServiceTestCase):
    def setUp(self):
        super().setUp()
        self.run_record(self.build_program("fork_exec.c"), 10, "exit")
        self.original_checksums = self.compute_profile_checksums()

    def compute_profile_checksums(self):
        """Returns the CRC-32 of each file in out/. unittest takes minutes to diff the contents."""
        return {
            name: zlib.crc32(data)
            for name, data in read_directory_contents(self.directory / "out").items()
        }

    def test_sigint_preserves_existing_profile(self):
        for send_signal in [os.kill, os.killpg]:
            process, _ = self.start_service("default")
            send_signal(process.pid, signal.SIGINT)
            self.assertEqual(process.wait(60), 130)
            self.assertEqual(self.compute_profile_checksums(), self.original_checksums)

    def test_failure_without_call_sites_preserves_existing_profile(self):
        commands = [
            ["ls", "--no-such-option"],
            ["bash", "-c", "true; ls --no-such-option"],
            ["sh", "-c", "kill -KILL $$"],
            ["env", "-i", "/bin/true"],
        ]
        for command in commands:
            with self.subTest(command):
                self.run_record(*command, status=3)
                self.assertEqual(self.compute_profile_checksums(), self.original_checksums)

    def test_success_without_call_sites_replaces_existing_profile(self):
        self.run_record("true")
        self.assertEqual(self.read_metadata()["sites"], [])
