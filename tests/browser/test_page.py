"""An exported site, played in Chromium with real key events."""

import unittest
import zipfile

from harness import ROOT, Host, chromium, glyphstage, sim, wait_for_state, wait_for_text, wait_until
from selenium.webdriver import ActionChains, Keys

GAME = ROOT / "tests/browser/game"


def setUpModule():
    global host
    host = Host()
    host.export(GAME, "games/test", "--zip")
    host.export(ROOT / "assets", "games/emberwick")


def tearDownModule():
    host.close()


class Page(unittest.TestCase):
    def open(self, path="games/test/", **options):
        self.browser = chromium(**options)
        self.addCleanup(self.browser.quit)
        self.browser.get(host.url(path))
        return self.browser

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def walk(self, key, column):
        ActionChains(self.browser).key_down(key).perform()
        wait_for_text(self.browser, f"Column {column}")
        ActionChains(self.browser).key_up(key).perform()

    def run_script(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def text_of(self, id):
        return self.run_script(f"document.getElementById('{id}').textContent")

    def wait_for_focus(self, role, name):
        def focused():
            element = self.browser.switch_to.active_element
            return element.aria_role, element.accessible_name

        wait_until(focused, lambda it: it == (role, name))

    def save(self):
        self.press("k")
        wait_until(lambda: self.run_script("Object.keys(localStorage).join()"), lambda it: "slot-1" in it)

    def test_a_game_is_saved_and_goes_on_after_a_reload(self):
        browser = self.open()
        wait_for_text(browser, "Column 1")
        self.walk(Keys.RIGHT, 6)
        self.save()
        browser.refresh()
        wait_for_text(browser, "Column 1")
        self.press(Keys.RETURN)
        wait_for_text(browser, "Column 6")
        self.walk("a", 1)
        fetched = self.run_script("performance.getEntriesByType('resource').map((it) => it.name)")
        self.assertEqual([it for it in fetched if not it.startswith(host.url("games/test/")) or "font" in it], [])
        browser.get(host.url("games/emberwick/"))
        self.assertNotIn("Continue", "".join(wait_for_text(browser, "New game")["screen"]))

    def test_the_first_picture_is_of_a_scene_that_has_started(self):
        browser = self.open("")
        no_frames = {"source": "globalThis.requestAnimationFrame = () => {}"}
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", no_frames)
        browser.get(host.url("games/emberwick/"))
        first = wait_for_text(browser, "New game")
        self.assertEqual(first["tick"], 1)
        self.assertNotIn("Continue", "".join(first["screen"]))

    def test_a_native_recording_verifies_and_a_changed_game_does_not(self):
        story = ["--ticks", 6000, "--input", ROOT / "assets/tests/story.input", "--screen"]
        native = sim(ROOT / "assets", *story, "--record", host.folder / "games/emberwick/story.replay")
        browser = self.open("games/emberwick/?replay=story.replay")
        self.assertEqual(wait_for_state(browser, lambda it: "verified" in it), {**native, "verified": True})

        changed = host.folder / "changed"
        changed.mkdir()
        for file in GAME.iterdir():
            (changed / file.name).write_text(file.read_text().replace("rules: [", 'rules: [(when: After(0.5), do: Add("n")),'))
        sim(changed, "--ticks", 60, "--record", host.folder / "games/test/changed.replay")
        browser.get(host.url("games/test/?replay=changed.replay"))
        first_to_differ = wait_for_state(browser, lambda it: "verified" in it)["verified"]
        self.assertIn(repr(first_to_differ), map(str, range(1, 32)))

    def test_each_template_is_won_as_it_is_natively(self):
        browser = self.open()
        for name in ["adventure", "rpg", "platformer", "roguelike", "puzzle"]:
            with self.subTest(name):
                game = host.folder / "templates" / name
                glyphstage("new", game, "--template", name)
                site = host.export(game, f"games/{name}")
                native = sim(game, "--ticks", 8000, "--input", game / "tests/win.input", "--screen", "--record", site / "win.replay")
                browser.get(host.url(f"games/{name}/?replay=win.replay"))
                self.assertEqual(wait_for_state(browser, lambda it: "verified" in it), {**native, "verified": True})

    def test_a_failure_shows_in_the_page(self):
        browser = self.open()
        for replay, cause in [("none", "404"), ("index.html", "not a Glyphstage recording"), ("../emberwick/x", "own folder")]:
            browser.get(host.url(f"games/test/?replay={replay}"))
            wait_until(lambda: self.text_of("message"), lambda it: cause in it)

    def test_the_ui_is_mirrored_as_text(self):
        browser = self.open()
        wait_for_text(browser, "Column 1")
        self.assertEqual(browser.title, "</title><b>Page & test</b>")
        self.press("t")
        self.wait_for_focus("option", "Yes")
        self.assertEqual(self.text_of("speech"), "Ada: Is <img src=x> a picture?")
        self.assertEqual(self.run_script("document.querySelectorAll('img, b').length"), 0)
        self.press(Keys.DOWN)
        self.wait_for_focus("option", "No")
        self.press(Keys.RETURN)
        wait_until(lambda: self.text_of("toast"), lambda it: it == "Right")

        self.press("f")
        self.wait_for_focus("textbox", "Name")
        self.assertEqual(self.run_script("document.querySelector('[role=checkbox]').ariaChecked"), "true")
        self.assertEqual(self.run_script("document.querySelector('[role=slider]').ariaValueNow"), "7")
        self.press("Zoë Жx", Keys.BACKSPACE, Keys.RETURN)
        wait_for_state(browser, lambda it: it["variables"]["name"] == "Zoë Ж")
        wait_until(lambda: host.requests, lambda it: any(path.endswith("/font.bin") for path in it))

    def test_full_storage_is_told(self):
        wait_for_text(self.open(), "Column 1")
        self.browser.execute_script("for (let n = 1 << 22; n; n >>= 1) try { for (;;) localStorage.setItem(localStorage.length, 'x'.repeat(n)) } catch {}")
        self.press("k")
        wait_for_text(self.browser, "full")
        self.assertIn("storage is full", self.text_of("notice"))

    def test_a_hidden_tab_pauses_lets_go_of_its_keys_and_sees_the_others_save(self):
        browser = self.open()
        wait_for_text(browser, "Column 1")
        first = browser.current_window_handle
        browser.execute_script("window.ticks = []; document.addEventListener('visibilitychange', () => ticks.push(glyphstage.state().tick))")
        browser.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "code": "ArrowLeft", "key": "ArrowLeft"})
        browser.switch_to.new_window("tab")
        browser.get(host.url("games/test/"))
        wait_for_text(browser, "Column 1")
        self.walk(Keys.RIGHT, 6)
        self.save()
        browser.switch_to.window(first)
        hidden, shown = wait_until(lambda: self.run_script("ticks"), lambda it: len(it) == 2)
        self.assertEqual(hidden, shown)
        self.walk(Keys.RIGHT, 6)

    def test_it_plays_in_a_frame(self):
        (host.folder / "frame.html").write_text('<iframe src="games/test/" width="500" height="300"></iframe>')
        browser = self.open("frame.html")
        browser.switch_to.frame(0)
        wait_for_text(browser, "Column 1")
        browser.find_element("id", "picture").click()
        self.walk(Keys.RIGHT, 6)

    def test_a_phone_has_controls_and_a_pad_is_heard(self):
        browser = self.open(phone={"width": 390, "height": 844, "pixelRatio": 2.625})
        wait_for_text(browser, "Column 1")

        def touch(element, across):
            box = browser.execute_script("return arguments[0].getBoundingClientRect()", element)
            point = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})

        touch(browser.find_element("id", "stick"), 0.9)
        wait_for_text(browser, "Column 6")
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        browser.execute_script("navigator.getGamepads = () => [{ index: 0, connected: true, buttons: [], axes: [-1, 0] }]")
        wait_for_text(browser, "Column 1")
        touch(browser.find_element("xpath", "//button[.='talk']"), 0.5)
        wait_for_text(browser, "a picture?")

    def test_another_export_keeps_what_it_has_not_written_and_the_zip_has_the_site(self):
        site = host.export(GAME, "again")
        (site / "CNAME").write_text("mine")
        host.export(ROOT / "assets", "again")
        self.assertEqual(((site / "CNAME").read_text(), len(list(site.glob("game-*")))), ("mine", 1))
        with zipfile.ZipFile(host.folder / "games/test.zip") as archive:
            self.assertIn("SIL OPEN FONT LICENSE", archive.read("licenses.txt").decode())
            self.assertEqual(archive.read("index.html"), (host.folder / "games/test/index.html").read_bytes())
