"""What the pages, Prometheus and `rt timeline` are given."""

import itertools
import json
import os
import shutil
import subprocess
import urllib.error
from pathlib import Path

from cluster import MARKUP, PATIENCE, SOURCE, ClusterTest, eventually

PROMTOOL = Path(os.environ.get("RT_DEPS_DIR", SOURCE / ".deps")) / "promtool/promtool"


def by_name(items):
    return {item["name"]: item for item in items}


class Publishing(ClusterTest):
    def metrics(self):
        return self.cluster.fetch("/metrics")[1]

    def start_publisher(self):
        self.cluster.add_node("far")
        return self.cluster.submit("publish")

    def test_promtool_accepts_metrics_that_are_summed_over_processes_and_nodes(self):
        submitter = self.start_publisher()
        eventually(lambda: 'depth{rt_job="1"} 7.5' in self.metrics(), self.metrics)
        self.cluster.open_gate("end")
        self.assertEqual(submitter.wait(PATIENCE), 0)
        text = self.metrics()
        check = subprocess.run([PROMTOOL, "check", "metrics"], input=text, capture_output=True, text=True)
        self.assertEqual((check.returncode, check.stdout + check.stderr), (0, ""))
        for line in [
            'rows_total{rt_job="1"} 40',
            'rows_total{rt_job="1",source="a \\"b\\" \\\\ \\n \ufffd"} 4',
            'batch_seconds_bucket{rt_job="1",le="1"} 1',
            'batch_seconds_bucket{rt_job="1",le="10"} 3',
            'batch_seconds_bucket{rt_job="1",le="+Inf"} 4',
            'batch_seconds_sum{rt_job="1"} 30',
            'rt_jobs{state="succeeded"} 1',
            'rt_node_up{node="far"} 1',
            'rt_resource_capacity{node="near",resource="disk"} 1',
        ]:
            self.assertIn(line, text.splitlines())
        self.assertRegex(text, r'rt_tasks_ended_total\{rt_job="1",function="[^"]*measure",node="near",state="finished"\} 4\n')

    def test_runs_gather_from_all_nodes_stay_bounded_and_last_as_long_as_the_log(self):
        self.cluster.open_gate("end")
        self.assertEqual(self.start_publisher().wait(PATIENCE), 0)
        self.cluster.rt("stop")
        self.cluster.start()
        runs = by_name(self.cluster.get("jobs/1/runs"))
        lines = by_name(runs["shared"]["charts"][0]["series"])
        self.assertEqual((lines["far"]["steps"], lines["far"]["values"]), ([1, 3], [1, 9]))
        self.assertEqual(lines["near"]["steps"], [0, 2])
        loss = runs["long"]["charts"][0]["series"][0]
        self.assertEqual((loss["logged"], loss["values"][0], loss["values"][-1]), (100_000, None, -99_999))
        self.assertIn(len(loss["steps"]), range(1024, 2049))
        self.assertLess(max(b - a for a, b in itertools.pairwise(loss["steps"])), 200)
        self.assertEqual(runs["long"]["tables"][0]["rows"], [["a", 0.5], ["b", None]])
        self.assertEqual(list(by_name(runs["long"]["tables"])), ["board", "appendix"])
        self.assertEqual([run["name"] for run in self.cluster.get("runs")], ["long", "shared"])
        self.cluster.rt("job", "delete", 1)
        eventually(lambda: not (self.cluster.folder / "home/logs/job-1.runs").exists())

    def test_many_lines_share_the_points_of_one_job(self):
        self.cluster.run("crowd")
        lines = self.cluster.get("jobs/1/runs")[0]["charts"][0]["series"]
        self.assertIn(sum(len(line["steps"]) for line in lines), range(25_000, 100_001))
        self.assertEqual({(line["steps"][0], line["steps"][-1]) for line in lines}, {(0, 999)})

    def test_a_stored_file_of_runs_opens_and_a_newer_one_is_refused_untouched(self):
        sample = Path(__file__).with_name("format-1.runs")
        stored = self.cluster.folder / "home/logs/job-1.runs"
        shutil.copy(sample, stored)
        self.cluster.run("flood", 0)
        self.assertEqual(self.cluster.get("jobs/1/runs"), [], "a new job has another cluster's runs")
        shutil.copy(sample, stored)
        self.assertEqual(self.cluster.get("jobs/1/runs")[0]["tables"][0]["rows"], [["a", 1]])
        self.assertEqual(self.cluster.get("runs")[0]["charts"], ["loss"])
        newer = stored.read_text().replace("rtrun01", "rtrun02")
        stored.write_text(newer)
        with self.assertRaises(urllib.error.HTTPError) as refusal:
            self.cluster.get("jobs/1/runs")
        self.assertIn("not a file of runs that this release", refusal.exception.read().decode())
        self.assertEqual((self.cluster.get("runs"), stored.read_text()), ([], newer))

    def test_each_mistake_gets_its_own_words(self):
        result = self.cluster.run("misuse")
        refusals = [
            "is empty",
            "finite",
            "a row of 2",
            "256 KiB",
            "use letters",
            "reserved",
            "ascending",
            "cannot gain",
        ]
        for words, line in zip(refusals, result.stdout.splitlines(), strict=True):
            self.assertIn(words, line)
        for words in ["malformed", "may have 1000 runs", "`twice` already"]:
            self.assertEqual(result.stderr.count(words), 1, result.stderr)


class Watching(ClusterTest):
    def test_the_trace_has_the_critical_path_and_no_overlap_on_a_thread(self):
        self.cluster.run("stages")
        self.assertIn("Wrote 6 tasks", self.cluster.rt("timeline").stderr)
        events = json.loads((self.cluster.folder / "timeline.json").read_text())["traceEvents"]
        critical = next(event["pid"] for event in events if event["args"].get("name") == "critical path")
        slices = sorted((event for event in events if event["ph"] == "X"), key=lambda each: (each["tid"], each["ts"]))
        self.assertEqual([each["name"] for each in slices if each["pid"] == critical][1:], ["load", "long", "join"])
        self.assertGreaterEqual(by_name(slices)["long"]["dur"], 500_000)
        for before, after in itertools.pairwise(slices):
            if before["tid"] == after["tid"]:
                self.assertLessEqual(before["ts"] + before["dur"], after["ts"])
        self.assertIn("there is no job 2", self.cluster.rt("timeline", "--job", 2, check=False).stderr)

    def test_lists_are_filtered_and_counts_stay_exact(self):
        self.cluster.run("flood", 12_000)
        self.cluster.submit("block")
        eventually(lambda: len(self.cluster.json("list", "tasks", "--state", "pending")) == 2)
        self.assertEqual([task["name"] for task in self.cluster.json("list", "tasks", "--name", "&amp;")], [MARKUP])
        self.assertEqual(self.cluster.json("list", "functions", "--job", 1)[0]["finished"], 12_000)
        notes = self.cluster.rt("list", "tasks", "--job", 1, "--limit", 3).stderr
        self.assertIn("3 of 10000", notes)
        self.assertIn("no longer kept: 2000", notes)
        self.assertEqual(self.cluster.rt("list", "tasks", "--state", "asleep", check=False).returncode, 2)

    def test_a_node_samples_its_load(self):
        self.cluster.submit("block")
        eventually(lambda: 2 in self.cluster.get("nodes/1/samples")["granted_cpus"])
        samples = self.cluster.get("nodes/1/samples")
        self.assertGreater(samples["store_used_bytes"][-1], 300_000)
        self.assertGreater(samples["memory_used_bytes"][-1], 0)

    def test_a_log_reads_the_same_backwards_and_a_search_finds_every_line_once(self):
        output = self.cluster.run("chatter", 50_000).stdout
        text, offset = "", 2**53
        while offset > 0:
            page = self.cluster.get("jobs/1/lines", before=offset)
            text, offset = "".join(line["text"] for line in page["lines"]) + text, page["offset"]
        self.assertTrue(text == output)
        found = []
        while offset < page["size"]:
            page = self.cluster.get("jobs/1/lines", offset=offset, search="OF THE")
            found, offset = found + [line["text"] for line in page["lines"]], page["next_offset"]
        self.assertTrue("".join(found) == output)
