# Model-labelled. The tune half is for working on the drafter; the test half is not.
# An event is "[DAY] [HH:MM] [states before >] change [for MINUTES]", by object id, at
# noon on a Wednesday unless it says otherwise. A mapping is a webhook's body.
tune:
  - say: Tell me if the freezer is warmer than -12 for half an hour
    wakes: [freezer_temperature=-5 for 40, freezer_temperature=-11 for 31]
    quiet: [freezer_temperature=-5 for 10, freezer_temperature=-15, fridge_temperature=9]
  - say: Warn me when there is a water leak
    wakes: [basement_leak=on, laundry_leak=on]
    quiet: [laundry_leak=on > laundry_leak=off, hall_smoke=on]
  - say: Let me know if the front door opens while nobody is home
    wakes: [anna=not_home ben=not_home clara=not_home > front_door=on, anna=work ben=not_home clara=school > front_door=on]
    quiet: [anna=not_home > front_door=on, front_door=on, anna=not_home ben=not_home clara=not_home > back_door=on]
  - say: Tell me if there is motion in the office while the alarm is armed
    wakes: [house_alarm=armed_away > office_motion=on, house_alarm=armed_night > office_motion=on]
    quiet: [office_motion=on, house_alarm=armed_away > hall_motion=on]
  - say: Notify me when any battery is below 15%
    wakes: [shed_sensor_battery=10, hall_sensor_battery=14]
    quiet: [hall_sensor_battery=40, car_charge=10]
  - say: Remind me if the garage door is open for more than 10 minutes
    wakes: [garage_door=open for 15, garage_door=open for 60]
    quiet: [garage_door=open for 5, garage_window=on for 30]
  - say: When the dishwasher has finished, tell me
    wakes: [dishwasher=running > dishwasher=finished, dishwasher=finished]
    quiet: [dishwasher=running, washing_machine_power=0]
  - say: Every day at 22:00, tell me if the back door is unlocked
    wakes: ["22:00 back_door_lock=unlocked >", "sun 22:00 back_door_lock=unlocked >"]
    quiet: ["22:00", "22:00 front_door_lock=unlocked >", "10:00 back_door_lock=unlocked >"]
  - say: Tell me when Clara comes home on weekdays
    wakes: [clara=school > clara=home, fri clara=not_home > clara=home]
    quiet: [sat clara=not_home > clara=home, ben=not_home > ben=home, clara=not_home]
  - say: Alert me if the house uses more than 5 kW
    wakes: [house_power=5200, house_power=9000]
    quiet: [house_power=900, solar_power=5500]
  - say: Tell me if the shed door opens at night, unless guest mode is on
    wakes: ["23:30 shed_door=on", "03:00 shed_door=on"]
    quiet: [shed_door=on, "23:30 guest_mode=on > shed_door=on"]
  - say: Warn me urgently if there is smoke or carbon monoxide
    wakes: [hall_smoke=on, attic_smoke=on, boiler_carbon_monoxide=on]
    quiet: [hall_motion=on, hall_smoke=on > hall_smoke=off]
  - say: Tell me if the iron is on and nobody is home
    wakes: [anna=not_home ben=not_home clara=not_home > iron=on, iron=on anna=not_home ben=not_home > clara=not_home]
    quiet: [iron=on, anna=not_home ben=not_home > clara=not_home]
  - say: Let me know when the bathroom humidity goes above 75
    wakes: [bathroom_humidity=80, bathroom_humidity=76]
    quiet: [bathroom_humidity=70, bedroom_humidity=80]
  - say: Tell me if the backup fails
    body: {job: nightly, status: ok, seconds: 310}
    wakes: [{job: nightly, status: failed, seconds: 4}, {job: weekly, status: error, seconds: 1}]
    quiet: [{job: nightly, status: ok, seconds: 200}, {job: weekly, status: ok, seconds: 900}]
  - say: Tell me when the disk usage is over 90
    body: {host: nas, disk_usage: 41, cpu: 12}
    wakes: [{host: nas, disk_usage: 95, cpu: 3}, {host: pi, disk_usage: 91, cpu: 3}]
    quiet: [{host: nas, disk_usage: 60, cpu: 99}, {host: nas, disk_usage: 12, cpu: 1}]
  - say: Tell me if the wind is above 40 km/h while the awning is open
    wakes: [awning=open > wind_speed=55, awning=open > wind_speed=41]
    quiet: [wind_speed=55, awning=open > wind_speed=25]
  - say: Tell me when the internet goes down
    wakes: [internet=off, "03:00 internet=off"]
    quiet: [internet=off > internet=on, printer=jammed]
  - say: Sag mir, wenn die Boiler pressure unter 1 bar fällt
    wakes: [boiler_pressure=0.6, boiler_pressure=0.9]
    quiet: [boiler_pressure=1.4, oil_tank_level=0.5]
  - say: Tell me if a window is left open for an hour
    wakes: [attic_window=on for 70, skylight=on for 90]
    quiet: [attic_window=on for 20, front_door=on for 90]
  - say: Let me know if the front door or the patio door opens between 23:00 and 5:00
    wakes: ["23:30 front_door=on", "04:00 patio_door=on"]
    quiet: [front_door=on, "23:30 back_door=on"]
  - say: Tell me when Ben leaves
    wakes: [ben=not_home, ben=work]
    quiet: [anna=not_home, ben=not_home > ben=home]
test:
  - say: Warn me if the fridge gets warmer than 8 degrees for 20 minutes
    wakes: [fridge_temperature=11 for 25, fridge_temperature=9 for 60]
    quiet: [fridge_temperature=11 for 5, fridge_temperature=6, freezer_temperature=9]
  - say: I want to know when the letterbox is opened
    wakes: [letterbox=on, "sat 08:00 letterbox=on"]
    quiet: [letterbox=on > letterbox=off, garden_gate=on]
  - say: Tell me if the back door opens while the alarm is armed
    wakes: [house_alarm=armed_home > back_door=on, house_alarm=armed_away > back_door=on]
    quiet: [back_door=on, house_alarm=armed_away > front_door=on]
  - say: Let me know if there is movement in the garage when no one is home
    wakes: [anna=not_home ben=not_home clara=not_home > garage_motion=on, anna=work ben=work clara=school > garage_motion=on]
    quiet: [garage_motion=on, anna=work ben=work > garage_motion=on, anna=work ben=work clara=school > hall_motion=on]
  - say: Notify me when the oil tank drops below 20 percent
    wakes: [oil_tank_level=19, oil_tank_level=5]
    quiet: [oil_tank_level=35, water_softener_salt=10]
  - say: If the nursery is colder than 17, wake me
    wakes: [nursery_temperature=16, "03:00 nursery_temperature=12"]
    quiet: [nursery_temperature=18, nursery_humidity=15, attic_temperature=10]
  - say: Tell me if the fridge door has been open for two minutes
    wakes: [fridge_door=on for 3, fridge_door=on for 30]
    quiet: [fridge_door=on for 1, front_door=on for 10]
  - say: Every weekday at 7:30, tell me if the outdoor temperature is below 3
    wakes: ["07:30 outdoor_temperature=1 >", "mon 07:30 outdoor_temperature=-6 >"]
    quiet: ["07:30", "sat 07:30 outdoor_temperature=1 >", "12:00 outdoor_temperature=1 >"]
  - say: Send me a message when the printer jams
    wakes: [printer=jammed, printer=printing > printer=jammed]
    quiet: [printer=printing, printer=jammed > printer=ready]
  - say: Alert me if any smoke detector goes off
    wakes: [hall_smoke=on, attic_smoke=on]
    quiet: [hall_smoke=on > hall_smoke=off, hall_motion=on]
  - say: Tell me when the CO2 in the office is above 1200 ppm, but only on weekdays
    wakes: [office_co2=1400, fri office_co2=1250]
    quiet: [sun office_co2=1400, office_co2=900, bedroom_co2=1500]
  - say: Warn me if the front door is unlocked after 11 pm
    wakes: ["23:30 front_door_lock=unlocked", "01:00 front_door_lock=unlocked"]
    quiet: [front_door_lock=unlocked, "23:30 back_door_lock=unlocked"]
  - say: Let me know when Anna gets home
    wakes: [anna=not_home > anna=home, anna=work > anna=home]
    quiet: [anna=not_home, ben=not_home > ben=home]
  - say: Tell me if the sump pump runs for more than 15 minutes
    wakes: [sump_pump=on for 20, sump_pump=on for 90]
    quiet: [sump_pump=on for 4, coffee_machine=on for 30]
  - say: Tell me when the car is charged to at least 80%
    wakes: [car_charge=80, car_charge=93]
    quiet: [car_charge=79, garage_sensor_battery=70 > garage_sensor_battery=90]
  - say: Notify me if the garden gate opens, unless Ben is home
    wakes: [ben=not_home > garden_gate=on, ben=work anna=work > garden_gate=on]
    quiet: [garden_gate=on, anna=not_home > garden_gate=on]
  - say: Tell me if the kitchen sink is leaking
    wakes: [kitchen_sink_leak=on, "02:00 kitchen_sink_leak=on"]
    quiet: [kitchen_sink_leak=on > kitchen_sink_leak=off, kitchen_motion=on]
  - say: Let me know when the robot vacuum reports an error
    wakes: [robot_vacuum=cleaning > robot_vacuum=error, robot_vacuum=error]
    quiet: [robot_vacuum=cleaning, robot_vacuum=cleaning > robot_vacuum=docked]
  - say: Tell me if the skylight is open and the attic heater is on
    wakes: [attic_heater=on > skylight=on, skylight=on > attic_heater=on]
    quiet: [skylight=on, attic_heater=on]
  - say: Tell me when the solar panels make more than 3 kW
    wakes: [solar_power=3400, solar_power=5000]
    quiet: [solar_power=800, house_power=4000]
  - say: Tell me only if the monitor is down
    body: {monitor: {name: NAS}, state: down, ping: 0}
    wakes: [{monitor: {name: Router}, state: down, ping: 0}, {monitor: {name: NAS}, state: down, ping: 3}]
    quiet: [{monitor: {name: NAS}, state: up, ping: 12}, {monitor: {name: Pi}, state: up, ping: 2}]
  - say: Tell me if the amount is over 500
    body: {shop: Bakery, amount: 12.5, card: 4411}
    wakes: [{shop: Garage, amount: 740, card: 4411}, {shop: Airline, amount: 501, card: 12}]
    quiet: [{shop: Bakery, amount: 9, card: 4411}, {shop: Garage, amount: 499, card: 9000}]
  - say: Warne mich, wenn die Aquarium Temperatur länger als 10 Minuten über 29 Grad liegt
    wakes: [aquarium_temperature=31 for 15, aquarium_temperature=29.5 for 60]
    quiet: [aquarium_temperature=31 for 3, aquarium_temperature=27]
  - say: Remind me to water the ficus when its soil moisture falls under 20
    wakes: [ficus_soil_moisture=15, ficus_soil_moisture=19]
    quiet: [ficus_soil_moisture=30, office_humidity=15]
  - say: Tell me if there is motion on the driveway at night while holiday mode is on
    wakes: ["23:30 holiday_mode=on > driveway_motion=on", "02:00 holiday_mode=on > driveway_motion=on"]
    quiet: ["23:30 driveway_motion=on", holiday_mode=on > driveway_motion=on]
  - say: Tell me if the basement or the laundry is more humid than 70%
    wakes: [basement_humidity=80, laundry_humidity=75]
    quiet: [basement_humidity=60, bathroom_humidity=85]
