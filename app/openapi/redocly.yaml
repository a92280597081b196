# These are the recommended rules, with every warning raised to an error.
extends: [recommended-strict]

rules:
  # The project has no licence to name.
  info-license: off

# The update check has no setting here. The lint script in app/web/package.json turns it off.
telemetry: off
