"""Tests the trace and histogram readers on CSV dialects, metadata and invalid input."""

from support import TRACE_HEADER, CommandTestCase

TRACE_ROWS = [
    ["array", "op", "count", "index", "size", "capacity"],
    ["a", "new", "0", "", "0", "0"],
    ["b", "append", "1000", "", "1000", "1100"],
    ["a", "insert", "2", "0", "2", "4"],
    ["b", "remove", "900", "3", "100", "116"],
    ["a", "pop_front", "1", "", "1", "4"],
    ["a", "free", "0", "", "", ""],
]
HISTOGRAM_ROWS = [["length", "arrays"], ["0", "7"], ["3", "1000"], ["1000", "2"]]


def format_csv(rows, separator=",", line_ending="\n"):
    return "".join(separator.join(row) + line_ending for row in rows)


def map_cells(rows, transform):
    return [[transform(cell) for cell in row] for row in rows]


def replace_cells(rows, replacements):
    return map_cells(rows, lambda cell: replacements.get(cell, cell))


# Each function formats a list of rows in one CSV dialect.
DIALECTS = {
    "semicolons": lambda rows: format_csv(rows, ";"),
    "tabs": lambda rows: format_csv(rows, "\t"),
    "CRLF": lambda rows: format_csv(rows, line_ending="\r\n"),
    "CR": lambda rows: format_csv(rows, line_ending="\r"),
    "no final line ending": lambda rows: format_csv(rows)[:-1],
    "a byte-order mark": lambda rows: "\ufeff" + format_csv(rows),
    "quoted cells": lambda rows: format_csv(map_cells(rows, lambda cell: f'"{cell}"')),
    "upper case": lambda rows: format_csv(map_cells(rows, str.upper)),
    "reversed column order": lambda rows: format_csv([row[::-1] for row in rows]),
    "spaces": lambda rows: format_csv(map_cells(rows, lambda cell: f"  {cell} \u00a0")),
    "extra columns": lambda rows: format_csv([["id", *row, '"a ""note"", too"'] for row in rows]),
    "a multiline cell": lambda rows: format_csv(
        [rows[0] + ["note"]] + [row + ['"x\n# y"'] for row in rows[1:]]
    ),
    "trailing separators": lambda rows: format_csv([rows[0]] + [[*row, ""] for row in rows[1:]]),
    "empty rows": lambda rows: format_csv(rows, line_ending="\n\n,,\n \n"),
    "a title": lambda rows: 'Our "heap, 2027\n\nsep=;\n' + format_csv(rows, ";"),
    "comments": lambda rows: format_csv(rows, line_ending='\n# 5,"odd\n"# a, b",,\n'),
    "1e3": lambda rows: format_csv(replace_cells(rows, {"1000": "1e3"})),
    "1.00E+03": lambda rows: format_csv(replace_cells(rows, {"1000": "1.00E+03"})),
    "1000.0": lambda rows: format_csv(map_cells(rows, lambda cell: cell + ".0" * cell.isdigit())),
    "a decimal comma": lambda rows: format_csv(replace_cells(rows, {"1000": "1000,0"}), ";"),
    "non-ASCII names": lambda rows: format_csv(
        replace_cells(rows, {"a": "配列 α", "b": '"مصفوفة, 😀"'})
    ),
}


class CsvDialectTest(CommandTestCase):
    def capture_count_row(self, kind, text, path="data.csv"):
        """Returns the `count` row for the workload `kind`:`path`, without its workload column.

        Supplies `text` both as data.csv and on stdin.
        """
        self.write_file("data.csv", text)
        (row,) = self.capture_csv_rows(
            "count", "--policy=cpython", f"--workload={kind}:{path}", input=text
        )
        return {name: value for name, value in row.items() if name != "workload"}

    def test_every_dialect_produces_same_counters(self):
        for kind, rows, expected_size in [
            ("trace", TRACE_ROWS, "100"),
            ("lengths", HISTOGRAM_ROWS, "5000"),
        ]:
            expected = self.capture_count_row(kind, format_csv(rows))
            self.assertEqual(expected["size"], expected_size)
            self.assertEqual(self.capture_count_row(kind, format_csv(rows), "-"), expected)
            for dialect, format_dialect in DIALECTS.items():
                with self.subTest(kind=kind, dialect=dialect):
                    self.assertEqual(self.capture_count_row(kind, format_dialect(rows)), expected)
                    if kind == "trace":
                        (row,) = self.capture_csv_rows("verify", "--policy=cpython", "data.csv")
                        self.assert_fields_equal(row, rows="5", mismatches="0")

    def test_accepts_unsorted_and_repeated_histogram_lengths(self):
        shuffled = [
            HISTOGRAM_ROWS[0],
            HISTOGRAM_ROWS[3],
            ["3", "400"],
            HISTOGRAM_ROWS[1],
            ["3", "600"],
        ]
        self.assertEqual(
            self.capture_count_row("lengths", format_csv(shuffled)),
            self.capture_count_row("lengths", format_csv(HISTOGRAM_ROWS)),
        )

    def test_reads_elem_size_comment_saved_by_spreadsheet(self):
        for line in ["# elem_size=24", "\ufeff# ELEM_SIZE = 24;;;;;", '"# elem_size=24","",""']:
            self.assertEqual(
                self.capture_count_row("trace", f"{line}\r\n{format_csv(TRACE_ROWS)}")["elem_size"],
                "24",
            )

    def test_distinguishes_hash_prefixed_names_from_comments(self):
        for rows, expected_size in [
            ("#1,append,5\n#2,append,7\n#1,pop,1", "11"),
            ('"#b",append,5\n#b,pop,1', "4"),
            ("a,append,5\n#a,pop,1\n# b,append,9\n#note, append later", "5"),
        ]:
            self.assertEqual(
                self.capture_count_row("trace", f"{TRACE_HEADER}{rows}\n")["size"], expected_size
            )
        self.assertEqual(
            self.capture_count_row("lengths", "length,arrays\n#3,100\n2,2\n")["size"], "4"
        )

    def test_reads_rows_across_buffer_boundaries(self):
        text = TRACE_HEADER + "some long name,append,1,,,\r\n" * 30000
        for path in ["data.csv", "-"]:
            self.assertEqual(self.capture_count_row("trace", text, path)["ops"], "30000")
        self.write_file("data.csv", text + "a,pop,1\r\n")
        self.assertIn(
            "data.csv:30002:", self.capture_output("count", "--workload=trace:data.csv", status=2)
        )


class ColumnNameAndMetadataTest(CommandTestCase):
    HISTOGRAM_BODY = "3,500,\n3,2000,64\n"
    APPEND_TRACE = "array,op,count\na,append,5\n"
    CALL_SITE_METADATA = "move=copy reallocs=0 program_ms=0 heap_bytes=0 scale=1 copy_ns_per_byte=0"

    def capture_workload_file_counters(self, kind, text):
        self.write_file("data.csv", text)
        return self.capture_counters("doubling", workload=f"{kind}:data.csv")

    def capture_input_error(self, kind, text):
        self.write_file("data.csv", text)
        return self.capture_output("count", f"--workload={kind}:data.csv", status=2)

    def test_accepts_column_name_synonyms(self):
        for header in [
            "length,arrays,reserve",
            "Lengths,Array,Reserves",
            "length,arrays,reservation",
            "length,arrays,reserved_capacity",
            "length,arrays,Reserved (slots)",
        ]:
            with self.subTest(header):
                counters = self.capture_workload_file_counters(
                    "lengths", f"{header}\n{self.HISTOGRAM_BODY}"
                )
                self.assert_fields_equal(counters, capacity=500 * 4 + 2000 * 64)
        self.write_file("t.csv", "arrays,operation,counts,indices,sizes,cap\na,insert,5,0,6,8\n")
        (row,) = self.capture_csv_rows("verify", "--policy=doubling", "t.csv", status=1)
        self.assert_fields_equal(row, rows="1", mismatches="1", first_line="2")

    def test_rejects_similar_column_name(self):
        for name in ["resevred", "reservd", "prealloc", "initial_capacity", "reserved_bytes"]:
            error = self.capture_input_error(
                "lengths", f"length,arrays,{name}\n{self.HISTOGRAM_BODY}"
            )
            self.assertIn(f"data.csv:3: the column '{name}' is ambiguous", error)
        self.assertIn(
            "'szie'", self.capture_input_error("trace", "array,op,count,szie\na,append,5,6\n")
        )

    def test_ignores_extra_columns(self):
        for text in [
            "length,arrays,observed,reversed,preserved_by\n3,500,9,9,9\n",
            "length,arrays,reserved,reserve,capacity\n3,500,,9,9\n",
            "length,arrays,reserved_by\n3,500,the parser\n",
        ]:
            self.assert_fields_equal(
                self.capture_workload_file_counters("lengths", text), capacity=500 * 4
            )
        text = "id,array,op,count,site,old_capacity,heap_size\n7,a,append,5,7,7,7\n"
        self.assert_fields_equal(self.capture_workload_file_counters("trace", text), size=5)

    def test_accepts_elem_size_declaration_variants(self):
        for line in [
            "# elem-size=4",
            "#ElemSize: 4",
            "# elem size = 4 bytes",
            "# element_size=4",
            "# Item size (bytes): 4",
            "## --elem-size 4",
            "# elem_size,4,",
            "# runtime=mine, elem_size=4 seed=1",
            "elem_size=4",
        ]:
            with self.subTest(line):
                self.assert_fields_equal(
                    self.capture_workload_file_counters("trace", f"{line}\n{self.APPEND_TRACE}"),
                    elem_size=4,
                )
        text = "array,op,count,elem_size\na,append,5,4\n"
        self.assert_fields_equal(self.capture_workload_file_counters("trace", text), elem_size=4)
        self.assertIn(
            "elem_size changes", self.capture_input_error("trace", text + "b,append,1,2\n")
        )

    def test_reads_elem_size_of_histogram_and_capacity_sequence(self):
        counters = self.capture_workload_file_counters(
            "lengths", "# elem_size=4\nlength,arrays\n3,500\n"
        )
        self.assert_fields_equal(counters, elem_size=4, wasted_bytes=500 * 4)
        # A Rust Vec has an initial capacity of 8 for 1-byte elements, and of 4 for 8-byte elements.
        (row,) = self.capture_csv_rows(
            "verify", "--policy=rust", "-", input="# elem_size=1\n8\n16\n32\n"
        )
        self.assert_fields_equal(row, mismatches="0")

    def test_rejects_ambiguous_elem_size_unless_declared_or_default(self):
        for line in ["# elem_szie=4", "# elem=4", "# recorded with elem_size=4 on Monday"]:
            self.assertIn(
                "data.csv:1: ", self.capture_input_error("trace", f"{line}\n{self.APPEND_TRACE}")
            )
            with_declaration = f"{line}\n# elem_size=2\n{self.APPEND_TRACE}"
            self.assert_fields_equal(
                self.capture_workload_file_counters("trace", with_declaration), elem_size=2
            )
            with_default_size = f"{line.replace('4', '8')}\n{self.APPEND_TRACE}"
            self.assert_fields_equal(
                self.capture_workload_file_counters("trace", with_default_size), elem_size=8
            )
        for line in ["# size=1000", "# Item size: varies", "# recorded: date=2027 host=ci"]:
            self.assert_fields_equal(
                self.capture_workload_file_counters("trace", f"{line}\n{self.APPEND_TRACE}"),
                elem_size=8,
            )

    def test_parses_and_validates_call_site_metadata(self):
        for line in [
            f"# recorded: {self.CALL_SITE_METADATA}",
            f"# Recorded: {', '.join(reversed(self.CALL_SITE_METADATA.split()))};;",
            f"# recorded: pid=7 {self.CALL_SITE_METADATA.replace('_', '-').replace('=', ' = ').upper()}",
        ]:
            self.assert_fields_equal(
                self.capture_workload_file_counters("trace", f"{line}\n{self.APPEND_TRACE}"),
                move="copy",
            )
        for metadata, expected_error in [
            (f"{self.CALL_SITE_METADATA} trun=2", "'trun'"),
            (self.CALL_SITE_METADATA.replace("scale=1", ""), "scale= is missing"),
            (self.CALL_SITE_METADATA.replace("scale=1", "scale=1,5"), "'1,5'"),
            (self.CALL_SITE_METADATA.replace("=copy", "=cpy"), "'cpy'"),
        ]:
            self.assertIn(
                expected_error,
                self.capture_input_error("trace", f"# recorded: {metadata}\n{self.APPEND_TRACE}"),
            )
        comment_after_row = f"{self.APPEND_TRACE}# recorded: {self.CALL_SITE_METADATA}\n"
        self.assertIn("above the first row", self.capture_input_error("trace", comment_after_row))


class InvalidInputTest(CommandTestCase):
    def capture_rejection_message(self, kind, text):
        """Asserts that `count` rejects the file `text` with no output, and returns stderr."""
        self.write_file("bad.csv", text)
        result = self.run_growbench("count", f"--workload={kind}:bad.csv", status=2)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_reports_line_and_cause_of_invalid_trace_row(self):
        for row, expected_error in [
            ('a,append,"1,000",,,', "ambiguous"),
            ("a,append,1,000,,,", "ambiguous"),
            ("a,append,1,500,,,", "ambiguous"),
            ("a,append,1.000,,,", "ambiguous"),
            ("a,append,1,500,,", "ambiguous"),
            ("a,pop,1,0,,", "pop_front"),
            ("b,pop,1,,,", "empty"),
            ("a,insert,1,3,,", "past the end"),
            ("a,remove,2,1,,", "past the end"),
            ("a,apend,1,,,", "did you mean append"),
            ("#1,apend,1,,,", "did you mean append"),
            ("a,append,,,,", "count '' is missing"),
            ("a,append,-1,,,", "negative"),
            ("a,insert,1,,,", "index '' is missing"),
            ("a,new,1,,,", "already live"),
            ("b,free,0,,,", "no array"),
            ("a,clear,5,,,", "takes no count"),
            ("a,append,1,,9,", "add up to 3"),
            ("a,repeat,1e19,,,", "overflow"),
            ('"a,append,1', "never closed"),
            ("# elem_size=4", "elem_size changes"),
            ("a" * (2**20 + 1), "limit"),
        ]:
            with self.subTest(row[:40]):
                stderr_output = self.capture_rejection_message(
                    "trace", f"{TRACE_HEADER}a,append,2,,,\n{row}\n"
                )
                self.assertIn("bad.csv:3: ", stderr_output)
                self.assertIn(expected_error, stderr_output)

    def test_rejects_ambiguous_hash_prefixed_line(self):
        for kind, text in [
            ("trace", f"{TRACE_HEADER}a,append,1\n#b,append,5\n"),
            ("trace", f"{TRACE_HEADER}#1,append,5\n1,append,1\n"),
            ("trace", f"{TRACE_HEADER}1,append,5\n#1,pop,1\n"),
            ("trace", f"{TRACE_HEADER}a,append,5\n#,append,1\n"),
            ("trace", "id,array,op,count\n0,a,append,1\n#1,a,append,5\n"),
            ("lengths", "id,length,arrays\n0,1,1\n#1,5,100\n"),
        ]:
            self.assertRegex(self.capture_rejection_message(kind, text), "bad.csv:3: .*ambiguous")

    def test_rejects_file_without_valid_header_or_rows(self):
        for text, expected_error in [
            ("", "empty"),
            (TRACE_HEADER, "no ops"),
            ("array,op\na,pop\n", "no 'count' column"),
            ("array,op,count,count\n", "twice"),
            (TRACE_HEADER.encode("utf-16"), "UTF-8"),
        ]:
            self.assertIn(expected_error, self.capture_rejection_message("trace", text))

    def test_reports_line_and_cause_of_invalid_histogram_row(self):
        for row, expected_error in [
            ("1,000,5", "ambiguous"),
            ('5,"1,000"', "ambiguous"),
            ("2.5,1", "whole"),
            ("5", "missing"),
        ]:
            stderr_output = self.capture_rejection_message("lengths", f"length,arrays\n{row}\n")
            self.assertIn("bad.csv:2: ", stderr_output)
            self.assertIn(expected_error, stderr_output)

    def test_rejects_infinite_nul_input(self):
        self.assertIn("NUL", self.capture_output("count", "--workload=trace:/dev/zero", status=2))
