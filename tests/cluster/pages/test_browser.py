"""The pages, as a user meets them."""

from selenium.webdriver.common.keys import Keys

from browser import Browser
from cluster import BUILD, MARKUP, PATIENCE, ClusterTest, eventually

VIEWS = ["/", "/nodes/1", "/jobs", "/tasks", "/actors", "/groups", "/objects", "/timeline", "/runs"]
VIEWS += [f"/jobs/1{tab}" for tab in ["", "/log", "/tasks", "/actors", "/timeline", "/runs"]]


class Pages(ClusterTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.driver.quit)

    def setUp(self):
        super().setUp()
        self.browser.sign_in(self.cluster)

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def test_a_user_watches_a_job_reads_its_log_finds_why_a_task_waits_and_stops_it(self):
        browser = self.browser
        browser.see("None yet")
        submitter = self.cluster.submit("block", name="sorter")
        browser.see("1.5 granted 0.5 overhead 0 free", "[aria-label=CPUs]")
        browser.click("sorter")
        browser.see("running", ".heading .badge")
        browser.see("hold 0 of 3", "tbody tr")
        browser.element("[aria-label='2 running, 1 pending']")
        browser.see("held by 2", "[aria-label='Waiting for resources']")

        browser.click("Tasks", ".tabs")
        browser.click("pending")
        browser.await_view("/jobs/1/tasks?state=pending")
        waiter = browser.see("combine pending", "tbody tr").split()[0]
        browser.click(waiter)
        argument = browser.see("waits for argument", ".reason").split("(")[-1].rstrip(")")
        browser.click(argument, ".reason")
        browser.see("running", ".heading .badge")

        browser.open("/jobs/1/log")
        browser.see("holding until second", ".lines div")
        self.assertNotIn("until third", browser.texts(".lines")[0])
        self.cluster.open_gate("first")
        self.assertIn("pid=", browser.see("holding until third", ".lines div"))
        browser.click("Overview")
        browser.element("[aria-label='1 finished, 2 running']")

        browser.click("Stop")
        browser.click("Keep it running", "dialog")
        self.assertEqual(self.cluster.get("jobs/1")["state"], "running")
        browser.click("Stop")
        browser.click("Stop it", "dialog")
        browser.see("stopped", ".heading .badge")
        self.assertNotEqual(submitter.wait(PATIENCE), 0)

    def test_markup_shows_as_text_and_no_view_is_wider_than_a_narrow_window(self):
        self.cluster.submit("block", name=MARKUP)
        self.cluster.open_gate("first")
        eventually(lambda: self.cluster.get("tasks", state="finished"))
        places = {"/jobs": "td", "/jobs/1": "h1", "/actors": "td", "/tasks": "td", "/jobs/1/log": ".lines div"}
        places |= {"/runs": "td", "/jobs/1/runs": "td"}
        self.browser.resize(360, 700)
        for view in VIEWS:
            with self.subTest(view):
                self.browser.move_to(view)
                if view in places:
                    self.browser.see(MARKUP, places[view])
                self.assertEqual(self.browser.texts("main img, main b, .banner:not([hidden])"), [])
                self.assertLessEqual(self.browser.script("return document.documentElement.scrollWidth"), 360)

    def test_a_queued_job_says_behind_whom_it_waits(self):
        for count in (1, 2, 3):
            self.cluster.submit("block")
            eventually(lambda wanted=count: len(self.cluster.get("jobs")) == wanted)
        self.browser.move_to("/jobs/3")
        self.browser.see("Running job 1 Behind job 2", "[aria-label='Why it waits']")

    def test_the_first_cause_of_a_failure_is_on_top(self):
        self.cluster.run("fail", check=False)
        self.browser.move_to("/jobs/1")
        first, second, last = self.browser.texts(".failure")
        self.assertRegex(first, r"^First cause.*parse.*TaskError")
        self.assertIn(f"cannot parse {MARKUP}", first)
        self.assertRegex(second, r"^Followed.*combine")
        self.assertIn("exited with status 1", last)
        self.browser.element(".failure summary").click()
        self.browser.move_to("/jobs/1?again")
        self.assertEqual(self.browser.texts(".failure[open]"), [])

    def test_a_long_log_shows_its_end_and_is_searched_from_its_start(self):
        self.cluster.run("chatter", 200_000)
        self.browser.move_to("/jobs/1/log")
        self.browser.see("line 199999 of", ".lines div:last-child")
        before = self.browser.texts(".lines div:first-child")
        self.browser.click("Show earlier lines")
        eventually(lambda: self.browser.texts(".lines div:first-child") != before)
        self.browser.press("/", "LINE 7 of")
        self.browser.await_view("/jobs/1/log?search=LINE+7+of")
        self.browser.see("1 matching line in", "rt-log")
        self.assertEqual(self.browser.texts(".lines mark"), ["line 7 of"])

    def test_filters_and_pages_are_in_the_address_and_a_list_says_what_it_dropped(self):
        self.cluster.run("flood", 12_000)
        self.browser.open("/tasks?state=finished&name=empty")
        self.assertEqual(self.browser.element("input").get_attribute("value"), "empty")
        self.browser.see("no longer kept: 2,000")
        first_page = self.browser.texts("td .id")
        self.browser.click("Next", ".pager")
        self.browser.await_view("/tasks?state=finished&name=empty&page=2")
        self.browser.see("51–100 of 10,000")
        self.assertFalse(set(first_page) & set(self.browser.texts("td .id")))
        self.browser.driver.back()
        self.browser.see("1–50 of 10,000")

    def test_the_timeline_marks_the_critical_path_and_zooms_by_keyboard(self):
        self.cluster.run("stages")
        self.browser.press("7")
        self.browser.await_view("/timeline")
        self.assertEqual(self.browser.texts("[aria-label='Critical path'] td.wide")[1:], ["load", "long", "join"])
        outline = self.browser.element("rt-lanes .critical").get_attribute("d")
        self.browser.element("rt-lanes").send_keys("+")
        eventually(lambda: "from=" in self.browser.driver.current_url)
        self.assertNotEqual(self.browser.element("rt-lanes .critical").get_attribute("d"), outline)

    def test_a_run_is_plotted_and_its_table_sorts(self):
        self.assertEqual(self.cluster.rt("submit", BUILD / "examples/descent.so").stdout, "0.205\n")
        self.browser.click("Runs", "#sections")
        self.browser.await_view("/runs")
        self.browser.click("descent")
        self.browser.see("brisk fast slow", "rt-chart .legend")
        self.browser.element("rt-chart").send_keys(Keys.ARROW_RIGHT)
        self.browser.see("step 49", ".tip")
        self.browser.click("loss", "thead")
        eventually(lambda: self.browser.texts("td:first-child") == ["0.1", "0.03", "0.01"])

    def test_a_study_shows_its_curves_and_parallel_coordinates(self):
        self.cluster.rt("submit", BUILD / "examples/tuning.so", "--", BUILD.parent / ".deps/adult/adult.data", "c15")
        self.browser.click("Runs", "#sections")
        self.browser.await_view("/runs")
        self.browser.click("tune")
        self.browser.see("best accuracy against seconds")
        self.browser.see("trial 1 trial 2", "rt-chart .legend")
        self.browser.see("lr (log)", "rt-parallel")
        self.assertEqual(self.browser.script("return document.querySelectorAll('rt-parallel [data-row]').length"), 20)
        best = self.browser.texts("rt-parallel .legend")
        self.browser.element("rt-parallel").send_keys(Keys.ARROW_RIGHT)
        eventually(lambda: self.browser.texts("rt-parallel .legend") != best)

    def test_the_theme_follows_the_system_until_it_is_chosen(self):
        def is_dark():
            return (
                int(self.browser.script("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")) < 99
            )

        self.browser.prefer("dark")
        self.assertTrue(is_dark())
        self.browser.prefer("light")
        self.assertFalse(is_dark())
        self.browser.press("t")
        self.browser.open("/jobs")
        self.assertTrue(is_dark())

    def test_a_page_says_what_is_missing(self):
        self.browser.open("/jobs/9")
        self.browser.see("there is no job 9")
        self.browser.move_to("/")
        self.browser.driver.delete_all_cookies()
        self.browser.see("rt dashboard", ".banner")
        self.cluster.rt("stop")
        self.browser.see("does not answer", ".banner")
