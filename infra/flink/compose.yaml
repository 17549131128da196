# A Flink cluster for compoundry on one machine. See docs/clusters.md.
name: compoundry

x-flink: &flink
  image: flink:1.20-java17
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 2

x-compoundry: &compoundry
  image: compoundry
  pull_policy: never
  volumes:
    - ${DATA:?Set DATA to the folder that holds the corpus}:/data

services:
  jobmanager:
    <<: *flink
    command: [jobmanager]
    ports:
      - 127.0.0.1:8081:8081

  taskmanager:
    <<: *flink
    command: [taskmanager]
    depends_on: [jobmanager]
    volumes:
      - artifacts:/artifacts

  # It leaves each job's wheel in /artifacts, from where the task manager serves it to the workers.
  jobserver:
    image: apache/beam_flink1.20_job_server:2.77.0
    command:
      - --flink-master=jobmanager:8081
      - --job-host=jobserver
      - --job-port=8099
      - --artifacts-dir=/artifacts
    depends_on: [jobmanager]
    volumes:
      - artifacts:/artifacts

  # A task manager and its Python workers call each other on localhost.
  workers:
    <<: *compoundry
    build:
      context: ../..
      dockerfile: infra/Dockerfile
    command: [--worker_pool]
    network_mode: service:taskmanager

  driver:
    <<: *compoundry
    profiles: [driver]
    entrypoint: [compoundry]
    working_dir: /data
    environment:
      COMPOUNDRY_CACHE: /data/.cache
    depends_on: [jobserver, workers]

volumes:
  artifacts:
