"""The report, opened from disk in headless Chromium."""

import os
import shutil

import numpy as np
import pytest
from batch_support import notes, save, table, until, vgroup
from drawing import bar, stroke

from grouping.batch import Job, Outcome, Settings, find_inputs, run_batch
from grouping.core.errors import InputError
from grouping.core.records import Unit
from grouping.plot.colours import GREEN, SKY, VERMILION, css
from grouping.plot.report import write_report
from grouping.plot.view import Layer, Marks, View

webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
wheel_input = pytest.importorskip("selenium.webdriver.common.actions.wheel_input")
CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="no Chromium and chromedriver")

HOSTILE = "<!--<script><img src=x onerror=document.title=1> #?%41&amp;'\".png"


def two_bars(task):
    text = task.item.path.read_text()
    if text == "bad":
        raise InputError("</script><b>broken</b>")
    bars = [np.array([[10.0, y], [190.0, y]]) for y in (50, 80)]
    units = [Unit(k + 1, 1, False, bars[k], np.ones(2, bool), 180, 3, 1, "line") for k in (0, 1)]
    view = View(
        np.zeros((100, 200), np.uint8),
        units,
        [{"id": 1, "length_px": 123.456}, {"id": 2, "length_px": 7}],
        [Layer("vessels", [SKY, GREEN]), Layer("kinds", [VERMILION] * 2, {"artery": VERMILION})],
        [Marks("junctions", [{"x": 100, "y": 20, "kind": "crossing"}], {"crossing": GREEN})],
    )
    return Outcome({"size": len(text)}, flags=["dim"] if text == "dim" else [], view=view)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    options = webdriver.ChromeOptions()
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.binary_location = CHROMIUM
    flags = "headless disable-gpu disable-background-networking disable-component-update"
    for flag in [*flags.split(), "window-size=1200,800", "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:  # Chromium will not start as root otherwise
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        driver.implicitly_wait(10)
        yield driver


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    texts = {"a.png": "a" * 10, "b.png": "dim", "c.png": "bad", HOSTILE: "ab"}
    items = find_inputs([notes(folder / "in", texts)], folder / "out").items
    run_batch(items, Job("bars", two_bars, {}, ["size"]), Settings(folder / "out", jobs=1))
    return folder / "out/report.html"


@pytest.fixture
def page(browser, report):
    browser.get(report.as_uri())
    yield browser
    assert [line for line in browser.get_log("browser") if line["level"] == "SEVERE"] == []


def find(page, selector):
    return page.find_element("css selector", selector)


def column(page, number):
    script = "return [...document.querySelectorAll(arguments[0])].map((cell) => cell.textContent)"
    return page.execute_script(script, f"#rows td:nth-child({number})")


def sort_by(page, name):
    page.find_element("xpath", f"//th/button[.='{name}']").click()


def open_last(page):
    find(page, "#rows tr:last-child button").click()
    find(page, "#curves")
    return webdriver.ActionChains(page, duration=0)


def box(page):
    return [float(n) for n in find(page, "#picture").get_dom_attribute("viewBox").split()]


def on_screen(page, x, y):
    script = "return new DOMPoint(...arguments).matrixTransform(byId('picture').getScreenCTM())"
    place = page.execute_script(script, x, y)
    return round(place["x"]), round(place["y"])


def click_at(page, x, y):
    actions = webdriver.ActionChains(page, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(*on_screen(page, x, y)).click()
    actions.perform()


def press(page, text):
    page.find_element("xpath", f"//dialog//button[starts-with(., '{text}')]").click()


def test_failures_then_flagged_images_come_first(page):
    assert column(page, 2) == ["failed", "flagged", "ok", "ok"]
    assert "median 3" in find(page, "#spread").text


def test_numbers_sort_as_numbers_with_blanks_last(page):
    sort_by(page, "size")
    assert column(page, 4) == ["2", "3", "10", ""]
    sort_by(page, "size")
    assert column(page, 4) == ["10", "3", "2", ""]


def test_markup_stays_text_and_its_pictures_load(page):
    assert column(page, 3)[0] == "</script><b>broken</b>"
    find(page, "#filter").send_keys("onerror")
    assert column(page, 1)[0].endswith(HOSTILE)
    assert page.execute_script("return document.images[0].decode().then(() => true)")
    open_last(page)
    assert find(page, "#title").text.endswith(HOSTILE)
    assert page.title == "vgroup report"


def test_pointing_highlights_and_shows_numbers(page):
    open_last(page).move_to_element(find(page, "#picture")).perform()  # on the first bar
    assert find(page, "#tip").text.split() == ["id", "1", "length_px", "123.5"]
    assert find(page, "#highlight .curve").get_attribute("color") == css(SKY)
    webdriver.ActionChains(page, duration=0).move_by_offset(0, 60).perform()
    assert not find(page, "#tip").is_displayed()


def test_layers_recolour_and_hide(page):
    open_last(page)
    find(page, "input[value=kinds]").click()
    assert find(page, "#curves .curve").get_attribute("color") == css(VERMILION)
    assert find(page, "#key").text == "artery"
    find(page, "input[value=vessels]").click()
    assert find(page, "#key").text == ""
    assert find(page, ".mark").is_displayed()
    find(page, "input[name=junctions]").click()
    assert not find(page, ".mark").is_displayed()


def test_the_wheel_zooms_and_a_drag_moves(page):
    actions = open_last(page)
    centre = wheel_input.ScrollOrigin.from_element(find(page, "#picture"))
    actions.scroll_from_origin(centre, 0, -300).pause(0.2).perform()
    x, _, width, _ = box(page)
    assert width < 150
    assert x + width / 2 == pytest.approx(99.5, abs=1)
    actions.drag_and_drop_by_offset(find(page, "#picture"), 90, 0).perform()
    assert box(page)[0] < x - 5


def test_ten_thousand_rows_are_sorted_but_only_a_page_is_drawn(browser, tmp_path):
    rows = [{"source": f"{n}.png", "status": "ok", "size": n * 7 % 10_000} for n in range(10_000)]
    write_report(
        tmp_path / "r.html", list(rows[0]), rows, measures=["size"], views=[None] * len(rows)
    )
    browser.get((tmp_path / "r.html").as_uri())
    sort_by(browser, "size")
    find(browser, "#later").click()
    assert column(browser, 3) == [str(n) for n in range(100, 200)]


def test_back_reload_and_links_restore_what_was_shown(page):
    sort_by(page, "size")
    find(page, "#filter").send_keys("ok")
    find(page, "#rows tr:nth-child(2) button").click()
    find(page, "input[value=kinds]").click()
    link = page.current_url
    page.get("about:blank")
    page.get(link)
    assert (find(page, "#title").text, find(page, "#key").text) == ("a.png", "artery")
    page.back()
    page.back()
    page.back()
    until(lambda: not find(page, "#viewer").is_displayed())
    assert (column(page, 4), find(page, "#filter").get_attribute("value")) == (
        ["2", "10", ""],
        "ok",
    )


def test_keys_and_two_fingers_zoom_and_move(page):
    open_last(page).send_keys("+", webdriver.Keys.RIGHT, webdriver.Keys.DOWN).perform()
    assert box(page) == pytest.approx([52.8, 26.2, 133.3, 66.7], abs=0.1)
    for kind, apart in (("touchStart", 50), ("touchMove", 100), ("touchEnd", None)):
        fingers = [{"x": 400 + way * apart, "y": 300} for way in (-1, 1)] if apart else []
        page.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert until(lambda: box(page)[2] < 70) and box(page)[2] == pytest.approx(67, abs=1)


def test_the_nearest_curve_is_picked_and_any_is_found_by_its_id(page):
    open_last(page).send_keys("----").perform()
    for y, number in ((53, "1"), (77, "2")):
        click_at(page, 100, y)
        assert find(page, "#numbers").text.split()[1] == number
    find(page, "#find").send_keys(webdriver.Keys.BACKSPACE, "1")
    assert find(page, "#selection .curve").get_attribute("color") == css(SKY)


def test_histograms_follow_the_filter_in_micrometres_and_names_stay_in_view(browser, tmp_path):
    wide = {f"column_{k}": 1 for k in range(40)}
    rows = [
        {"source": f"{'ab'[n > 10]}{n}", "status": "ok", "w_px": n, "w_um": n**2 / 2, **wide}
        for n in (20, 10, 2, 1, 3, 30)
    ]
    write_report(tmp_path / "r.html", list(rows[0]), rows, measures=["w_px"], views=[None] * 6)
    browser.get((tmp_path / "r.html").as_uri() + "#filter=a")
    assert column(browser, 1) == ["a1", "a2", "a3", "a10"]
    assert find(browser, "figcaption").text.split() == ["w_um", "median", "3.250"]
    bars, median = find(browser, ".bars").rect, find(browser, ".median").rect
    assert (median["x"] - bars["x"]) / bars["width"] == pytest.approx(2.75 / 49.5, abs=0.01)
    browser.execute_script("byId('scroller').scrollLeft = 900")
    assert find(browser, "#rows td").rect["x"] == 0


def test_decisions_survive_a_reload_and_their_file_corrects_the_result(
    browser, downloads, tmp_path
):
    ink = bar(0, length=200) | bar(90, length=160) | stroke([20 + 180j, 70 + 185j], 5)
    inputs = save(tmp_path / "=a.png", ink), save(tmp_path / "b.png", ink[::-1])
    command = "segment", *inputs, "-o", tmp_path / "out", "-j1"
    vgroup(*command)
    browser.get((tmp_path / "out/report.html").as_uri())
    open_last(browser)
    find(browser, "#note").send_keys('+1; "é", dim\n')
    press(browser, "Previous")
    find(browser, "#curves")
    click_at(browser, 40, 182)
    press(browser, "Remove")
    click_at(browser, 60, 100)
    press(browser, "Join")
    click_at(browser, 130, 40)
    browser.refresh()
    assert until(lambda: find(browser, "#decisions").text).count("Undo") == 2
    assert "(2 images changed)" in find(browser, "dialog .save").text
    press(browser, "Save")
    until((downloads / "corrections.csv").exists)

    assert vgroup(*command, "--corrections", downloads / "corrections.csv").exit_code == 0
    rows = table(tmp_path / "out/summary.csv")
    assert [row["review"] for row in rows] == ["corrected", "rejected"]
    assert rows[1]["notes"] == 'rejected: +1; "é", dim'
    lengths = [float(row["length_px"]) for row in table(tmp_path / "out/=a/units.csv")]
    assert lengths == pytest.approx([180, 100, 80], abs=4)
    browser.refresh()
    assert until(lambda: find(browser, "#decisions").text).count("(applied)") == 2
    assert "changed" not in find(browser, "dialog .save").text
