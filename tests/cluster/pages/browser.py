"""Headless Chromium, which can resolve no host but the loopback's."""

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from cluster import eventually

FLAGS = [
    "--headless=new",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.url = ""

    def sign_in(self, cluster):
        self.url = cluster.url
        self.resize(1280, 900)
        self.driver.get(cluster.json("dashboard")["sign_in_url"])
        self.await_view("/")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def script(self, body, *arguments):
        return self.driver.execute_script(body, *arguments)

    def open(self, address):
        self.driver.get(self.url + address)
        self.await_view(address)

    def move_to(self, address):
        """As the back button would, which is much quicker than loading the document again."""
        self.script("history.pushState(null, '', arguments[0]); dispatchEvent(new PopStateEvent('popstate'))", address)
        self.await_view(address)

    def await_view(self, address):
        shown = "return document.querySelector('main')?.dataset.address"
        eventually(
            lambda: self.script(shown) == address, lambda: f"{address}, but {self.script(shown)}: {self.errors()}"
        )

    def texts(self, selector):
        """With each run of blanks as one space."""
        found = self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)", selector)
        return [" ".join(text.split()) for text in found]

    def see(self, words, selector="main"):
        """Waits until such an element has these words, and returns its text."""
        return eventually(
            lambda: next((text for text in self.texts(selector) if words in text), None),
            lambda: f"{words!r} in {self.texts(selector)}: {self.errors()}",
        )

    def element(self, selector):
        return eventually(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), lambda: selector)[0]

    def click(self, words, within="main"):
        def attempt():
            try:
                controls = self.driver.find_elements(By.CSS_SELECTOR, f"{within} :is(a, button)")
                control = next((each for each in controls if each.text == words), None)
                return control is not None and control.click() is None
            except StaleElementReferenceException:
                return False

        eventually(attempt, lambda: f"a link or button {words!r} in {self.texts(within)}")

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def errors(self):
        """What scripts threw, and what the content security policy refused, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
