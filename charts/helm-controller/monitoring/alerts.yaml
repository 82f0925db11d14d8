# A Prometheus rule file. The chart replaces the `job` matcher with that of its own release.
groups:
  - name: helm-controller
    rules:
      - alert: HelmControllerHasNoLeader
        expr: >-
          max by (namespace, job) (helm_controller_leader{job="helm-controller"}) == 0
          or absent(helm_controller_leader{job="helm-controller"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of {{ $labels.job }} leads, so no HelmChart is reconciled.

      - alert: HelmControllerWatchDown
        expr: min by (namespace, job, source) (helm_controller_watch_up{job="helm-controller"}) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job }} cannot watch {{ $labels.source }}. Its log says why.'

      - alert: HelmControllerReconcileErrors
        expr: sum by (namespace, job) (rate(helm_controller_reconcile_errors_total{job="helm-controller"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Reconciles of {{ $labels.job }} keep failing. Its log names the charts.

      - alert: HelmControllerBacklog
        expr: max by (namespace, job) (helm_controller_jobs_queued{job="helm-controller"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: HelmCharts keep waiting for a slot of {{ $labels.job }}. Raise maxConcurrentJobs.

      - alert: HelmChartStalled
        expr: max by (chart_namespace, chart) (helm_controller_chart_stalled{job="helm-controller"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} will not be retried. Its status says why.

      - alert: HelmChartNotReady
        expr: >-
          max by (chart_namespace, chart) (helm_controller_chart_ready{job="helm-controller"}) == 0
          unless on (chart_namespace, chart) helm_controller_chart_ignored{job="helm-controller"}
          unless on (chart_namespace, chart) helm_controller_chart_stalled{job="helm-controller"}
          unless on (chart_namespace, chart) helm_controller_chart_plan_age_seconds{job="helm-controller"}
          unless on (chart_namespace, chart) helm_controller_chart_awaiting_window{job="helm-controller"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} is not Ready. Its status says why.

      - alert: HelmChartUnhealthy
        expr: max by (chart_namespace, chart) (helm_controller_chart_healthy{job="helm-controller"}) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} has a workload that is down.

      - alert: HelmChartDrifted
        expr: max by (chart_namespace, chart) (helm_controller_chart_drifted{job="helm-controller"}) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} has drifted.

      - alert: HelmChartCheckFailing
        expr: max by (chart_namespace, chart) (helm_controller_chart_check_failed{job="helm-controller"})
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} has failed its last check.

      - alert: HelmChartCheckOverdue
        expr: max by (chart_namespace, chart) (helm_controller_chart_check_overdue{job="helm-controller"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} is not being checked.

      - alert: HelmChartPlanWaiting
        expr: max by (chart_namespace, chart) (helm_controller_chart_plan_age_seconds{job="helm-controller"}) > 86400
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: HelmChart {{ $labels.chart_namespace }}/{{ $labels.chart }} has waited a day for approval.

      - alert: HelmControllerNotificationsLost
        expr: >-
          sum by (namespace, job, receiver)
          (increase(helm_controller_notifications_total{job="helm-controller",result!="sent"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job }} could not notify {{ $labels.receiver }}. Its log says why.'
