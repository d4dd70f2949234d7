# One image for Dataflow's workers and for the Flex Template's launcher.
# Build it from the repository's root: docker build -f pipelines/Dockerfile .
ARG BEAM_VERSION=2.79.0
FROM apache/beam_python3.11_sdk:${BEAM_VERSION} AS sdk
FROM gcr.io/dataflow-templates-base/python311-template-launcher-base AS launcher

FROM python:3.11-slim-bookworm
ARG BEAM_VERSION
# Debian packages of Tesseract's stock models: the main other scripts, and any further languages.
ARG SCRIPTS="tesseract-ocr-chi-sim tesseract-ocr-chi-tra tesseract-ocr-jpn tesseract-ocr-kor \
  tesseract-ocr-ara tesseract-ocr-heb tesseract-ocr-hin tesseract-ocr-tha"
ARG LANGUAGES="tesseract-ocr-eng"
# Further requirements: tensorflow for .keras weights, or tensorflow[and-cuda] for a GPU.
ARG REQUIREMENTS=""

COPY --from=sdk /opt/apache/beam /opt/apache/beam
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/
COPY . /opt/etv-beam

RUN apt-get update \
 && apt-get install -y --no-install-recommends tesseract-ocr ${SCRIPTS} ${LANGUAGES} \
 && rm -rf /var/lib/apt/lists/*
# TensorFlow is most of an installation's size, and on a CPU the detector runs in LiteRT.
RUN sed -i '/^  "tensorflow[>="]/d' /opt/etv-beam/pyproject.toml \
 && pip install --no-cache-dir "apache-beam==${BEAM_VERSION}" "/opt/etv-beam[gcp,yaml]" ${REQUIREMENTS} \
 && pip check

ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/opt/etv-beam/pipelines/deploy/launcher.py \
    OMP_THREAD_LIMIT=1 \
    OPENBLAS_NUM_THREADS=1
# Dataflow replaces this with the launcher when it starts a template.
ENTRYPOINT ["/opt/apache/beam/boot"]
