ARG NODE_IMAGE=docker.io/library/node:24.16.0-bookworm-slim

# Keep this stage the same as in job-image/Dockerfile, so that the two share its layers.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# No RUN from here on, so that any platform builds without emulation.
FROM ${NODE_IMAGE}
# With no package.json beside it, only the extension tells Node that this is an ES module.
COPY --from=build /build/dist/helm-controller.js /app/helm-controller.mjs
COPY --from=build /build/LICENSE /build/dist/NOTICES.txt /usr/share/doc/helm-controller/
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
# By default, glibc keeps the memory that the first lists took.
ENV MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=131072
# V8's defaults double the memory that 5,000 charts take, and --optimize-for-size doubles the CPU time of listing them.
ENTRYPOINT ["node", "--max-semi-space-size=3", "--heap-growing-percent=25", "/app/helm-controller.mjs"]
