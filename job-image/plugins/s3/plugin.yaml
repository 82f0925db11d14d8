# The one format that both Helm 3 and Helm 4 read.
name: s3
version: 1.0.0
description: Fetches s3:// URLs through the AWS SDK.
downloaders:
  - command: download
    protocols: [s3]
