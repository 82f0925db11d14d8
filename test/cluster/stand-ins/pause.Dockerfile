FROM scratch
COPY . /
ENTRYPOINT ["/pause", "-P"]
