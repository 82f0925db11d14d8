apiVersion: v2
name: helm-controller
description: A Kubernetes controller that installs, upgrades and uninstalls Helm charts in Jobs
type: application
version: 0.1.0
appVersion: 0.1.0
keywords:
  - helm
  - controller
  - helmchart
