# The image of a Flink, Dataflow or Dask worker. From the repository's root:
#   docker build --file infra/Dockerfile --tag compoundry .
# PYTHON and BEAM must be those of the machine that submits the jobs.
ARG PYTHON=3.11
ARG BEAM=2.77.0

FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS beam

FROM python:${PYTHON}-slim
ARG BEAM
# There is a worker process for each core, so each gets one thread.
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PIP_NO_CACHE_DIR=1
COPY --from=beam /opt/apache/beam /opt/apache/beam
WORKDIR /opt/compoundry
COPY LICENSE README.md pyproject.toml setup.py ./
COPY api api
COPY classify classify
COPY formats formats
COPY kernels kernels
COPY pipelines pipelines
RUN pip install "apache-beam==${BEAM}" ".[dask,dataflow]" && pip check
WORKDIR /
ENTRYPOINT ["/opt/apache/beam/boot"]
