import hashlib
import json
from pathlib import Path

import pytest

from referee.reports.folder import MANIFEST, OutputError, OutputFolder

REPORT = '{"schema_version": 1, "verdict": "pass"}'
FORMS = ("report.html", "report.md", "lcov.info")


def run(out, **traces):
    folder = OutputFolder(out)
    with folder.claimed():
        names = [folder.attach(f"traces/{name}.json", text) for name, text in traces.items()]
        folder.publish(REPORT)
    return names


def contents(folder):
    return {file.name: file.read_text() for file in folder.glob("[!.]*")}


def test_traces_of_an_earlier_run_are_replaced_or_removed(tmp_path):
    run(tmp_path, a="old", b="old")
    assert run(tmp_path, b="new") == ["traces/b.json"]
    assert contents(tmp_path / "traces") == {"b.json": "new"}


def test_files_that_someone_copied_or_edited_are_kept(tmp_path):
    run(tmp_path, a="ours", b="ours")
    (tmp_path / "traces" / "copy.json").write_text("ours")
    (tmp_path / "traces" / "a.json").write_text("edited")
    assert run(tmp_path, a="new") == ["traces/a.2.json"]
    kept = {"a.json": "edited", "copy.json": "ours"}
    assert contents(tmp_path / "traces") == kept | {"a.2.json": "new"}
    run(tmp_path)
    assert contents(tmp_path / "traces") == kept


def test_the_manifest_cannot_reach_outside_the_folder(tmp_path):
    out, outsider = tmp_path / "out", tmp_path / "notes.txt"
    run(out)
    outsider.write_text("mine")
    digest = hashlib.sha256(b"mine").hexdigest()
    (out / "report.json").unlink()
    (out / MANIFEST).write_text(json.dumps({"../notes.txt": digest, str(outsider): digest}))
    run(out)
    assert outsider.read_text() == "mine"


@pytest.mark.parametrize("text", ['{"tests": 3}', "[]", "not JSON", REPORT])
def test_someone_elses_report_is_neither_removed_nor_replaced(tmp_path, text):
    (tmp_path / "report.json").write_text(text)
    with pytest.raises(OutputError, match="is left as it is"):
        run(tmp_path)
    assert contents(tmp_path) == {"report.json": text}


@pytest.mark.parametrize(("file", "out"), [("a", "a"), ("a", "a/b"), ("traces", ".")])
def test_a_file_in_the_way_is_found_before_the_run(tmp_path, file, out):
    (tmp_path / file).write_text("")
    with pytest.raises(OutputError, match="Cannot write"):
        run(tmp_path / out)


def test_a_write_that_fails_midway_leaves_no_part_of_a_report(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_the_disk(path, content):
        if content != REPORT.encode():
            return write(path, content)
        write(path, content[:10])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OutputError, match="No space left"):
        run(tmp_path)
    assert list(contents(tmp_path)) == []


def publish_forms(out, text):
    folder = OutputFolder(out)
    with folder.claimed():
        folder.publish(REPORT, lambda: dict.fromkeys(FORMS, f"evm-referee {text}"))
    return folder


def test_only_what_was_written_here_and_is_unchanged_is_withdrawn(tmp_path):
    (tmp_path / "report.md").write_text("My notes on evm-referee")
    publish_forms(tmp_path, "old")
    (tmp_path / "report.json").write_text(REPORT.replace("}", ', "notes": "mine"}'))
    (tmp_path / "lcov.info").write_text("evm-referee old, with my notes")
    OutputFolder(tmp_path).withdraw_report()
    assert contents(tmp_path).keys() == {"report.md", "report.json", "lcov.info"}


def test_a_form_under_another_name_is_named_and_goes_with_its_report(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert publish_forms(tmp_path, "old").place_of("report.html") == tmp_path / "report.2.html"
    (tmp_path / "report.html").unlink()
    publish_forms(tmp_path, "new")
    assert contents(tmp_path).keys() == {"report.json", *FORMS}


def test_a_second_run_is_refused_while_the_first_goes_on(tmp_path):
    first = OutputFolder(tmp_path)
    with first.claimed():
        with pytest.raises(OutputError, match="Another run is writing"):
            run(tmp_path)
        first.publish("first")
    assert contents(tmp_path) == {"report.json": "first"}


def test_a_report_that_is_the_baseline_lasts_until_the_next(tmp_path):
    run(tmp_path)
    folder = OutputFolder(tmp_path)
    assert folder.spare(tmp_path / "report.json")
    with folder.claimed():
        assert contents(tmp_path) == {"report.json": REPORT}
        folder.publish("next")
    assert contents(tmp_path) == {"report.json": "next"}


def test_another_programs_file_of_a_forms_name_is_kept(tmp_path, caplog):
    (tmp_path / "lcov.info").write_text("forge's")
    for text in ("first", "second"):
        publish_forms(tmp_path, text)
    assert (tmp_path / "lcov.info").read_text() == "forge's"
    assert [each.read_text() for each in tmp_path.glob("lcov.*.info")] == ["evm-referee second"]
    assert "lcov.2.info" in caplog.text
    OutputFolder(tmp_path).withdraw_report()
    assert contents(tmp_path).keys() == {"lcov.info"}
