# For 'promtool test rules'. Every alert fires for the region Ill, and none for Well.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'heartland_time_dilation_ratio{region="Ill"}', values: 0.5x20}
      - {series: 'heartland_time_dilation_ratio{region="Well"}', values: 1x18 0.8 1}
      - {series: 'heartland_tick_in_progress_seconds{region="Ill"}', values: 0+60x20}
      - {series: 'heartland_tick_in_progress_seconds{region="Well"}', values: 0.05x20}
      - {series: 'heartland_save_lag_seconds{region="Ill"}', values: 0+60x20}
      - {series: 'heartland_save_lag_seconds{region="Well"}', values: 0.2x20}
      - {series: 'heartland_shedding_level{region="Ill"}', values: 1x20}
      - {series: 'heartland_shedding_level{region="Well"}', values: 0x15 1x4}
      - {series: 'heartland_tick_overruns_total{region="Ill"}', values: 0+60x20}
      - {series: 'heartland_tick_overruns_total{region="Well"}', values: 0+1x20}
      - {series: 'heartland_tick_duration_seconds_count{region="Ill"}', values: 0+660x20}
      - {series: 'heartland_tick_duration_seconds_count{region="Well"}', values: 0+660x20}
      - {series: 'heartland_system_over_budget_total{region="Ill",system="collision"}', values: 0+60x20}
      - {series: 'heartland_system_over_budget_total{region="Well",system="collision"}', values: 0+6x20}
      - {series: 'heartland_system_duration_seconds_count{region="Ill",system="collision"}', values: 0+660x20}
      - {series: 'heartland_system_duration_seconds_count{region="Well",system="collision"}', values: 0+660x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: HeartlandRegionDilated
        exp_alerts:
          - exp_labels: {region: Ill, severity: critical}
            exp_annotations:
              summary: "Ill runs slower than real time"
              description: Run 'heartland profile --last 30s' to see the system, the place and the owner.
      - eval_time: 20m
        alertname: HeartlandTickHangs
        exp_alerts:
          - exp_labels: {region: Ill, severity: critical}
            exp_annotations:
              summary: "A tick of Ill hangs"
              description: The host's log has its stack, under 'a tick hangs'.
      - eval_time: 20m
        alertname: HeartlandSaveLags
        exp_alerts:
          - exp_labels: {region: Ill, severity: critical}
            exp_annotations:
              summary: "Changes to Ill are not reaching the disk"
              description: The disk is full, failing or too slow. /readyz and the host's log say if saving fails.
      - eval_time: 20m
        alertname: HeartlandRegionSheds
        exp_alerts:
          - exp_labels: {region: Ill, severity: warning}
            exp_annotations:
              summary: "Ill sends distant updates less often"
              description: It is near the end of its tick budget, and will dilate next.
      - eval_time: 20m
        alertname: HeartlandTicksOverrun
        exp_alerts:
          - exp_labels: {region: Ill, severity: warning}
            exp_annotations:
              summary: "Over 2% of the ticks of Ill overrun"
              description: Run 'heartland profile --min 90ms' to see only the long ticks.
      - eval_time: 20m
        alertname: HeartlandSystemOverBudget
        exp_alerts:
          - exp_labels: {region: Ill, severity: warning, system: collision}
            exp_annotations:
              summary: "collision is often over its budget in Ill"
              description: Run 'heartland profile' to see what its time goes on.
