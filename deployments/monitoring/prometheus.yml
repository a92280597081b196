# Configures a Prometheus on the same machine as the containers of compose.yaml.
global:
  scrape_interval: 5s # A drop may last only a minute.
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: seckill
    static_configs:
      - targets: ["127.0.0.1:9464", "127.0.0.1:9465"]
