# For a Prometheus on the machine that runs compose.yaml.
global:
  scrape_interval: 5s # a drop may last only a minute
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: seckill
    static_configs:
      - targets: ["127.0.0.1:9464", "127.0.0.1:9465"]
