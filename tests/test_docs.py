"""The commands and derivations in the manual give what it shows."""

import re
import shlex
from pathlib import Path

import grimp
import pytest

import knnproof
from knnproof.cli import main
from knnproof.derivation import shelves

ROOT = Path(__file__).parent.parent
_EVENT = re.compile(
    r"````markdown\n(?P<file>.*?)````"
    r"|Replace `(?P<old>[^`]+)` by `(?P<new>[^`]+)`"
    r"|```console\n(?P<console>.*?)```",
    re.S,
)


@pytest.mark.parametrize("page", ["docs/tutorial.md", "docs/prove.md", "README.md"])
def test_sessions(page, tmp_path, monkeypatch, capsys):
    """A `markdown` block is the reader's file, "Replace `a` by `b`" edits it, `...` is any lines."""
    monkeypatch.chdir(tmp_path)
    file, commands = Path("coin.md"), 0
    for event in _EVENT.finditer((ROOT / page).read_text(encoding="utf-8")):
        if event["file"]:
            file.write_text(event["file"], encoding="utf-8")
        elif event["old"]:
            file.write_text(file.read_text().replace(event["old"], event["new"]))
        for session in (event["console"] or "").split("$ knnproof ")[1:]:
            command, _, shown = session.partition("\n")
            if command != "audit":  # tests/audit runs the audit.
                main(shlex.split(command) + ["--timeout", "120"] * command.startswith("prove"))
                pattern = re.escape(shown).replace(re.escape("...\n"), r"(?:.*\n)*")
                assert re.fullmatch(pattern, output := capsys.readouterr().out), output
                commands += 1
    assert commands


def test_the_example_of_the_language(tmp_path):
    text = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    (tmp_path / "example.md").write_text(re.search(r"```chain\n.*?```", text, re.S)[0])
    assert [result.status for result in knnproof.check(tmp_path / "example.md")] == ["proved"]


def test_every_trusted_statement_is_listed():
    rows = re.findall(
        r"^\| `(\w+)` \| (`.*`) \|$", (ROOT / "docs" / "trust.md").read_text(encoding="utf-8"), re.M
    )
    listed = {shelf: re.findall(r"`(\w+)`", names) for shelf, names in rows}
    assert listed == {name: [entry.name for entry in shelves.shelf(name).entries] for name in shelves.names()}


def trusted_parts():
    """The paths in each row of the page's tables, with the count of lines beside them."""
    text = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    for names, count in re.findall(r"^\| (`.*`) \| ([\d,]+) \|", text, re.M):
        paths = [ROOT / "knnproof" / name for name in re.findall(r"`(.*?)`", names)]
        files = [file for path in paths for file in ([path] if path.is_file() else path.rglob("*"))]
        yield [file for file in files if file.suffix in (".py", ".md")], int(count.replace(",", ""))


def test_the_counts_of_trusted_lines_are_within_a_tenth():
    parts = list(trusted_parts())
    counted = [sum(file.read_text(encoding="utf-8").count("\n") for file in files) for files, _ in parts]
    assert len(parts) > 5
    assert [stated for _, stated in parts] == pytest.approx(counted, rel=0.1)


def test_all_that_a_replay_runs_is_listed_as_trusted():
    listed = {file for files, _ in trusted_parts() for file in files}
    needed = grimp.build_graph("knnproof", cache_dir=None).find_upstream_modules(
        "knnproof.checking.replaying"
    )
    files = {ROOT.joinpath(*module.split(".")).with_suffix(".py") for module in needed}
    assert {file.name for file in files - listed} == {"errors.py", "files.py", "locking.py"}
