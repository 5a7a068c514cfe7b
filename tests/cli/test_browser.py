"""Tests report.html in headless browsers, with mouse and touch input."""

import os

from browsers import Chromium, Firefox
from support import CORE_POLICIES, FIXTURE, REFERENCE, CommandTestCase, slow

PHONE_WIDTH = 390
DESKTOP_WIDTH = 1280

# Defines `chart` as the Chart.js instance whose name is the script's first argument.
FIND_CHART_JS = (
    "const chart = Chart.getChart(document.querySelector(`#chart-${arguments[0]} canvas`));"
)
# A scroll event hides the tooltip. Waiting two frames dispatches it before the pointer moves.
WAIT_FOR_FRAMES_JS = """
const waitForFrames = () =>
  new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
"""


@slow
class ReportPageMixin:
    """The tests that run in every browser. A subclass sets `browser_class`."""

    def setUp(self):
        super().setUp()
        if not self.browser_class.executable and os.environ.get("CI") != "true":
            self.skipTest(f"{self.browser_class.__name__} is not installed")

    def start_browser(self, width, dark_mode=False):
        self.browser = self.browser_class(self.directory / "profile", width, dark_mode)
        self.addCleanup(self.browser.close)
        self.execute_script = self.browser.execute_script

    def open_report(self, *run_directories):
        output_directory = self.directory / "-".join(path.name for path in run_directories)
        self.run_growbench("report", *run_directories, f"--out={output_directory}")
        self.browser.open_file(output_directory / "report.html")

    def locate_element(self, selector, text_prefix=""):
        """Scrolls to an element, and returns the viewport position of its center.

        Uses the first element that matches `selector` and whose text starts with `text_prefix`.
        """
        return self.execute_script(
            WAIT_FOR_FRAMES_JS
            + """const element = [...document.querySelectorAll(arguments[0])]
                   .find((candidate) => candidate.textContent.startsWith(arguments[1]));
                 if (!element.closest("nav")) element.scrollIntoView({ block: "center" });
                 return waitForFrames().then(() => {
                   const bounds = element.getClientRects()[0];
                   return [bounds.x + bounds.width / 2, bounds.y + bounds.height / 2];
                 });""",
            selector,
            text_prefix,
        )

    def click_element(self, selector, text_prefix="", pointer_type="mouse"):
        x, y = self.locate_element(selector, text_prefix)
        self.browser.move_pointer(pointer_type, x, y, click=True)

    def locate_chart_point(self, chart_name, x, y):
        """Scrolls to `chart_name`, and returns the viewport position of its point (`x`, `y`)."""
        return self.execute_script(
            WAIT_FOR_FRAMES_JS
            + FIND_CHART_JS
            + """chart.canvas.scrollIntoView({ block: "center" });
                 return waitForFrames().then(() => {
                   const bounds = chart.canvas.getBoundingClientRect();
                   return [bounds.x + chart.scales.x.getPixelForValue(arguments[1]),
                           bounds.y + chart.scales.y.getPixelForValue(arguments[2])];
                 });""",
            chart_name,
            x,
            y,
        )

    def get_tooltip_text(self):
        """Returns the text of the tooltip, or None if the tooltip is hidden."""
        return self.execute_script(
            WAIT_FOR_FRAMES_JS
            + """const element = document.querySelector("#tooltip");
                 return waitForFrames().then(() => (element.hidden ? null : element.innerText));"""
        )

    def get_chart_max_y_and_line_count(self, chart_name):
        script = "return { max_y: chart.scales.y.max, line_count: chart.data.datasets.length }"
        return self.execute_script(FIND_CHART_JS + script, chart_name)

    def get_theme_colors(self):
        """Returns the page's background color and the charts' text color."""
        return self.execute_script(
            "return [getComputedStyle(document.body).backgroundColor, Chart.defaults.color.trim()]"
        )

    def assert_tooltip_lists_resize_counts(self):
        """Checks the resize counts at n = 1e6, where both CPython lines map to the same pixel."""
        lines = self.get_tooltip_text().splitlines()
        for policy, count in zip(CORE_POLICIES, ["86", "85", "21", "1,000,000"], strict=True):
            self.assertIn(f"{policy}: {count}", lines)

    def assert_tooltip_defines_amortized(self):
        self.assertIn("amortised: Averaged over many ops", self.get_tooltip_text())

    def assert_core_policies_in_first_viewport(self):
        names = self.execute_script(
            """return [...document.querySelectorAll("td.name")]
                 .filter((cell) => cell.getBoundingClientRect().bottom < 800)
                 .map((cell) => cell.textContent)"""
        )
        self.assertEqual(names[:4], CORE_POLICIES)

    def assert_hover_shows_tooltips(self):
        self.browser.move_pointer("mouse", *self.locate_chart_point("append-reallocs", 1e6, 86))
        self.assert_tooltip_lists_resize_counts()
        self.browser.move_pointer("mouse", 1, 1)
        self.assertIsNone(self.get_tooltip_text())
        self.browser.move_pointer("mouse", *self.locate_element("abbr", "Amortised"))
        self.assert_tooltip_defines_amortized()

    def assert_picker_filters_charts_and_tables(self):
        unfiltered_state = self.get_chart_max_y_and_line_count("append-reallocs")
        self.assertGreater(unfiltered_state["max_y"], 1e6)
        selected_subjects = ["doubling", "cpython-3.6"]
        self.click_element("#picker summary")
        for subject in selected_subjects:
            self.click_element("#picker label", subject)

        filtered_state = self.get_chart_max_y_and_line_count("append-reallocs")
        self.assertTrue(85 < filtered_state["max_y"] < 200, filtered_state)
        self.assertEqual(filtered_state["line_count"], 2)
        self.assertEqual(self.get_chart_max_y_and_line_count("append-warm")["line_count"], 2)
        visible_subjects = self.execute_script(
            """return [...document.querySelectorAll("tr[data-subject]:not([hidden])")]
                 .map((row) => row.dataset.subject)"""
        )
        self.assertEqual(set(visible_subjects), set(selected_subjects))

        self.click_element("#picker button")
        self.assertEqual(self.get_chart_max_y_and_line_count("append-reallocs"), unfiltered_state)
        self.click_element("h1")  # Closes the picker.

    def assert_header_click_sorts_table(self):
        ascending_order = ["doubling", "cpython-3.6", "cpython", "exact-fit"]
        for expected_order in [ascending_order, ascending_order[::-1]]:
            self.click_element("th", "reallocs")
            order = self.execute_script(
                """const table = document.querySelector("th[aria-sort]").closest("table");
                   return [...table.tBodies[0].rows].map((row) => row.cells[0].textContent)"""
            )
            self.assertEqual(order, expected_order)

    def assert_svg_text_is_not_clipped(self, svg_path):
        self.browser.open_file(svg_path)
        clipped_texts = self.execute_script(
            """const rightEdge = document.querySelector("rect").getBoundingClientRect().right;
               return [...document.querySelectorAll("text")]
                 .filter((text) => text.getBoundingClientRect().right > rightEdge)
                 .map((text) => text.textContent);"""
        )
        self.assertEqual(clipped_texts, [], svg_path.name)

    def assert_page_fits_phone_width(self):
        overflowing_tags = self.execute_script(
            """for (const details of document.querySelectorAll("section details")) details.open = true;
               const rightEdge = document.documentElement.clientWidth;
               return [...document.querySelectorAll("html, canvas, .scroll, p, dd, a")]
                 .filter((element) => {
                   const contentWidth = element.matches("html") ? element.scrollWidth : 0;
                   return Math.max(element.getBoundingClientRect().right, contentWidth) > rightEdge + 1;
                 })
                 .map((element) => element.tagName);"""
        )
        self.assertEqual(overflowing_tags, [])
        self.assertEqual(self.execute_script("return innerWidth"), PHONE_WIDTH)

    def assert_table_headers_are_sticky(self):
        """Asserts that scrolling a table by 50 px moves neither its header nor its name column."""
        scroll_position, header_offsets = self.execute_script(
            """const container = [...document.querySelectorAll(".scroll")].find((element) =>
                 element.scrollWidth > element.clientWidth + 50 && element.scrollHeight > element.clientHeight + 50);
               container.scrollTo(50, 50);
               const bounds = container.getBoundingClientRect();
               const nameOffset = container.querySelector("td.name").getBoundingClientRect().left - bounds.left;
               const headerOffset = container.querySelector("th").getBoundingClientRect().top - bounds.top;
               return [[container.scrollLeft, container.scrollTop], [nameOffset, headerOffset]]
                 .map((pair) => pair.map(Math.round));"""
        )
        self.assertEqual(scroll_position, [50, 50])
        self.assertEqual(header_offsets, [0, 0])

    def test_supports_desktop_with_mouse_input(self):
        self.start_browser(DESKTOP_WIDTH)
        self.open_report(REFERENCE)
        self.assertEqual(self.get_theme_colors(), ["rgb(255, 255, 255)", "#1c1e21"])
        self.assertEqual(self.execute_script("return performance.getEntriesByType('resource')"), [])
        self.assert_core_policies_in_first_viewport()
        self.assert_hover_shows_tooltips()
        self.assert_picker_filters_charts_and_tables()
        self.assert_header_click_sorts_table()
        for svg_path in (self.directory / "reference/charts").iterdir():
            self.assert_svg_text_is_not_clipped(svg_path)

    def test_supports_phone_with_touch_input_and_dark_mode(self):
        self.start_browser(PHONE_WIDTH, dark_mode=True)
        self.open_report(REFERENCE)
        self.assertEqual(self.get_theme_colors(), ["rgb(20, 20, 20)", "#e6e8ea"])
        x, y = self.locate_chart_point("append-reallocs", 1e6, 86)
        self.browser.move_pointer("touch", x, y, click=True)
        self.assert_tooltip_lists_resize_counts()
        self.click_element("abbr", "Amortised", "touch")
        self.assert_tooltip_defines_amortized()
        self.assert_page_fits_phone_width()
        self.assert_table_headers_are_sticky()
        fixture_runs = sorted(path.parent for path in FIXTURE.parent.glob("*/meta.json"))
        for run_directories in [*([run] for run in fixture_runs), [FIXTURE, REFERENCE]]:
            with self.subTest(run_directories):
                self.open_report(*run_directories)
                self.assert_page_fits_phone_width()


class ChromiumTest(ReportPageMixin, CommandTestCase):
    browser_class = Chromium


class FirefoxTest(ReportPageMixin, CommandTestCase):
    browser_class = Firefox
