"""Runs `cudavision watch`, and follows what it prints."""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from paths import BUILD

COMMAND = [BUILD / "gst/tool/cudavision", "watch"]
PATIENCE = 180


class Watch:
    def __init__(self, config, *arguments, **options):
        self.lines, self.has_ended, self.arrival = [], False, threading.Condition()
        self.error_log = config.with_suffix(".log")
        with self.error_log.open("w") as errors:
            self.process = subprocess.Popen(
                [*COMMAND, config, *arguments], stdout=subprocess.PIPE, stderr=errors, **options
            )
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for text in self.process.stdout:
            with self.arrival:
                self.lines.append(json.loads(text))
                self.arrival.notify_all()
        with self.arrival:
            self.has_ended = True
            self.arrival.notify_all()

    def find(self, what, source=None):
        """The lines of that event, or with that field."""
        return [
            line
            for line in self.lines
            if (line["event"] == what or what in line) and source in (None, line["source"])
        ]

    def wait_until(self, condition):
        with self.arrival:
            self.arrival.wait_for(lambda: self.has_ended or condition(), PATIENCE)
            assert condition(), (self.lines[-9:], self.errors())

    def wait_for(self, what, source=None, count=1):
        self.wait_until(lambda: len(self.find(what, source)) >= count)
        return self.find(what, source)[count - 1]

    def errors(self):
        return self.error_log.read_text()

    def count_descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def status(self, field):
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return int(dict(line.split(":", 1) for line in lines)[field].split()[0])

    def stall(self, seconds):
        self.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """Sends SIGTERM, and expects a clean end."""
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.errors()
        self.reader.join()
        assert all(line.startswith("cudavision: ") for line in self.errors().splitlines())

    def close(self):
        self.process.kill()
        self.process.wait()
        self.reader.join()
        self.process.stdout.close()
