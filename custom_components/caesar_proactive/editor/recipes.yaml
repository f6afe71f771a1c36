# The suggestions, which the manual's recipes print too. Their words are in the
# translations, as recipe_<id>_name, _about, _prompt and _alert.
# Each fits a home that has an entity of the classes or globs that it selects.
# `picks` fills a key with the home's entities of a domain and, perhaps, a class.
leak:
  trigger:
    device_class: moisture
    to: "on"
    critical: true
    alert: {clear: true}
smoke:
  trigger:
    device_class: [smoke, carbon_monoxide, gas]
    to: "on"
    critical: true
    alert: {clear: true}
    ring_seconds: 120
doorbell:
  picks: {entity_id: [event, doorbell], cameras: [camera]}
  trigger:
    cooldown_seconds: 30
    alert: {}
door_left_open:
  trigger:
    device_class: [door, garage_door]
    to: "on"
    for_seconds: 900
    alert: {send: on_failure, clear: true}
low_batteries:
  trigger:
    device_class: battery
    below: 15
    for_seconds: 3600
    group_seconds: 600
offline:
  trigger:
    entity_id: [light.*, switch.*, binary_sensor.*]
    to: unavailable
    for_seconds: 900
    group_seconds: 120
morning_brief:
  mentions: [weather, calendar, todo]
  trigger:
    cron: "0 7 * * *"
