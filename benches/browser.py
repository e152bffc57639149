"""What Emberwick's page fetches, and a tick in Chromium beside a native one. `GLYPHSTAGE` names a release build."""

import gzip
import random
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/browser"))
from harness import ROOT, Host, chromium, glyphstage, sim, wait_for_text, wait_until

TICKS = 36_000

host, browser = Host(), chromium()
site = host.export(ROOT / "assets", "emberwick")
browser.get(host.url("emberwick/"))
wait_for_text(browser, "New game")
fetched = {host.folder / (path[1:] + "index.html" * path.endswith("/")) for path in host.requests}
print(f"Fetched before the title: {sum(len(gzip.compress(it.read_bytes())) for it in fetched) / 1e6:.2f} MB gzipped")

random.seed(1)
ways = ["up", "down", "left", "right", "up left", "down right"]
(site / "input").write_text("".join(f"hold move {random.choice(ways)} for 12\n" for _ in range(TICKS // 12)))
for name, ticks in [("short", 1), ("long", TICKS)]:
    sim(ROOT / "assets", "--scene", "wilds", "--ticks", ticks, "--input", site / "input", "--record", site / name)


def native_seconds(name):
    start = time.perf_counter()
    glyphstage("replay", site / name, "--verify")
    return time.perf_counter() - start


def page_seconds(name):
    browser.get(host.url(f"emberwick/?replay={name}"))
    assert "match" in wait_until(lambda: time.sleep(1) or browser.execute_script("return document.getElementById('notice').textContent"))
    seconds = sum(browser.execute_script("return performance.getEntriesByName('verify').map((it) => it.duration)")) / 1e3
    browser.get("about:blank")
    return seconds


browser.get("about:blank")
rounds = [[(measure("long") - measure("short")) / TICKS * 1e6 for measure in (native_seconds, page_seconds)] for _ in range(3)]
native, page = map(statistics.median, zip(*rounds))
print(f"A verified tick of the wilds: {native:.0f} µs natively and {page:.0f} µs in Chromium, which is {page / native:.2f} times as long")
browser.quit()
host.close()
