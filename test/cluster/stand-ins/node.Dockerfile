FROM scratch
COPY . /
# Not NODE_EXTRA_CA_CERTS, which would slow every start of Node. The path differs from Helm's so that,
# as in the public image, Helm finds no bundle here.
ENV PATH=/usr/local/bin:/usr/bin:/bin npm_config_cafile=/etc/npm-ca.crt npm_config_update_notifier=false
