# For `promtool test rules`. Each case lists every alert that fires at that time.
rule_files: [alerts.yaml]
tests:
- name: a healthy cluster, and a listener that the operator never could reach
  interval: 1m
  input_series:
  - {series: 'herald_cluster_ready{namespace="n", cluster="c"}', values: 1x60}
  - {series: 'herald_address_mismatch{namespace="n", cluster="c", listener="l"}', values: 0x60}
  - {series: 'herald_address_unreachable{namespace="n", cluster="c", listener="l"}', values: 3x60}
  - {series: 'herald_listener_pending{namespace="n", cluster="c", listener="l"}', values: 0x60}
  - {series: 'herald_roll_blocked{namespace="n", cluster="c"}', values: 0x60}
  - {series: 'herald_certificate_expiry_timestamp_seconds{namespace="n", cluster="c", certificate="x"}', values: 700000x60}
  - {series: 'herald_reconcile_errors_total{namespace="n", cluster="c"}', values: 0x40 1x20}
  - {series: 'herald_reconcile_seconds_bucket{le="0.1"}', values: 0+5x60}
  - {series: 'herald_reconcile_seconds_bucket{le="+Inf"}', values: 0+5x60}
  - {series: herald_reconcile_seconds_count, values: 0+5x60}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1h, exp_samples: []}

- name: every fault, across a change of leader
  interval: 1m
  input_series:
  - {series: 'herald_cluster_ready{namespace="n", cluster="c", pod="old"}', values: 0x54 stale}
  - {series: 'herald_cluster_ready{namespace="n", cluster="c", pod="new"}', values: _x55 0x5}
  - {series: 'herald_address_mismatch{namespace="n", cluster="c", listener="l"}', values: 1x60}
  - {series: 'herald_address_unreachable{namespace="n", cluster="c", listener="l"}', values: 0x30 1x30}
  - {series: 'herald_listener_pending{namespace="n", cluster="c", listener="l"}', values: 1x60}
  - {series: 'herald_roll_blocked{namespace="n", cluster="c"}', values: 1x60}
  - {series: 'herald_certificate_expiry_timestamp_seconds{namespace="n", cluster="c", certificate="x"}', values: 600000x60}
  - {series: 'herald_reconcile_errors_total{namespace="n", cluster="c"}', values: 0+1x60}
  - {series: 'herald_reconcile_seconds_bucket{le="2.5"}', values: 0x60}
  - {series: 'herald_reconcile_seconds_bucket{le="+Inf"}', values: 0+5x60}
  - {series: herald_reconcile_seconds_count, values: 0+5x60}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m, exp_samples: []}
  - expr: count by (alertname, namespace, cluster, listener, certificate) (ALERTS{alertstate="firing"})
    eval_time: 1h
    exp_samples:
    - {value: 1, labels: '{alertname="HeraldClusterNotReady", namespace="n", cluster="c"}'}
    - {value: 1, labels: '{alertname="HeraldAddressMismatch", namespace="n", cluster="c", listener="l"}'}
    - {value: 1, labels: '{alertname="HeraldAddressUnreachable", namespace="n", cluster="c", listener="l"}'}
    - {value: 1, labels: '{alertname="HeraldListenerPending", namespace="n", cluster="c", listener="l"}'}
    - {value: 1, labels: '{alertname="HeraldRollBlocked", namespace="n", cluster="c"}'}
    - {value: 1, labels: '{alertname="HeraldCertificateExpiring", namespace="n", cluster="c", certificate="x"}'}
    - {value: 1, labels: '{alertname="HeraldReconcileErrors", namespace="n", cluster="c"}'}
    - {value: 1, labels: '{alertname="HeraldReconcileSlow"}'}

- name: no operator
  interval: 1m
  input_series:
  - {series: herald_reconcile_seconds_count, values: 0+5x10 stale}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 30m
    exp_samples: [{value: 1, labels: '{alertname="HeraldOperatorDown"}'}]
