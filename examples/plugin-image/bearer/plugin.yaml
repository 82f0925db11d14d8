# Both Helm 3 and Helm 4 read this format.
name: bearer
version: 1.0.0
description: Fetches bearer+https:// URLs, with the password of authSecret as a bearer token.
downloaders:
  - command: download
    protocols: [bearer+https, bearer+http]
