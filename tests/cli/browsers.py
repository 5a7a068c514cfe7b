"""Minimal WebDriver clients for headless Chromium and Firefox."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request

WINDOW_HEIGHT = 800
TIMEOUT_SECONDS = 120


class Browser:
    """Base class. A subclass sets `process` and implements `send_command`."""

    def send_command(self, http_path, marionette_name, **parameters):
        """Sends a WebDriver command with `parameters`, and returns its result.

        The command's name is `http_path` for Chromium, and `marionette_name` for Firefox.
        """
        raise NotImplementedError

    def open_file(self, path):
        self.send_command("url", "Navigate", url=path.as_uri())

    def execute_script(self, script, *arguments):
        return self.send_command(
            "execute/sync", "ExecuteScript", script=script, args=list(arguments)
        )

    def move_pointer(self, pointer_type, x, y, click=False):
        """Moves the "mouse" or "touch" pointer to the viewport position (`x`, `y`)."""
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0}]
        if click:
            actions += [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        input_source = {
            "type": "pointer",
            "id": pointer_type,
            "parameters": {"pointerType": pointer_type},
            "actions": actions,
        }
        self.send_command("actions", "PerformActions", actions=[input_source])

    def close(self):
        self.process.terminate()
        self.process.communicate()


class Chromium(Browser):
    """Controls Chrome or Chromium through chromedriver's HTTP interface."""

    # Chrome takes precedence: GitHub's Ubuntu runners have both, but only permit Chrome's sandbox.
    executable = shutil.which("chromedriver") and (
        shutil.which("google-chrome") or shutil.which("chromium")
    )

    def __init__(self, profile_directory, width, dark_mode):
        self.process = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
        )
        self.base_url = f"http://127.0.0.1:{self.read_port()}/session"
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--disable-background-networking",
            "--disable-component-update",
            f"--user-data-dir={profile_directory}",
            f"--blink-settings=preferredColorScheme={int(not dark_mode)}",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        is_mobile = width < 600
        device_metrics = {
            "width": width,
            "height": WINDOW_HEIGHT,
            "pixelRatio": 1,
            "touch": is_mobile,
            "mobile": is_mobile,
        }
        options = {
            "binary": self.executable,
            "args": flags,
            "mobileEmulation": {"deviceMetrics": device_metrics},
        }
        capabilities = {"alwaysMatch": {"goog:chromeOptions": options}}
        session = self.send_request("POST", "", {"capabilities": capabilities})
        self.base_url += f"/{session['sessionId']}"

    def read_port(self):
        """Blocks until chromedriver prints its port number, and returns the number."""
        for line in self.process.stdout:
            match = re.search(r"successfully on port (\d+)", line)
            if match:
                return int(match[1])
        raise RuntimeError("chromedriver exited without printing its port")

    def send_request(self, method, path, body):
        data = json.dumps(body).encode() if method == "POST" else None
        request = urllib.request.Request(self.base_url + path, data, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)["value"]

    def send_command(self, http_path, marionette_name, **parameters):
        return self.send_request("POST", f"/{http_path}", parameters)

    def close(self):
        self.send_request("DELETE", "", None)
        super().close()


class Firefox(Browser):
    """Controls Firefox through its built-in Marionette protocol, since Debian lacks geckodriver."""

    executable = shutil.which("firefox-esr") or shutil.which("firefox")

    def __init__(self, profile_directory, width, dark_mode):
        self.create_profile(profile_directory, dark_mode)
        flags = ["--headless", "--marionette", "--no-remote", "--profile", profile_directory]
        self.process = subprocess.Popen(
            [self.executable, *flags],
            env={
                **os.environ,
                "HOME": str(profile_directory),
                "MOZ_HEADLESS_WIDTH": "2600",
                "MOZ_HEADLESS_HEIGHT": "2600",
            },
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        address = ("127.0.0.1", self.wait_for_port(profile_directory))
        with socket.create_connection(address, timeout=TIMEOUT_SECONDS) as connection:
            self.stream = connection.makefile("rwb")
        self.receive_message()  # Discards the server's handshake.
        self.send_command("", "NewSession")
        self.send_command("", "SetWindowRect", width=width, height=WINDOW_HEIGHT)

    @staticmethod
    def create_profile(profile_directory, dark_mode):
        preferences = {
            "marionette.port": 0,
            "network.dns.disabled": True,
            "toolkit.legacyUserProfileCustomizations.stylesheets": True,
            "layout.css.prefers-color-scheme.content-override": int(not dark_mode),
        }
        (profile_directory / "chrome").mkdir(parents=True)
        # The toolbars impose a minimum window width that exceeds the width of a phone screen.
        (profile_directory / "chrome/userChrome.css").write_text(
            ":root { min-width: 0 !important } #navigator-toolbox { display: none }"
        )
        lines = [
            f'user_pref("{key}", {json.dumps(value)});\n' for key, value in preferences.items()
        ]
        (profile_directory / "user.js").write_text("".join(lines))

    @staticmethod
    def wait_for_port(profile_directory):
        """Blocks until Firefox writes its Marionette port number, and returns the number."""
        port_file = profile_directory / "MarionetteActivePort"
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (port_file.exists() and port_file.read_text()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Firefox did not write {port_file} in {TIMEOUT_SECONDS} s")
            time.sleep(0.1)
        return int(port_file.read_text())

    def receive_message(self):
        """Reads and decodes one message, whose format is LENGTH:JSON."""
        length_digits = b""
        while True:
            byte = self.stream.read(1)
            if not byte.isdigit():
                return json.loads(self.stream.read(int(length_digits)))
            length_digits += byte

    def send_command(self, http_path, marionette_name, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{marionette_name}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive_message()
        assert not error, error
        return result.get("value")

    def close(self):
        self.stream.close()
        super().close()
