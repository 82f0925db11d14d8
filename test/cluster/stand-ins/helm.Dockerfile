FROM scratch
COPY . /
ENTRYPOINT ["/usr/bin/helm"]
