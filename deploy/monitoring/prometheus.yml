# Add these to your Prometheus config. Paths are relative to it.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: dutyroom
    scrape_interval: 15s
    authorization:
      credentials_file: dutyroom-metrics-token # Holds monitoring.metrics_token
    static_configs:
      # Every gateway and every worker's health_port, each by its own address and not through a load balancer.
      - targets: ["127.0.0.1:8787"]
