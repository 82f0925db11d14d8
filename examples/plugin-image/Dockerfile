# The job image, with one more Helm plugin. Name the result in a HelmChart's `jobImage`, or in JOB_IMAGE.
#
#   docker build --build-arg JOB_IMAGE=YOUR_JOB_IMAGE --tag NAME examples/plugin-image
ARG JOB_IMAGE
FROM ${JOB_IMAGE}
COPY bearer ${HELM_PLUGINS}/bearer
