"""The services' memory over many tasks, and then how long each page takes to load and draw in a new document.

Usage: /usr/bin/python3 tests/bench/dashboard.py [MILLIONS]     after `scripts/test` has built and installed.
"""

import re
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster/pages"))

from browser import Browser  # noqa: E402
from cluster import Cluster, eventually  # noqa: E402

VIEWS = ["/", "/nodes/1", "/jobs", "/tasks", "/tasks?page=100", "/actors", "/groups", "/objects", "/timeline", "/runs"]
VIEWS += [f"/jobs/1{tab}" for tab in ["", "/log", "/tasks", "/timeline", "/runs"]]
# Milliseconds from the start of the navigation to the second frame after the view is in the document.
STOPWATCH = """
new MutationObserver((_, observer) => {
  observer.disconnect();
  requestAnimationFrame(() => requestAnimationFrame(() => { window.drawnAt = performance.now(); }));
}).observe(document, { subtree: true, attributeFilter: ['data-address'] });
"""
SLOWEST_ANSWER = """
const calls = performance.getEntriesByType('resource').filter((entry) => entry.initiatorType === 'fetch');
return Math.max(...calls.map((call) => call.duration));
"""


def service_memory(cluster):
    """Resident MiB by service, without the shared memory of rings and objects."""
    supervisor = re.search(r'"pid": *(\d+)', (cluster.folder / "home/cluster.json").read_text())[1]
    sizes = {}
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
        except OSError:
            continue
        if fields["PPid"].strip() == supervisor:
            sizes[fields["Name"].strip()] = round(int(fields["RssAnon"].split()[0]) / 1024, 1)
    return sizes


def run_tasks(cluster, millions):
    submitter = cluster.submit("flood", str(millions * 1_000_000))
    eventually(lambda: cluster.get("functions"))
    reported = 0
    while reported < millions:
        ended = submitter.poll() is not None
        finished = cluster.get("functions")[0]["finished"]
        if finished // 1_000_000 > reported:
            reported = finished // 1_000_000
            print(f"{finished:>12,} tasks  {service_memory(cluster)}", flush=True)
        assert not ended or reported == millions, "the job failed"
        time.sleep(0.2)
    submitter.wait()


def time_pages(cluster, browser):
    browser.sign_in(cluster)
    browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
    for view in VIEWS:
        times, answers = [], []
        for _ in range(3):
            browser.open(view)
            times.append(eventually(lambda: browser.script("return window.drawnAt")))
            answers.append(browser.script(SLOWEST_ANSWER))
        figures = f"median {statistics.median(times):4.0f} ms, worst {max(times):4.0f} ms"
        print(f"{view:<20} drawn: {figures}; slowest answer {max(answers):4.0f} ms", flush=True)
    for asked in range(41):
        if asked % 20 == 0:
            print(f"after the pages and {asked} more timelines  {service_memory(cluster)}")
        cluster.fetch("/api/rt/timeline")


def main():
    cluster = Cluster()
    try:
        run_tasks(cluster, int(sys.argv[1]) if sys.argv[1:] else 10)
        browser = Browser()
        try:
            time_pages(cluster, browser)
        finally:
            browser.driver.quit()
    finally:
        cluster.close()


if __name__ == "__main__":
    main()
