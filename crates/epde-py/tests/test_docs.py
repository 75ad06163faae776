"""The Python in the documentation runs, from top to bottom."""

import re
import runpy
import shutil

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_page_runs(root, tmp_path, monkeypatch, capsys, page):
    shutil.copytree(root / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```$", (root / page).read_text())
    (tmp_path / "page.py").write_text("\n".join(blocks))
    runpy.run_path("page.py")
    assert re.search(r"u_t = -[\d.]*\*?u\*u_x \+ 0\.1\d*\*u_xx", capsys.readouterr().out)
