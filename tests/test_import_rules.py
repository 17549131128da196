import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "formats": set(),
    "kernels": set(),
    "pipelines": {"formats"},
    "classify": {"kernels", "formats"},
    "api": {"pipelines", "kernels", "classify", "formats"},
}


def imported_names(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file} has a relative import"
                yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_the_layers_below_it(folder):
    names = list(imported_names(folder))
    assert names
    for file, name in names:
        package, *parts = name.split(".")
        assert package not in {"pickle", "joblib", "tests", "benchmarks"} or (
            package == "pickle" and file.parent.name == "execution"
        ), (file, name)
        assert package != "apache_beam" or folder == "pipelines", (file, name)
        assert package != "compoundry" or parts[0] in {folder, *MAY_IMPORT[folder]}, (file, name)


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import compoundry.api.cli as c; c.build_app()", "numpy pyarrow apache_beam rich"),
        ("from compoundry.api import evaluate, compare, train, profile", "apache_beam spacy"),
    ],
)
def test_light_entry_points_stay_light(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not set(absent.split()) & set(loaded.stdout.split())
