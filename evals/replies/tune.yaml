# Model-labelled. For working on the prompt.
- id: since
  entities:
    binary_sensor.utility_leak: ["off", Utility leak, moisture]
    person.ida: [not_home, Ida]
  watch: binary_sensor.utility_leak
  to: "on"
  alert: Utility leak is wet.
  reply: how long has that been
  says: ["{time}"]

- id: other_device
  entities:
    binary_sensor.patio_door: ["off", Patio door, door]
    sensor.hallway_temperature: ["14.5", Hallway temperature, "°C"]
    person.ida: [home, Ida]
  watch: binary_sensor.patio_door
  to: "on"
  alert: Patio door is open.
  reply: how cold is the hall now
  says: ['14[.,]5']

- id: close
  entities:
    cover.garage_door: [closed, Garage Door]
    person.ida: [not_home, Ida]
  watch: cover.garage_door
  to: open
  alert: The garage is open.
  allowed_services: [cover.close_cover]
  reply: shut it pls
  calls: cover.close_cover cover.garage_door

- id: only_asking
  entities:
    cover.garage_door: [closed, Garage Door]
    person.ida: [not_home, Ida]
    person.jon: [home, Jon]
  watch: cover.garage_door
  to: open
  alert: The garage is open.
  allowed_services: [cover.close_cover]
  reply: wer ist zuhause?
  says: [Jon, 'ist|Hause']

- id: not_allowed
  entities:
    switch.iron: ["off", Iron]
    person.ida: [not_home, Ida]
  watch: switch.iron
  to: "on"
  alert: The iron is on.
  reply: turn it off
  says: ["can.?not|can't|unable|not able|not allowed"]
