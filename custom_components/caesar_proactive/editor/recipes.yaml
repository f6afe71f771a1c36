# The suggestions, which the manual's recipes print too. Their words are in the
# translations, as recipe_<id>_name, _about, _alert and _prompt.
# `suggestions.py` says which entities each fits, and fills them in.
# Every alert is sent first, so that none waits for a model's word.
leak:
  device_class: moisture
  to: "on"
  critical: true
  alert: {clear: true}
smoke:
  device_class: [smoke, carbon_monoxide, gas]
  to: "on"
  critical: true
  alert: {clear: true}
  ring_seconds: 120
doorbell:
  cooldown_seconds: 30
  alert: {}
door_left_open:
  device_class: [door, garage_door]
  to: "on"
  for_seconds: 900
  alert: {clear: true}
cover_left_open:
  # A door that sticks on its way is still open.
  to: [open, opening, closing]
  for_seconds: 900
  alert: {}
low_batteries:
  device_class: battery
  below: 15
  for_seconds: 3600
  group_seconds: 600
  alert: {}
battery_warnings:
  device_class: battery
  to: "on"
  for_seconds: 3600
  group_seconds: 600
  alert: {}
offline:
  to: unavailable
  for_seconds: 900
  group_seconds: 120
  alert: {}
morning_brief:
  cron: "0 7 * * *"
