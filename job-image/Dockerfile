# Build from the repository's root: docker build -f job-image/Dockerfile .
ARG NODE_IMAGE=docker.io/library/node:24.16.0-bookworm-slim
ARG HELM_VERSION=4.2.4
ARG HELM_IMAGE=docker.io/alpine/helm:${HELM_VERSION}
ARG SOPS_IMAGE=ghcr.io/getsops/sops:v3.13.1-alpine
ARG GO_IMAGE=docker.io/library/golang:1.25-bookworm
ARG KUSTOMIZE_IMAGE=built-kustomize
ARG COSIGN_IMAGE=ghcr.io/sigstore/cosign/cosign:v3.0.4
ARG GIT_IMAGE=debian-git

# Keep this stage the same as in the controller's Dockerfile, so that the two share its layers.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS debian-git
ARG TARGETARCH
COPY job-image/unpack-git /
RUN /unpack-git "$TARGETARCH" /unpacked

# Kustomize's own image is only for amd64. Go checks the source against its public log of checksums.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS built-kustomize
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH="$TARGETARCH" go install -trimpath sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 \
  && mkdir /app && find /go/bin -type f -name kustomize -exec cp {} /app/ \;

FROM ${HELM_IMAGE} AS helm
FROM ${SOPS_IMAGE} AS sops
FROM ${KUSTOMIZE_IMAGE} AS kustomize
FROM ${COSIGN_IMAGE} AS cosign
FROM ${GIT_IMAGE} AS git

# No RUN from here on, so that any platform builds without emulation.
FROM ${NODE_IMAGE}
# Helm needs a CA bundle, and the slim Node image has none.
COPY --from=helm /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=helm /usr/bin/helm /usr/local/bin/helm
COPY --from=sops /usr/local/bin/sops /usr/local/bin/sops
COPY --from=kustomize /app/kustomize /usr/local/bin/kustomize
COPY --from=cosign /ko-app/cosign /usr/local/bin/cosign
COPY --from=git /unpacked /
COPY job-image/plugins /usr/local/share/helm/plugins
ENV HELM_PLUGINS=/usr/local/share/helm/plugins
COPY --from=build /build/dist/runner /app
COPY --from=build /build/LICENSE /build/dist/NOTICES.txt /usr/share/doc/helm-controller/
# The runner chooses Helm's flags by this. An image that replaces Helm must set it too.
ARG HELM_VERSION
ENV HELM_VERSION=${HELM_VERSION}
# Helm writes under HOME. With a read-only root, mount a volume at /tmp.
ENV HOME=/tmp
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
# The runner trusts only the cluster's CA. Without the flag, Node would still parse all of its own in every Job.
# By default a Job has one CPU, so more helper threads would only wait for it.
ENTRYPOINT ["node", "--use-openssl-ca", "--v8-pool-size=1", "/app/runner.cjs"]
