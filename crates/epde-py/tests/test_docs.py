"""The Python in the documentation runs, from top to bottom."""

import re
import runpy
import shutil

import pytest

BURGERS = r"u_t = -[\d.]*\*?u\*u_x \+ 0\.1\d*\*u_xx"
FLOW = r"u_t = -[\d.]*\*?\(u, v\)·∇u \+ 0\.0[23]\d*\*∇²u - p_x"
PAGES = {"README.md": BURGERS, "docs/python.md": BURGERS, "docs/fields.md": FLOW}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs(root, tmp_path, monkeypatch, capsys, page):
    shutil.copytree(root / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```$", (root / page).read_text())
    (tmp_path / "page.py").write_text("\n".join(blocks))
    runpy.run_path("page.py")
    assert re.search(PAGES[page], capsys.readouterr().out)
