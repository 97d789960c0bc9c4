"""What a browser makes of the pages: their charts, their colours, and text that is hostile."""

import pages
from viewing import LAST_SECTIONS, TIMELINE


class Appearance:
    def test_it_opens_with_the_verdict(self):
        self.show(self.page(self.sited_in(self.numbered_source())))
        self.assertEqual(self.words("h1"), ["Fixing plan-churn saves 942 ms, 70% of the run"])
        self.assertEqual(self.tab.texts(".finding[open] h3"), ["plan-churn"])
        self.assertEqual(self.tab.texts(".finding[open] .source mark"), ["line 5;"])
        self.assertEqual(self.sections(), ["findings", "time", "lines", "timeline", *LAST_SECTIONS])
        self.assertIn("Permission is hereby granted", self.shown.text)
        self.assertGreater(self.pixels("timeline", "red"), 10 * self.pixels("timeline", "blue"))

    def test_legends_and_percentiles(self):
        self.show(self.page(pages.DEMO))
        colours = self.tab.each("#timeline .legend i", "getComputedStyle(it).color")
        self.assertEqual((len(colours), len(set(colours))), (4, 4))
        for name in "red", "plum":
            self.assertGreater(self.pixels("timeline", name), 1000)
        for _theme in "light", "dark":
            possible = self.tab.value(
                "['blue', 'ink', ...Object.values(REPEAT_COLOURS), ...[...CAUSE_STYLES.keys(), "
                "'unknown'].map((cause) => causeStyle(cause).colour)].map(themed)")
            self.assertEqual(len(set(possible) - {""}), 19)
            self.tab.click("#theme")
        texts = self.drawn_texts("#latency .columns canvas")
        places = [texts[label] for label in ("p50 33.0 us", "p99 61.2 us", "p99.9 151 us")]
        self.assertEqual(places, sorted(set(places)))

    def test_hostile_text_stays_text(self):
        self.show(self.page(self.hostile()), width=360)
        self.assertIn(pages.HOSTILE_SHOWN, self.tab.tip_at(self.tab.place(TIMELINE, 0.9, 0.04)))
        for selector in (".command", "#shapes .name", ".finding[open] p", "#environment dd",
                         "#losses .name", "title", "#lines tbody", ".copyable code"):
            self.assertIn(pages.HOSTILE_SHOWN, self.tab.texts(selector)[0], selector)
        self.assertIn("<b>.c:5 in </script><!--<img", self.tab.texts("#sites .name")[0])
        self.assertEqual(set(self.tab.texts(".source mark, #lines summary")), {pages.MARKUP})
        self.tab.click(".highlight")
        self.tab.press("n")
        self.assertIn(pages.HOSTILE_SHOWN, self.tab.texts(".readout")[0])
        self.assertRegex(self.tab.value("location.hash"), r"^#timeline&finding=1&from=\d+&to=\d+$")
        self.assertEqual(self.tab.each("img, script", "it.localName"), ["script"] * 3)
        self.assertEqual(self.tab.value("document.documentElement.scrollWidth"), 360)

    def test_hostile_text_stays_text_in_a_diff(self):
        self.show(self.page(pages.FIXED, self.hostile(), command="diff"), width=360)
        for section in "findings", "environment", "shapes", "overview":
            self.assertIn(pages.HOSTILE_SHOWN, self.tab.texts(f"#{section}")[0], section)
        self.assertIn("no shape in common", self.tab.texts(".note")[0])
        self.assertEqual(self.tab.each("img, script", "it.localName"), ["script"] * 3)
        self.assertEqual(self.tab.value("document.documentElement.scrollWidth"), 360)
