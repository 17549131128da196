#!/usr/bin/env bash
# Runs the tests marked `clusters`: Flink, Dask, a mock of Dataflow, and object stores, all on
# loopback. Needs Python, Java 11 or 17, and Maven. Arguments go to pytest.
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

jars=$home/flink-$beam
if [[ ! $jars -nt infra/flink/pom.xml ]]; then
    rm -rf "$jars" "$jars.partial"
    MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1" \
        mvn --batch-mode --quiet --file infra/flink/pom.xml dependency:copy-dependencies \
        -Dbeam.version=$beam -DoutputDirectory="$jars.partial" \
        -DmarkersDirectory="$home/markers" &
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
    [[ -d $venv ]] || "$home/tools/bin/uv" venv --quiet --python "$home/tools/bin/python" "$venv"
    "$home/tools/bin/uv" pip install --quiet --python "$venv/bin/python" "apache-beam==$beam" "$@"
}
install driver --editable . 'apache-beam[gcp]' 'dask[distributed]' --requirements infra/test-requirements.txt
# Workers get the libraries, at the driver's versions, but not compoundry: the jobs must bring it.
"$home/tools/bin/uv" pip freeze --quiet --exclude-editable --python "$home/driver/bin/python" \
    > "$home/versions.txt"
install workers --requirements pyproject.toml 'dask[distributed]' --constraints "$home/versions.txt"

if [[ -n ${maven:-} ]]; then
    wait "$maven"
    trap - EXIT
    mv "$jars.partial" "$jars"
fi
export COMPOUNDRY_FLINK_JARS=$jars
exec "$home/driver/bin/python" -m pytest -q -m clusters tests/clusters "$@"
