"""The HTML report, in Chromium, as a reviewer uses it."""

import io
import re
import shutil

import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat
from playwright.sync_api import expect, sync_playwright

from etv_beam import Failure, Field, Page
from etv_beam.formats.document import file_stem
from etv_beam.formats.registry import FORMATS
from etv_beam.formats.report import bundle, images
from etv_beam.formats.report.sheets import sheet_of
from etv_beam.text import direction
from tests.documents import block, box, pages_of, stacked, table
from tests.drawing import NOTE, draw, pdf, typed
from tests.running import command

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
WIDE, NARROW = {"width": 1280, "height": 720}, {"width": 360, "height": 640}
HOSTILE = '</script><img src=x onerror="alert(1)"><!--$data'


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def tab(browser):
    """No test may meet a dialog, an error, or a request that leaves the disk."""
    tab, problems = browser.new_page(viewport=WIDE), []
    for event in ("dialog", "pageerror"):
        tab.on(event, lambda problem: problems.append(problem))
    tab.on("request", lambda ask: ask.url.startswith("file:") or problems.append(ask.url))
    yield tab
    tab.close()
    assert not problems


@pytest.fixture
def review(tab, tmp_path):
    """Writes a report of some records, and opens it."""

    def review(pages, failures=()):
        write(tmp_path, pages, failures)
        tab.goto((tmp_path / "report.html").as_uri())
        settle(tab)

    Image.new("L", (8, 8), "white").save(tmp_path / "page.png")
    return review


def write(folder, pages, failures=()):
    packed = [bundle.pack(sheet_of(page, "page.png")) for page in pages]
    (folder / bundle.DATA_FOLDER).mkdir(exist_ok=True)
    for name, content in bundle.report_files(packed, failures):
        (folder / name).write_bytes(content)


def page(text, source="a.png", **confidences):
    """Its words are sure but for those named. One of confidence 0 was not read."""

    def judged(word):
        confidence = confidences.get(word.text, 1.0)
        return word._replace(text=word.text * bool(confidence), confidence=confidence)

    def rewritten(line):
        words = [judged(word) for word in line.words]
        return line._replace(text=direction.join(word.text for word in words), words=words)

    whole = block(text)
    lines = [rewritten(line) for line in whole.lines]
    text = "\n".join(line.text for line in lines if line.text)
    return Page(source, 1, 1000, 1000, text, [whole._replace(text=text, lines=lines)] * bool(lines))


def numbered(count):
    return [page(f"entry n{number}x", f"{number:05}.png") for number in range(1, count + 1)]


def failure(source, message="the file is empty", number=None):
    return Failure(source, number, "read", "OSError", message)


def settle(tab):
    expect(tab.locator("[aria-busy=true]")).to_have_count(0)


def search(tab, query):
    tab.fill("#query", query)
    settle(tab)
    return tab.text_content("#found")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        settle(tab)


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def listed(tab):
    return texts(tab, ".row bdi")


def places(tab, selector):
    """Which of the page's boxes these are."""
    return tab.locator("#stage polygon.word").evaluate_all(
        "(all, selector) => all.flatMap((box, at) => box.matches(selector) ? at : [])", selector
    )


def drawn(tab):
    return tab.locator("#stage svg").bounding_box()


def test_the_command_writes_a_report_in_which_text_stays_text(tab, tmp_path):
    (folder := tmp_path / "in").mkdir()
    draw(NOTE).save(folder / "note #1.png")
    (folder / "<img src=x onerror=alert(1)>.pdf").write_bytes(pdf(typed(HOSTILE)))
    (folder / "<i>bad.png").write_bytes(b"")
    assert command("extract", folder, "--output", tmp_path / "out", "--format", "html") == 1
    tab.goto((tmp_path / "out" / "report.html").as_uri())
    assert "<i>bad.png" in tab.inner_text("#failures")
    press(tab, "j")
    assert texts(tab, "#text p") == [HOSTILE]
    with tab.expect_response(re.compile("report-images/note")):
        assert search(tab, "FRESH lemons") == "1 match on 1 page"
    assert len(places(tab, ".match")) == 2
    expect(tab.locator("#no-image")).to_be_hidden()


def test_a_word_is_picked_on_both_sides_and_brought_into_sight(tab, review):
    review([page("\n".join(f"line{n}" for n in range(120)))._replace(height=3500)])
    tab.click("#text >> text=line110")
    assert places(tab, ".picked") == [110]
    expect(tab.locator("#stage .picked")).to_be_in_viewport()
    assert tab.inner_text("#picked").split() == ["line110", "100%", "sure"]
    tab.locator("#stage polygon.word").nth(3).click()
    assert texts(tab, "#text .picked") == ["line3"]
    expect(tab.locator("#text .picked")).to_be_in_viewport()
    tab.locator("#text .word").last.scroll_into_view_if_needed()
    expect(tab.locator("#stage polygon.word").last).to_be_in_viewport()


def test_sorting_and_filtering_lead_to_the_least_sure(tab, review):
    review(
        [
            page("all is well", "a"),
            page("", "b"),
            page("one bad word among many good ones", "c", bad=0.3),
            page("dim faint", "d", dim=0.85, faint=0.85),
            page("x y z", "e", x=0.92, y=0.92, z=0.92),
        ],
        [failure("bb")],
    )
    assert listed(tab) == ["a", "b", "bb", "c", "d", "e"]
    tab.select_option("#sort", "page")
    assert listed(tab) == ["d", "c", "e", "a", "b", "bb"]
    tab.select_option("#sort", "word")
    assert listed(tab)[:3] == ["c", "d", "e"]
    assert texts(tab, "#text .picked") == ["bad"]
    tab.select_option("#sort", "count")
    for show, names in {"blank": ["b"], "unsure": ["d"], "check": ["d", "c"]}.items():
        tab.select_option("#show", show)
        assert listed(tab) == names
    tab.select_option("#under", "95")
    assert listed(tab) == ["e", "d", "c"]


def test_doubtful_and_unread_words_are_marked_and_told_from_a_blank_page(tab, review):
    mixed = page("sure nearly edge\nlost end", "a", nearly=0.899, edge=0.9, lost=0)
    review([mixed, page("x y", "b", x=0, y=0), page("", "c")])
    assert texts(tab, "#text .doubtful") == ["nearly"]
    assert (places(tab, ".doubtful"), places(tab, ".unread")) == ([1], [3])
    expect(tab.locator("#text .unread")).to_be_visible()
    assert re.search(r"(?s)Doubtful.*Not read", tab.inner_text("#legend"))
    assert search(tab, "edge end") == "No match"
    search(tab, "")
    press(tab, "Escape", "j")
    assert tab.inner_text("#text .note") == "Found 2 words on this page, but read none."
    press(tab, "j")
    assert tab.inner_text("#text") == "No text was found on this page."


def test_one_match_marks_only_its_own_words(tab, review):
    review([page("𝒜 plain cat in a hat\nfound in a brute again")])
    assert search(tab, "in a brute") == "1 match on 1 page"
    assert places(tab, ".match") == [7, 8, 9]
    assert "".join(texts(tab, "#text mark")) == "in a brute"


def test_search_ignores_what_nobody_types(tab, review):
    divided = "the infor-\nmation is well-\nknown: so\u00adft 12-\n34 東京\n大学"
    review([page(f"{divided} don’t “ofﬁce” Größe (a+b)")])
    for query, shown in {
        "information": "infor-\nmation",
        "well-known": "well-\nknown",
        "well known": "well-\nknown",
        "DON'T": "don’t",
        '"office"': "“ofﬁce”",
        "grosse": "Größe",
        "soft": "so\u00adft",
        "12-34": "12-\n34",
        "(a+b)": "(a+b)",
        "東京大学": "東京\n大学",
    }.items():
        assert search(tab, query) == "1 match on 1 page", query
        assert "".join(texts(tab, "#text mark")) == shown
    for query in ("1234", "-34", "t.e"):
        assert search(tab, query) == "No match", query


def test_search_covers_every_part_the_names_and_the_failures(tab, review):
    review(numbered(620), [failure("locked.pdf", "the PDF needs a password")])
    assert search(tab, "n612x") == "1 match on 1 page"
    assert texts(tab, "#text mark") == ["n612x"]
    assert search(tab, "entry") == "620 matches on 620 pages"
    press(tab, "Shift+Enter")
    assert texts(tab, "#text .word") == ["entry", "n620x"]
    assert search(tab, "00333.png") == "1 by name"
    assert search(tab, "password") == "1 failure"
    assert texts(tab, "#failures mark") == ["password"]
    tab.select_option("#show", "blank")
    assert tab.text_content("#found") == "1 hidden by the filter"


def test_back_restores_the_search_and_the_page(tab, review, tmp_path):
    review(numbered(130))
    search(tab, "n12")
    tab.click(".row >> text=00125.png")
    tab.click(".row >> text=00127.png")
    tab.goto((tmp_path / "page.png").as_uri())
    for word in ("n127x", "n125x"):
        tab.go_back()
        expect(tab.locator("#text .word").last).to_have_text(word)
        assert tab.input_value("#query") == "n12"
        assert tab.text_content("#found") == "11 matches on 11 pages"


def test_a_part_that_is_missing_or_from_another_run_is_named(tab, review, tmp_path):
    review(numbered(230))
    write(tmp_path, numbered(231)[1:])
    tab.fill("#position", "150")
    press(tab, "Enter")
    assert "is from another run" in tab.inner_text("#problem")
    assert tab.inner_text("#text") == ""
    (tmp_path / "report-data/text-2.js").unlink()
    tab.reload()
    assert search(tab, "n222x") == "No match · 30 pages not searched"
    assert "report-data/text-2.js is missing" in tab.inner_text("#problem")


def test_the_image_zooms_pans_and_loses_its_boxes(tab, review):
    review([page("small print")])
    fitted = drawn(tab)["width"]
    press(tab, "+", "+")
    assert drawn(tab)["width"] == pytest.approx(2.25 * fitted, abs=3)
    before = drawn(tab)["x"]
    tab.mouse.move(600, 400)
    tab.mouse.down()
    tab.mouse.move(550, 400, steps=2)
    tab.mouse.up()
    assert drawn(tab)["x"] == pytest.approx(before - 50, abs=1)
    press(tab, "b")
    expect(tab.locator("#stage polygon.word").first).to_have_css("stroke", "none")
    press(tab, "0")
    assert drawn(tab)["width"] == fitted


def test_the_browsers_own_zoom_enlarges_the_image(tab, review):
    review([page("small print")])
    fitted = drawn(tab)["width"]
    doubled = {"width": 640, "height": 360, "deviceScaleFactor": 2, "mobile": False}
    tab.context.new_cdp_session(tab).send("Emulation.setDeviceMetricsOverride", doubled)
    tab.wait_for_function("() => viewer.density == 2")
    assert drawn(tab)["width"] == pytest.approx(fitted, abs=1)  # each of twice the pixels


def test_a_strip_keeps_its_height_and_a_turned_page_stands_upright(tab, review):
    turned = page("word", "b")._replace(height=500, rotation=90.4)
    review([page("word")._replace(width=4000, height=48), turned])
    assert drawn(tab)["height"] == 48
    press(tab, "j")
    assert drawn(tab)["height"] == pytest.approx(2 * drawn(tab)["width"], abs=2)


def test_a_narrow_window_shows_causes_and_pages_whole(tab, review):
    tab.set_viewport_size(NARROW)
    source, cause = f"/{'folder' * 30}/{'name' * 20}", "the PDF is encrypted " * 8
    review([page("word", f"{source}.png")], [failure(f"{source}.tif", cause)])
    tab.click("#failure-total")
    expect(tab.locator("#failures .bad")).to_be_in_viewport(ratio=1)
    tab.click("#open-list")
    tab.select_option("#show", "all")
    tab.click(".row")
    for part in ("#stage", "#text", "#copy", "#next-page", "#legend"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)
    tab.go_back()
    expect(tab.locator("#list")).to_be_visible()


def test_any_of_20000_pages_is_a_step_away(tab, review):
    [blank] = pages_of([])
    review([blank._replace(page=number, page_count=20_000) for number in range(1, 20_001)])
    assert tab.locator("#top").bounding_box()["height"] < 60
    assert len(listed(tab)) < 30
    tab.fill("#position", "12,345")
    press(tab, "Enter")
    assert "page 12345 of 20000" in tab.inner_text("#title")
    expect(tab.locator(".row[aria-selected=true]")).to_be_in_viewport()
    press(tab, "Escape", "l", "End")
    assert "page 20000 of 20000" in tab.inner_text("#title")


def test_roles_tables_and_fields_are_shown_and_linked(tab, review):
    prices = table([[("Prices", 1, 2), None], ["Rye", "3.40"]], top=500)
    rye, price = block("Rye", top=528).lines[0], block("3.40", left=210, top=528).lines[0]
    astray = block("Prices", top=528).lines[0]  # it lies in a cell that is not its own
    prices = prices._replace(lines=[astray, rye._replace(words=[*rye.words, *price.words])])
    [form] = pages_of([*stacked(("Order", "title", 1), ("Name: Ada", "list_item")), prices])
    fields = [
        Field("Name", "Ada", "text", box(110, 150, 140, 172), 0.95),
        Field("Paid", "checked", "checkbox", box(10, 10, 30, 30), 0.5),
        Field("QRCode", HOSTILE, "barcode", box(800, 10, 900, 110), 1.0),
    ]
    review([form._replace(fields=fields)])
    assert texts(tab, "#text .role") == ["fields", "title 1", "list item", "table"]
    assert texts(tab, ".scroller th[colspan='2'] .word") == ["Prices"]
    assert texts(tab, ".fields td:nth-child(2)") == ["Ada", "☑ checked", HOSTILE]
    assert texts(tab, ".fields .doubtful th") == ["Paid"]
    tab.click("td >> text=3.40")
    assert tab.get_attribute("#stage .picked", "points").startswith("210,528")
    tab.click("th >> text=Paid")
    assert tab.get_attribute("#stage .picked", "points").startswith("10,10")
    assert search(tab, "ada") == search(tab, "onerror") == "1 match on 1 page"
    assert tab.get_attribute("#stage .match", "points").startswith("800,10")


def test_the_button_copies_the_pages_own_text(tab, review):
    review([page("first lost line\nsecond line", lost=0)])
    tab.click("#copy")
    tab.evaluate("document.body.append(document.createElement('textarea'))")
    tab.press("textarea", "ControlOrMeta+v")
    assert tab.input_value("textarea") == "first line\nsecond line"


def test_keys_walk_through_words_doubts_and_matches(tab, review):
    review([page("a dim a", "a", dim=0.5), page("fine", "b"), page("so faint", "c", faint=0.5)])
    for key, word in [("n", "dim"), ("n", "faint"), ("ArrowLeft", "so"), ("p", "dim")]:
        press(tab, key)
        assert texts(tab, "#text .picked") == [word]
    press(tab, "/", "a")
    for place in (0, 2, 1):
        assert places(tab, ".current") == [place]
        press(tab, "Enter")
    press(tab, "Escape", "?")
    expect(tab.locator("#help")).to_be_visible()


def test_the_output_folder_knows_the_name_of_each_file():
    packed = [bundle.pack(sheet_of(page, None)) for page in numbered(101)]
    names = [name for name, _ in bundle.report_files(packed, [])]
    names += [f"{bundle.IMAGE_FOLDER}/{file_stem('a.pdf')}-1.{end}" for end in ("jpg", "png")]
    assert [bool(re.fullmatch(FORMATS["html"].files, name)) for name in names] == [True] * 5


def test_an_empty_batch_says_so(tab, review):
    review([])
    press(tab, "j", "n", "+", "0", "c", "Enter")
    assert tab.inner_text("#nothing") == "No page was read."


@pytest.mark.parametrize(("ink", "suffix"), [("black", ".png"), ("red", ".jpg")])
def test_an_image_keeps_its_size_and_its_colours(ink, suffix, tmp_path):
    original = ImageOps.colorize(draw(NOTE), ink, "white")
    original.save(tmp_path / "note.png")
    image = images.image_of(tmp_path / "note.png", 1, scale=1)
    shown = Image.open(io.BytesIO(image.data)).convert("RGB")
    assert (image.suffix, shown.size) == (suffix, original.size)
    assert max(ImageStat.Stat(ImageChops.difference(shown, original)).mean) < 4


def test_an_image_shrinks_only_as_far_as_its_print_allows():
    poster = page("word")._replace(width=6000, height=6000)
    assert images.scale_for(page("word")) == images.scale_for(poster) == 1
    assert images.scale_for(poster._replace(blocks=[])) == pytest.approx(1 / 3)
