# The job image, with the credential helpers that are in this folder. Name the result in `jobImage`, or in JOB_IMAGE.
#
#   docker build --build-arg JOB_IMAGE=YOUR_JOB_IMAGE --tag NAME .
ARG JOB_IMAGE
FROM ${JOB_IMAGE}
COPY docker-credential-* /usr/local/bin/
