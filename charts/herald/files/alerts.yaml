# The rules aggregate away the operator's pod, so that a change of leader does not reset an alert.
groups:
- name: herald
  rules:
  - alert: HeraldClusterNotReady
    expr: max by (namespace, cluster) (herald_cluster_ready) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Kafka cluster {{ $labels.namespace }}/{{ $labels.cluster }} is not ready.
      description: Run `herald status -n {{ $labels.namespace }} {{ $labels.cluster }}` to see what it waits for.
  - alert: HeraldAddressMismatch
    expr: max by (namespace, cluster, listener) (herald_address_mismatch) > 0
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: Brokers of {{ $labels.namespace }}/{{ $labels.cluster }} advertise an outdated address on {{ $labels.listener }}.
      description: Clients may fail. Run `herald status -n {{ $labels.namespace }} {{ $labels.cluster }}` to see why they have not restarted.
  - alert: HeraldAddressUnreachable
    # Only where the operator got through in the past day: a firewall may rightly keep it out for good.
    expr: >-
      max by (namespace, cluster, listener) (herald_address_unreachable)
      > min by (namespace, cluster, listener) (min_over_time(herald_address_unreachable[1d]))
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Addresses of {{ $labels.namespace }}/{{ $labels.cluster }} on {{ $labels.listener }} have stopped answering.
      description: That is the view from inside the cluster. Run `herald doctor` from where the clients are.
  - alert: HeraldListenerPending
    expr: max by (namespace, cluster, listener) (herald_listener_pending) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Listener {{ $labels.listener }} of {{ $labels.namespace }}/{{ $labels.cluster }} is waiting for an address.
      description: Run `herald status -n {{ $labels.namespace }} {{ $labels.cluster }}` to see which Service, route or node lacks one.
  - alert: HeraldRollBlocked
    expr: max by (namespace, cluster) (herald_roll_blocked) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Kafka cluster {{ $labels.namespace }}/{{ $labels.cluster }} needs a restart that is not safe.
      description: Its Progressing condition names the partitions or voters that are in the way.
  - alert: HeraldCertificateExpiring
    expr: min by (namespace, cluster, certificate) (herald_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: Certificate {{ $labels.certificate }} of {{ $labels.namespace }}/{{ $labels.cluster }} expires within a week.
      description: Renew it if it is your own. Otherwise look for a blocked roll or a paused cluster.
  - alert: HeraldReconcileErrors
    expr: sum by (namespace, cluster) (rate(herald_reconcile_errors_total[10m])) > 0
    for: 20m
    labels: {severity: warning}
    annotations:
      summary: Herald keeps failing to reconcile {{ $labels.namespace }}/{{ $labels.cluster }}.
      description: The operator's log has the errors.
  - alert: HeraldReconcileSlow
    expr: histogram_quantile(0.9, sum by (le) (rate(herald_reconcile_seconds_bucket[10m]))) > 2
    for: 20m
    labels: {severity: warning}
    annotations:
      summary: Herald is slow to react.
      description: One reconcile in ten takes over 2 s. Check the API server's latency and the operator's CPU.
  - alert: HeraldOperatorDown
    expr: absent(herald_reconcile_seconds_count)
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: No Herald operator is being scraped.
      description: Kafka keeps running, but addresses and certificates are not kept current.
