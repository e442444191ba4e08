import re

import backsweep
import pytest
from support import ROOT, need, run_example


@pytest.mark.parametrize(
    ("name", "package", "printed"),
    [("sweep", "matplotlib", "luck"), ("forecast", "pandas", "threshold"), ("optuna", "optuna", "sharpe")],
)
def test_an_example(name, package, printed, tmp_path, monkeypatch, capsys):
    need(package)
    monkeypatch.chdir(tmp_path)
    run_example(name)
    assert printed in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::backsweep.BacksweepWarning")
def test_the_manuals_code(bars, tmp_path, monkeypatch):
    need("optuna"), need("matplotlib")
    monkeypatch.chdir(tmp_path)
    bars.to_csv("prices.csv")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    names = {}
    for block in blocks:
        exec(block, names)
    assert isinstance(names["best"], backsweep.RunResult)


def test_the_notebook(tmp_path, monkeypatch):
    nbformat, nbclient = need("nbformat"), need("nbclient")
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "clear the outputs before committing"
    slow = "backsweep._progress._QUIET_SECONDS = 0\nbacksweep._running._POLL_SECONDS = 0.001\n"
    notebook.cells.append(nbformat.v4.new_code_cell(slow + "rows = prepared.sweep()"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert shown.count("image/png") == 4
    assert "application/vnd.jupyter.widget-view+json" in notebook.cells[-1].outputs[0].data
