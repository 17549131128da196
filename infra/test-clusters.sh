#!/usr/bin/env bash
# Runs the tests marked `clusters`: Flink, Dask, a mock of Dataflow and object stores, all on
# loopback, and the slow failure tests.
# Needs Python, Java 11 or 17, and Maven. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# The Python SDK and the job server must be of one version.
beam=2.77.0
home=${COMPOUNDRY_CLUSTERS_HOME:-$PWD/.venv/clusters}
export COMPOUNDRY_CLUSTERS_HOME=$home

for tool in java mvn; do
    command -v $tool > /dev/null || { echo "The cluster tests need $tool on PATH." >&2; exit 1; }
done
mkdir -p "$home"
# Many short processes import Beam, which is several times slower without bytecode.
unset PYTHONDONTWRITEBYTECODE

jar=$home/flink-$beam.jar
if [[ ! $jar -nt infra/flink/pom.xml ]]; then
    rm -rf "$home/maven"
    MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1" \
        mvn --batch-mode --quiet --file infra/flink/pom.xml jar:jar shade:shade \
        -Dbeam.version=$beam -Doutput="$home/maven" &
    maven=$!
    trap 'kill $maven 2> /dev/null || true' EXIT
fi

if [[ ! -x $home/tools/bin/uv ]]; then
    "${PYTHON:-python3}" -m venv "$home/tools"
    "$home/tools/bin/pip" install --quiet uv
fi
install() {
    local venv=$home/$1
    shift
    # Made anew, which fills uv's cache for the tests that install without a network.
    "$home/tools/bin/uv" venv --clear --quiet --python "$home/tools/bin/python" "$venv"
    "$home/tools/bin/uv" pip install --quiet --python "$venv/bin/python" "apache-beam==$beam" "$@"
}
install driver --editable . 'apache-beam[gcp]' 'dask[distributed]' --requirements infra/test-requirements.txt
# Workers get the libraries, at the driver's versions, but not compoundry: the jobs must bring it.
"$home/tools/bin/uv" pip freeze --quiet --exclude-editable --python "$home/driver/bin/python" \
    > "$home/versions.txt"
install workers --requirements pyproject.toml 'dask[distributed]' --constraints "$home/versions.txt"
python=$home/driver/bin/python
"$python" -c 'import compoundry.pipelines.parsing.models as m; m.prepare_parser(None, "en")'

if [[ -n ${maven:-} ]]; then
    wait "$maven"
    trap - EXIT
    mv "$home/maven/flink.jar" "$jar"
fi
ln -sf "$jar" "$home/flink.jar"
(($#)) || set -- tests/clusters tests/failures
tests=("$python" -m pytest -q -m clusters "$@")
# No server can be reached from outside these namespaces, or outlive this script. `unshare` ignores
# SIGTERM, so it is killed when the script ends.
isolated=(setpriv --pdeathsig KILL)
isolated+=(unshare --user --map-root-user --net --pid --kill-child --mount-proc)
if "${isolated[@]}" true 2> /dev/null; then
    UV_OFFLINE=1 "${isolated[@]}" "$python" infra/with_loopback.py "${tests[@]}"
    exit
fi
echo "No private network could be made, so Beam's Java servers will listen on all interfaces." >&2
exec "${tests[@]}"
