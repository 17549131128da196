import io
import json
import shutil
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.parsing import fetch, models
from compoundry.pipelines.parsing.models import prepare_parser

NAME = "en_core_news_md"  # of the official kind, but installed nowhere
FILES = {
    "config.cfg": "[nlp]",
    "meta.json": json.dumps({"lang": "en", "name": "core_news_md", "version": "3.8.0"}),
    "parser/model": "weights",
}


def write_pipeline(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(autouse=True)
def release(tmp_path, monkeypatch):
    """A stand-in for spaCy's releases, an empty cache, and no conda."""
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"{NAME}/{NAME}-3.8.0/{name}", text)
    state = SimpleNamespace(requests=[], status=200, sent=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            self.send_response(state.status)
            self.send_header("Content-Length", len(wheel.getvalue()))
            self.end_headers()
            self.wfile.write(wheel.getvalue()[: state.sent])

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(fetch, "RELEASES", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("COMPOUNDRY_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        yield state
        server.shutdown()


def install_conda(tmp_path, program, body):
    script = tmp_path / "bin" / program
    script.parent.mkdir()
    script.write_text(f"#!{sys.executable}\nimport os, shutil, sys\n{body}\n")
    script.chmod(0o755)


def test_the_release_is_fetched_once_by_concurrent_runs(release, caplog):
    with ThreadPoolExecutor(4) as pool:
        specs = set(pool.map(lambda _: prepare_parser(NAME, "en"), range(4)))
    assert specs == {prepare_parser(NAME, "en")}
    assert release.requests == [f"/{NAME}-3.8.0/{NAME}-3.8.0-py3-none-any.whl"]
    assert caplog.text.count(f"Fetching the parser {NAME}") == 1


@pytest.mark.parametrize("fault", [{"status": 404}, {"sent": 100}])
def test_a_failed_fetch_leaves_nothing_in_the_way(release, tmp_path, fault):
    vars(release).update(fault)
    with pytest.raises(CompoundryError, match=f"Cannot fetch the parser {NAME}.*--parser"):
        prepare_parser(NAME, "en")
    assert not [path for path in (tmp_path / "cache/parsers").iterdir() if path.is_dir()]
    release.status, release.sent = 200, None
    killed = write_pipeline(tmp_path / f"cache/parsers/{NAME}-3.8.0.partial/a/{NAME}-3.8.0")
    (killed / "parser/model").write_text("wei")
    assert (
        models.local_folder(prepare_parser(NAME, "en")) / "parser/model"
    ).read_text() == "weights"


@pytest.mark.parametrize("program", fetch.CONDA_PROGRAMS)
def test_conda_forge_comes_first(release, tmp_path, program):
    source, log = write_pipeline(tmp_path / "source"), tmp_path / "arguments"
    install_conda(
        tmp_path,
        program,
        f"open({str(log)!r}, 'w').write(' '.join(sys.argv))\n"
        f"shutil.copytree({str(source)!r}, os.environ['CONDA_PKGS_DIRS'] + '/p/{NAME}-3.8.0')",
    )
    assert prepare_parser(NAME, "en").identity == prepare_parser(str(source), "en").identity
    assert "--no-deps" in log.read_text()
    assert f"--override-channels --channel conda-forge spacy-model-{NAME}=3.8.0" in log.read_text()
    assert not release.requests


def test_the_release_is_tried_when_conda_fails(release, tmp_path):
    install_conda(tmp_path, "conda", "sys.exit('no such package')")
    release.status = 404
    with pytest.raises(CompoundryError, match=r"conda-forge: no such package.*404"):
        prepare_parser(NAME, "en")
    release.status = 200
    assert prepare_parser(NAME, "en").identity.startswith(f"{NAME}-3.8.0-")


def test_an_unusable_cache_is_named(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(CompoundryError, match="COMPOUNDRY_CACHE"):
        prepare_parser(NAME, "en")


def test_the_identity_follows_the_files_and_not_their_place(tmp_path, monkeypatch):
    folder = write_pipeline(tmp_path / "own")
    package = write_pipeline(tmp_path / "site/own_package/own-1.0").parent
    (package / "__init__.py").write_text("")
    monkeypatch.syspath_prepend(package.parent)
    identity = prepare_parser(str(folder), "en").identity
    for name in ("own_package", str(package), NAME):
        assert prepare_parser(name, "en").identity == identity
    (folder / "parser/model").write_text("retrained")
    assert prepare_parser(str(folder), "en").identity != identity


def test_workers_need_only_the_staged_copy(tmp_path):
    folder = write_pipeline(tmp_path / "own")
    identity = prepare_parser(str(folder), "en").identity
    spec = prepare_parser(str(folder), "en", stage_in=str(tmp_path / "shared"))
    shutil.rmtree(folder)
    assert spec.identity == identity
    assert (models.local_folder(spec) / "parser/model").read_text() == "weights"
    with ThreadPoolExecutor(3) as pool:  # as workers do from an object store
        [copy] = set(pool.map(models._copy_of, [spec.location] * 3))
    assert list(copy.parent.iterdir()) == [copy]
    assert {name: (copy / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    ("name", "lang", "message"),
    [
        ("no_such_model", "en", "no parser called no_such_model"),
        ("missing/folder", "en", "no parser called missing/folder"),
        ("json", "en", "not a spaCy pipeline"),
        (NAME, "de", "is for the language 'en'"),
        (None, "fi", "no default parser for fi"),
    ],
)
def test_a_wrong_choice_is_explained(name, lang, message):
    with pytest.raises(CompoundryError, match=message):
        prepare_parser(name, lang)
