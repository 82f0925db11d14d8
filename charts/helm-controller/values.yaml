# The controller's image. In a chart that `npm run release` has pushed, both images are filled in.
image:
  repository: localhost/helm-controller
  # Empty means the chart's appVersion.
  tag: ''
  # As sha256:..., which pins the image. It applies only while `tag` is empty.
  digest: ''
  pullPolicy: IfNotPresent

# The image that runs Helm, for HelmCharts that name no `jobImage` of their own.
jobImage:
  repository: localhost/helm-controller-job
  # Empty means the chart's appVersion.
  tag: ''
  # As for `image`.
  digest: ''

# One replica leads, and the others stand by.
replicas: 1

# Pull secrets for the controller and for the runner accounts, as [{name: ...}]. Each Secret must exist in the
# release's namespace and in each of `runner.namespaces`.
imagePullSecrets: []

# The namespaces whose HelmCharts are reconciled. Each gets a Role and a RoleBinding for the controller.
# Empty means the release's namespace.
watchNamespaces: []

# Reconcile HelmCharts in every namespace, through a ClusterRole. Cannot be combined with `watchNamespaces`.
watchAllNamespaces: false

workloads:
  # Watch the Deployments, StatefulSets and DaemonSets that Helm manages, for the Healthy condition and for edits.
  watch: true
  # Where to do so besides the watched namespaces, for releases with a `targetNamespace`. Each gets a Role that can only
  # read those three kinds. ['*'] means everywhere, through a ClusterRole.
  namespaces: []

# Have the API server warn whoever applies a HelmChart in a namespace that is not watched. The policy comes with the
# CRDs, so it needs `crds.install`, and Kubernetes 1.30.
warnIfUnwatched: true

# Have the API server refuse any name in the annotation `approved-by` but the writer's own. This policy too needs
# `crds.install`, and Kubernetes 1.30.
verifyApprover: true

rbac:
  # Create nothing cluster-scoped, so that an account with rights in one namespace can install the chart. The runner is
  # bound in its own namespace only, and an admin applies crds/ beforehand.
  namespaced: false
  # Install two ClusterRoles for people: helmcharts-view, which is aggregated into `view`, and helmcharts-edit, which is
  # bound to nobody. They come with the CRDs, so they need `crds.install`.
  userRoles: true

# A Job runs in its HelmChart's namespace, as this account. Whoever can create a HelmChart or a pod in one of
# `namespaces` can therefore use all the rights of `clusterRole`.
runner:
  # False creates no account and no binding: for a second release, such as a shard, that shares the first one's.
  create: true
  serviceAccountName: helm-runner
  # For the accounts, such as eks.amazonaws.com/role-arn for a cloud identity.
  annotations: {}
  # Where the account is created. Empty means the release's namespace. In any other watched namespace, Jobs stay
  # blocked until `kubectl helmchart enable` creates an account of this name there.
  namespaces: []
  # Bound to each of those accounts: across the cluster or, with `rbac.namespaced`, in its own namespace. Null means
  # cluster-admin, but in `default` or with `rbac.namespaced` it means admin of only that namespace. '' binds nothing,
  # so that you can bind your own roles.
  clusterRole: null

crds:
  # Install and upgrade the CRDs with the release. Uninstalling keeps them. Only one release in a cluster can own them.
  # Ignored with `rbac.namespaced`.
  install: true

deletionProtection:
  # Install the ValidatingAdmissionPolicy that makes `kubectl delete` fail on a protected HelmChart. A second one keeps
  # the controller's Role in a namespace that is being deleted until its HelmCharts are gone. They come with the CRDs,
  # so they need `crds.install`, and Kubernetes 1.30.
  policy: true

# Uninstall, Purge or Orphan: what deleting a HelmChart does to its release, unless it sets `deletionPolicy`.
defaultDeletionPolicy: Uninstall

# Automatic, Risky or Manual: which changes wait for a person, unless the HelmChart sets `approval`.
defaultApproval: Automatic

# What templates in HelmCharts see as `cluster`. With none here, you may create the ConfigMap yourself: it has the
# Deployment's name followed by `-variables`, and one entry, variables.yaml.
clusterVariables: {}

# Reconcile only the HelmCharts that match this label selector, such as `shard=a`.
chartSelector: ''

# What HelmCharts may ask of their Jobs. Each is a list of names, and a name may end in `*`.
limits:
  # Empty means any. The default account and the default image are always allowed.
  serviceAccounts: []
  jobImages: []
  # Once `jobImages` is set, the only names allowed in `job.env`, `job.labels` and `job.annotations`.
  jobKeys: []
  # Where HelmCharts may ask for more than a restricted pod, as `bootstrap` does.
  privilegedNamespaces: []

# Defaults for every Job's pod: the fields of a HelmChart's `job`, and also podSecurityContext, securityContext, volumes
# and volumeMounts.
job: {}

# Fixed: Jobs run as the user 65532. Assigned: they name no user, for a platform that assigns one. Empty means Assigned
# on OpenShift, and Fixed elsewhere.
jobUser: ''

bootstrap:
  # Run the controller on the host's network, even of a node that is not ready, so that it can install the CNI. The
  # CNI's HelmChart needs `bootstrap: true`, and its namespace in `limits.privilegedNamespaces`.
  enabled: false
  # Where bootstrap Jobs, and the controller if `enabled`, find the API server, as HOST:PORT. Empty means the
  # `kubernetes` Service.
  apiServer: ''

# The port of the health checks and the metrics. With `bootstrap.enabled`, it must be free on the node.
port: 8080

# How long each step of a Helm run may take, for HelmCharts that set no `timeout`. Whole seconds or a Go duration.
helmTimeout: 5m

# The shortest time between two checks of a chart. A shorter `interval` is raised to it.
minInterval: 1m

# How many Jobs may run at once. Further HelmCharts wait with the status Queued.
maxConcurrentJobs: 10

# The repository that `chart: stable/NAME` and `repo: stable` refer to.
stableRepoURL: https://charts.helm.sh/stable

notifications:
  # Who is told of failures, plans, ill health and drift: see docs/operations.md.
  receivers: []
  # How long a change of health must last before they are told.
  delay: 30s

# One of debug, info, warn and error.
logLevel: info

# More environment variables for the controller, as in a container's `env`.
env: []

# The controller's own resources, for a few thousand small charts: see docs/performance.md. There is no CPU limit, since
# throttling would only delay every chart.
resources:
  requests:
    cpu: 100m
    memory: 160Mi
  limits:
    memory: 512Mi

# Metadata and scheduling for the controller's pod, as in a pod's fields of the same names.
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''

# The controller always serves /metrics on `port`. These add the objects that collect and show it.
metrics:
  service:
    # Create a Service for /metrics. `serviceMonitor.enabled` creates it too.
    enabled: false
    # Annotations of the Service, such as prometheus.io/scrape.
    annotations: {}
  serviceMonitor:
    # Create a ServiceMonitor. Needs the Prometheus Operator's CRDs.
    enabled: false
    # The labels by which your Prometheus selects ServiceMonitors.
    labels: {}
    # How often to scrape.
    interval: 30s
  prometheusRule:
    # Create a PrometheusRule with the alerts in docs/operations.md. Needs the Prometheus Operator's CRDs.
    enabled: false
    # The labels by which your Prometheus selects PrometheusRules.
    labels: {}
  dashboard:
    # Create a ConfigMap that holds a Grafana dashboard.
    enabled: false
    # The labels by which Grafana's sidecar finds dashboards.
    labels:
      grafana_dashboard: '1'

podDisruptionBudget:
  # Create a PodDisruptionBudget, so that a drain evicts only some of the replicas at once.
  enabled: false
  # How many replicas may be down, as a number or a percentage.
  maxUnavailable: 1

# For the controller's pods only: what a Job must reach depends on its chart.
networkPolicy:
  # Create a NetworkPolicy that lets in only scrapes, and lets out only requests to the API server.
  enabled: false
  # Who may reach `port`, as in an ingress rule's `from`. Empty means nobody; the kubelet's probes are not affected.
  metricsFrom: []
  apiServer:
    # Where the API server is, as in an egress rule's `to`. Empty means any address.
    to: []
    # Its ports. Most network plugins see the port behind the `kubernetes` Service.
    ports: [443, 6443]
  # Further egress rules, such as for DNS and the receivers of notifications.
  egress: []
