# Prometheus alert rules for Heartland. Name this file under rule_files.
groups:
  - name: heartland
    rules:
      - alert: HeartlandRegionDilated
        expr: avg_over_time(heartland_time_dilation_ratio[2m]) < 0.9
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.region }} runs slower than real time"
          description: Run 'heartland profile --last 30s' to see the system, the place and the owner.
      - alert: HeartlandTickHangs
        expr: heartland_tick_in_progress_seconds > 10
        labels: {severity: critical}
        annotations:
          summary: "A tick of {{ $labels.region }} hangs"
          description: The host's log has its stack, under 'a tick hangs'.
      - alert: HeartlandSaveLags
        expr: heartland_save_lag_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Changes to {{ $labels.region }} are not reaching the disk"
          description: The disk is full, failing or too slow. /readyz and the host's log say if saving fails.
      - alert: HeartlandRegionSheds
        expr: heartland_shedding_level > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.region }} sends distant updates less often"
          description: It is near the end of its tick budget, and will dilate next.
      - alert: HeartlandTicksOverrun
        expr: rate(heartland_tick_overruns_total[5m]) / rate(heartland_tick_duration_seconds_count[5m]) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 2% of the ticks of {{ $labels.region }} overrun"
          description: Run 'heartland profile --min 90ms' to see only the long ticks.
      - alert: HeartlandSystemOverBudget
        expr: rate(heartland_system_over_budget_total[5m]) / rate(heartland_system_duration_seconds_count[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.system }} is often over its budget in {{ $labels.region }}"
          description: Run 'heartland profile' to see what its time goes on.
