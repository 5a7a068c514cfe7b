"""data/export_commit.sh, which copies the files of a base commit for both gates."""

import shutil

from container_support import ContainerTestCase
from support import ROOT


class ExportCommitTest(ContainerTestCase):
    def commit_submodule(self, path):
        """Creates a repository at `path` with the single committed file `file`."""
        path.mkdir(parents=True)
        (path / "file").write_text("committed")
        self.commit_all_files(cwd=path)

    def export_head(self, status=0):
        """Exports HEAD of the repository `outer`, and returns the output directory."""
        output_directory = self.directory / "exported files"
        script = ROOT / "data/export_commit.sh"
        self.run_command(
            "sh", script, "HEAD", output_directory, status=status, cwd=self.directory / "outer"
        )
        return output_directory

    def test_exports_nested_submodules_with_special_characters_in_path(self):
        outer = self.directory / "outer"
        names = [
            "a space ",
            'a"quote',
            "a\\backslash\\",
            '100%s\\"\\101',
            "a\ttab\n",
            "\u00e9\x011",
        ]
        for name in names:
            self.commit_submodule(outer / name / "nested")
            self.commit_all_files(cwd=outer / name)
            (outer / name / "nested/file").write_text("modified")
        self.commit_all_files(cwd=outer)
        output_directory = self.export_head()
        for name in names:
            with self.subTest(name):
                self.assertEqual((output_directory / name / "nested/file").read_text(), "committed")

    def test_fails_if_submodule_lacks_its_commit(self):
        outer = self.directory / "outer"
        for name in ["first", "second"]:
            self.commit_submodule(outer / name)
        self.commit_all_files(cwd=outer)
        shutil.rmtree(outer / "first/.git")
        self.run_git("init", "-q", cwd=outer / "first")
        self.export_head(status=128)
