"""The manual and the released formats keep step with the command."""

import re
import sys
from xml.etree import ElementTree

import harness
import manual
from harness import FIXTURES, SOURCE, Trace
from manual import PAGES
from stage import ONE_FFT, Case, actor


def output_in_readme(command):
    (text,) = [block.text for block in manual.blocks(PAGES[0])
               if block.text.startswith(f"$ {command} ")]
    return text.split("\n", 1)[1]


class Manual(harness.Case):
    def test_every_option_and_variable_is_listed(self):
        page = (SOURCE / "docs" / "commands.md").read_text()
        commands = re.findall(r"^  (\w+)  ", self.fftscope("--help").stdout, re.MULTILINE)
        self.assertIn("record", commands)
        for command in commands:
            options = self.fftscope(command, "--help").stdout.split("Options:")[1]
            self.assertIn(f"fftscope {command}", page)
            for name in re.findall(r"^ +(?:-\w, )?(--[\w-]+)|\[(FFTSCOPE_\w+)\]", options, re.M):
                self.assertRegex(page, rf"{''.join(name)}\b(?!-)")

    def test_every_rule_has_a_section(self):
        tests = self.fftscope("check", FIXTURES / "demo.sqlite", "--fail-on", "info",
                              "--junit", "-", status=1).stdout
        rules = [each.get("name") for each in ElementTree.fromstring(tests).iter("testcase")
                 if each.get("classname") == "fftscope.rule"]
        self.assertIn("plan-churn", rules)
        self.assertEqual(set(rules) - set(manual.anchors(SOURCE / "docs" / "rules.md")), set())

    def assert_leads_somewhere(self, path, anchor, origin):
        self.assertTrue(path.exists(), f"{origin} names {path}")
        if anchor:
            self.assertEqual(manual.anchors(path).count(anchor), 1,
                             f"{origin} names {path.name}#{anchor}")

    def test_links_lead_somewhere(self):
        for page in *PAGES, SOURCE / "CONTRIBUTING.md", SOURCE / "CHANGELOG.md":
            for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", manual.prose(page)):
                self.assert_leads_somewhere(page.parent / (target or page.name), anchor, page.name)

    def test_the_pages_that_the_source_names_exist(self):
        # The other folders of the source have a CMakeLists.txt, and a build folder has none.
        folders = [SOURCE / "scripts", SOURCE / "cmake",
                   *(each.parent for each in SOURCE.glob("*/CMakeLists.txt"))]
        files = [*SOURCE.iterdir(), *(each for folder in folders for each in folder.rglob("*"))]
        for file in files:
            if file.is_file() and file.suffix not in (".sqlite", ".pyc"):
                text = file.read_text(errors="replace")
                for page, anchor in re.findall(r"\b(docs/[\w/-]+\.\w+)(?:#([\w-]+))?", text):
                    self.assert_leads_somewhere(SOURCE / page, anchor, file)

    def test_the_readme_leads_to_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_the_changelog_begins_with_this_version(self):
        version = re.search(r"^## (.*)", (SOURCE / "CHANGELOG.md").read_text(), re.M)[1]
        self.assertEqual(self.fftscope("--version").stdout, f"fftscope {version}\n")

    def test_a_folder_that_uses_a_lower_one_is_refused(self):
        for path, text in (("docs/architecture.md", "| `low/` |\n| `high/` |\n"),
                           ("high/a.c", '#include "low/b.h"\n'), ("low/b.h", "")):
            (self.folder / path).parent.mkdir()
            (self.folder / path).write_text(text)
        check = sys.executable, SOURCE / "scripts" / "check-folders", self.folder
        self.execute(*check)
        (self.folder / "low/b.h").write_text('#include "high/a.h"\n')
        self.assertIn("low/b.h includes high/a.h", self.execute(*check, status=1).stderr)

    def test_the_readme_shows_a_real_report(self):
        self.assertIn(output_in_readme("fftscope record"), Trace(FIXTURES / "demo.sqlite").text())


class CacheLine(Case):
    def test_the_readme_shows_it_but_for_the_time(self):
        run = self.fftscope("cache", "--", *actor(f"repeat 1000 {{ {ONE_FFT} }}"))
        self.assertIn(*(re.sub(r"(about|at most) \d+ \w+", "", text)
                        for text in (output_in_readme("fftscope cache"), run.stderr)))


if __name__ == "__main__":
    harness.main()
