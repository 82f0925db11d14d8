apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "helm-controller.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-controller.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.bootstrap.enabled }}
  # On a single node, a new pod cannot start until the old one has given up the host's port.
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  {{- end }}
  selector:
    matchLabels:
      {{- include "helm-controller.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "helm-controller.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "helm-controller.fullname" . }}
      enableServiceLinks: false
      {{- if .Values.bootstrap.enabled }}
      hostNetwork: true
      dnsPolicy: Default
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: {{ include "helm-controller.image" (list . .Values.image) }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: WATCH_NAMESPACE
              value: {{ include "helm-controller.watchNamespaces" . | quote }}
            - name: WATCH_WORKLOADS
              value: {{ .Values.workloads.watch | quote }}
            - name: WORKLOAD_NAMESPACES
              value: {{ .Values.workloads.namespaces | join "," | quote }}
            - name: JOB_IMAGE
              value: {{ include "helm-controller.image" (list . .Values.jobImage) }}
            - name: JOB_SERVICE_ACCOUNT
              value: {{ .Values.runner.serviceAccountName | quote }}
            - name: HELM_TIMEOUT
              value: {{ .Values.helmTimeout | quote }}
            - name: MIN_INTERVAL
              value: {{ .Values.minInterval | quote }}
            - name: MAX_CONCURRENT_JOBS
              value: {{ .Values.maxConcurrentJobs | quote }}
            - name: STABLE_REPO_URL
              value: {{ .Values.stableRepoURL | quote }}
            - name: DEFAULT_DELETION_POLICY
              value: {{ .Values.defaultDeletionPolicy | quote }}
            - name: DEFAULT_APPROVAL
              value: {{ .Values.defaultApproval | quote }}
            - name: CLUSTER_VARIABLES
              value: {{ .Release.Namespace }}/{{ include "helm-controller.fullname" . }}-variables
            - name: JOB_DEFAULTS
              value: {{ .Values.job | toJson | quote }}
            - name: JOB_USER
              value: {{ .Values.jobUser | default (.Capabilities.APIVersions.Has "security.openshift.io/v1" | ternary "Assigned" "Fixed") }}
            - name: BOOTSTRAP_API_SERVER
              value: {{ .Values.bootstrap.apiServer | quote }}
            - name: ALLOWED_SERVICE_ACCOUNTS
              value: {{ .Values.limits.serviceAccounts | join "," | quote }}
            - name: ALLOWED_JOB_IMAGES
              value: {{ .Values.limits.jobImages | join "," | quote }}
            - name: ALLOWED_JOB_KEYS
              value: {{ .Values.limits.jobKeys | join "," | quote }}
            - name: PRIVILEGED_NAMESPACES
              value: {{ .Values.limits.privilegedNamespaces | join "," | quote }}
            - name: CHART_SELECTOR
              value: {{ .Values.chartSelector | quote }}
            - name: NOTIFICATIONS
              value: {{ .Values.notifications.receivers | default list | toJson | quote }}
            - name: NOTIFICATION_DELAY
              value: {{ .Values.notifications.delay | quote }}
            - name: LEASE_NAME
              value: {{ include "helm-controller.fullname" . }}
            - name: LEASE_NAMESPACE
              value: {{ .Release.Namespace | quote }}
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: LOG_LEVEL
              value: {{ .Values.logLevel | quote }}
            - name: LISTEN_PORT
              value: {{ .Values.port | quote }}
            {{- with and .Values.bootstrap.enabled .Values.bootstrap.apiServer }}
            - name: KUBERNETES_SERVICE_HOST
              value: {{ regexReplaceAll ":[0-9]+$" . "" | trimAll "[]" | quote }}
            - name: KUBERNETES_SERVICE_PORT
              value: {{ regexFind "[0-9]+$" . | quote }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.port }}
          # Probes every second until the controller is up, so that a rollout does not wait out a long period.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- if or .Values.bootstrap.enabled .Values.tolerations }}
      tolerations:
        {{- if .Values.bootstrap.enabled }}
        - { operator: Exists, key: node.kubernetes.io/not-ready }
        - { operator: Exists, key: node.kubernetes.io/network-unavailable }
        - { operator: Exists, key: node.cloudprovider.kubernetes.io/uninitialized }
        - { operator: Exists, key: node-role.kubernetes.io/control-plane }
        - { operator: Exists, key: node-role.kubernetes.io/etcd }
        - { operator: Exists, key: CriticalAddonsOnly }
        {{- end }}
        {{- with .Values.tolerations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
