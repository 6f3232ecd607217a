"""A cluster of a test's own, driven through `rt` and the dashboard's routes."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("RT_BUILD_DIR", SOURCE / "build"))
EXHIBIT = BUILD / "tests/cluster/pages/exhibit.so"
MARKUP = "<img src=x onerror=\"document.title='broken'\"><b>&amp;</b>"
PATIENCE = 60


def eventually(condition, describe=lambda: ""):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"it never happened: {describe()}"
        time.sleep(0.05)
    return value


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="rt-pages-"))
        self.homes = ["home"]
        self.submitters = []
        self.flags = ["--node-name", "near", "--num-cpus", "2", "--resources", "disk=1", "--max-running-jobs", "1"]
        self.start()

    def start(self):
        self.rt("start", "--head", "--port", "0", *self.flags)
        self.url = self.json("dashboard")["url"]
        self.bearer = (self.folder / "home/http-token").read_text().strip()

    def add_node(self, name):
        self.homes.insert(0, name)
        address = self.json("status")["address"]
        self.rt("start", "--address", address, "--token-file", "home/token", "--node-name", name, home=name)

    def close(self):
        for home in self.homes:
            self.rt("stop", home=home, check=False)
        for submitter in self.submitters:
            submitter.wait(PATIENCE)
        shutil.rmtree(self.folder)

    def options(self, home):
        environment = {name: value for name, value in os.environ.items() if name != "RT_ADDRESS"}
        return {"cwd": self.folder, "env": {**environment, "RT_HOME": home, "CUDA_VISIBLE_DEVICES": ""}}

    def rt(self, *words, home="home", check=True):
        command = [BUILD / "bin/rt", *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **self.options(home))
        assert not check or result.returncode == 0, f"{command}: {result.stderr}"
        return result

    def json(self, *words):
        return json.loads(self.rt(*words, "--json").stdout)

    def run(self, *arguments, check=True):
        return self.rt("submit", EXHIBIT, "--", *arguments, check=check)

    def submit(self, *arguments, name="exhibit"):
        """Leaves the job running."""
        command = [BUILD / "bin/rt", "submit", "--name", name, EXHIBIT, "--", *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.submitters.append(subprocess.Popen(command, **quiet, **self.options("home")))
        return self.submitters[-1]

    def open_gate(self, name):
        (self.folder / name).touch()

    def fetch(self, path, **query):
        """The headers and the text."""
        address = f"{self.url}{path}?{urllib.parse.urlencode(query, quote_via=urllib.parse.quote)}"
        request = urllib.request.Request(address.rstrip("?"), headers={"Authorization": f"Bearer {self.bearer}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
            return answer.headers, answer.read().decode()

    def get(self, route, **query):
        return json.loads(self.fetch(f"/api/rt/{route}", **query)[1])


class ClusterTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.cluster = Cluster()
        self.addCleanup(self.cluster.close)
