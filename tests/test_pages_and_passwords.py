import json
import logging

import apache_beam as beam
import pikepdf
import pytest

from etv_beam import DocumentError, Reader
from etv_beam.transforms import EnrichWithText, ExtractText, WriteDocuments
from tests.drawing import draw, edited, encode, pdf, scanned, text_of, typed
from tests.running import command, records, run

SECRET = "tr0ub4dör"
NAMES = ["One", "Two", "Three", "Four", "Five"]
FIVE = pdf(*map(typed, NAMES))


def locked(data, tmp_path, name="locked.pdf", user=SECRET, **how):
    encryption = pikepdf.Encryption(user=user, owner="owner", **how)
    edited(data, lambda document, _: document.save(tmp_path / name, encryption=encryption))
    return tmp_path / name


@pytest.mark.parametrize(
    ("ranges", "numbers"),
    [("1-2,4", [1, 2, 4]), ("4-, 1", [1, 4, 5]), ("2+2-3", [2, 3]), (5, [5]), ("5-99", [5])],
)
def test_pages_reads_part_of_a_document(ranges, numbers):
    read = [(page.page, page.text, page.page_count) for page in Reader(pages=ranges).read(FIVE)]
    assert read == [(number, NAMES[number - 1], 5) for number in numbers]


@pytest.mark.parametrize("ranges", ["", "0", "3-1", "-2", "1,,2", "a", "1.5"])
def test_wrong_pages_are_refused_at_once(ranges):
    with pytest.raises(ValueError, match="pages must be"):
        Reader(pages=ranges)


def test_a_document_with_none_of_the_pages_fails():
    with pytest.raises(DocumentError, match="ends at page 5"):
        text_of(Reader(pages="6-"), FIVE)


def test_pages_that_were_not_asked_for_are_not_missing(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.pdf").write_bytes(FIVE)
    frames = [draw(f"Frame {name}") for name in NAMES[:3]]
    frames[0].save(folder / "b.tif", save_all=True, append_images=frames[1:])
    out, formats = tmp_path / "out", "text,markdown,layout,pdf"
    assert command("extract", folder, "--output", out, "--pages", "2,4", "--format", formats) == 0

    def file(pattern):
        return next(out.glob(pattern)).read_bytes()

    assert (file("a*.txt"), file("a*.md")) == (b"Two\n\fFour\n", b"Two\n\nFour\n")
    assert [entry["page_info"]["page_no"] for entry in json.loads(file("a*.json"))] == [1, 3]
    assert (file("a*.pdf"), text_of(Reader(), file("b*.pdf"))) == (FIVE, "Frame Two")
    assert command("extract", "--output", out, "--resume") == 0
    assert [record["page"] for record in records(out)] == [2, 4, 2]
    assert command("extract", "--output", out, "--resume", "--pages", "1") == 2


@pytest.mark.parametrize("how", [{"R": 6}, {"R": 4}, {"R": 3, "aes": False, "metadata": False}])
def test_a_password_opens_each_kind_of_encryption(tmp_path, how):
    assert text_of(Reader(password=SECRET), locked(pdf(typed("One")), tmp_path, **how)) == "One"


def test_a_password_does_not_hinder_files_that_need_none(tmp_path):
    for document in (pdf(typed("One")), locked(pdf(typed("One")), tmp_path, user="")):
        assert text_of(Reader(password=SECRET), document) == "One"


def test_a_file_that_is_kept_open_still_needs_its_password(tmp_path):
    path = locked(pdf(*[typed("One")] * 20), tmp_path)
    assert text_of(Reader(password=SECRET, pages="1"), path) == "One"
    with pytest.raises(DocumentError, match="needs another password"):
        text_of(Reader(password="wrong", pages="1"), path)


@pytest.mark.parametrize("given_in", ["file", "variable"])
def test_the_command_keeps_a_password_to_itself(tmp_path, monkeypatch, capfd, caplog, given_in):
    caplog.set_level(logging.DEBUG)
    inputs = locked(pdf(scanned("Lemons")), tmp_path), locked(FIVE, tmp_path, "b.pdf", "other")
    flags = ["--output", out := tmp_path / "out", "--format", "pdf,html"]
    if given_in == "file":
        (tmp_path / "key").write_bytes(f"{SECRET}\r\n".encode("utf-8-sig"))
        flags += ["--password-file", tmp_path / "key"]
    else:
        monkeypatch.setenv("ETV_BEAM_PASSWORD", SECRET)
    assert command("extract", *inputs, *flags) == 1
    assert [record["text"] for record in records(out)] == ["Lemons"]
    assert len([*out.glob("report-images/*")]) == 1
    [searchable] = out.glob("*.pdf")
    assert text_of(Reader(password=SECRET), searchable) == "Lemons"
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(searchable)
    assert command("extract", *inputs, "--output", tmp_path / "no", "--password", SECRET) == 2
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert SECRET[:6] not in f"{stored}{capfd.readouterr()}{caplog.text}"


def test_a_password_is_not_in_what_a_job_displays():
    pipeline = beam.Pipeline("FnApiRunner")
    pages = pipeline | beam.Create(["a.pdf"]) | (extract := ExtractText(password=SECRET))
    pages | WriteDocuments("out", "pdf", password=SECRET)
    steps = pipeline.to_runner_api().components.transforms.values()
    shown = str([(step.unique_name, list(step.display_data), step.annotations) for step in steps])
    assert "min_score" in shown
    assert SECRET[:6] not in shown + repr(extract.settings)


@pytest.mark.parametrize("row", [dict, beam.Row])
def test_each_row_brings_its_own_language_and_password(tmp_path, row):
    path, russian = str(locked(pdf(typed("One")), tmp_path)), tmp_path / "russian.png"
    russian.write_bytes(encode(draw("Счёт номер семь")))
    rows = [
        row(id=1, scan=path, lang="", key=SECRET),
        row(id=2, scan=str(russian), lang="rus", key=""),
        row(id=3, scan=path, lang="eng", key=SECRET[:-1]),
        row(id=4, scan=path, lang="zzz", key=SECRET),
    ]
    enrich = EnrichWithText("scan", lang="eng", lang_field="lang", password_field="key")
    good, bad = run(lambda p: tuple(p | beam.Create(rows) | enrich.with_exception_handling()))
    texts = sorted(row["text"] if isinstance(row, dict) else row.text for row in good)
    assert texts == ["One", "Счёт номер семь"]
    assert sorted(failure.error for _, failure in bad) == ["PermissionError", "ValueError"]
    assert SECRET[:6] not in repr((good, bad))
