# Model-labelled sentences for working on the drafter. events.py explains the events.
homes:
  cottage:
    language: en
    entities: |
      binary_sensor|Front door|off|door
      binary_sensor|Kitchen door|off|door
      binary_sensor|Side gate|off|opening
      binary_sensor|Bedroom window|off|window
      binary_sensor|Utility room leak|off|moisture
      binary_sensor|Landing smoke alarm|off|smoke
      binary_sensor|Porch motion|off|motion
      sensor|Greenhouse temperature|19|temperature|°C
      sensor|Lounge temperature|20|temperature|°C
      sensor|Outside temperature|11|temperature|°C
      sensor|Bathroom humidity|52|humidity|%
      sensor|Front door lock battery|74|battery|%
      sensor|Thermostat battery|88|battery|%
      sensor|Washing machine|idle|idle,washing,spinning,done
      sensor|Tumble dryer|idle|idle,drying,done
      cover|Garage door|closed|garage
      lock|Front door lock|locked
      switch|Towel rail|off
      switch|Electric blanket|off
      light|Porch light|off
      light|Lounge light|off
      person|Priya|home
      person|Tom|home
      person|Maisie|home
      sun|Sun|above_horizon
  reihenhaus:
    language: de
    entities: |
      binary_sensor|Haustür|off|door
      binary_sensor|Terrassentür|off|door
      binary_sensor|Badfenster|off|window
      binary_sensor|Küchenfenster|off|window
      binary_sensor|Dachfenster|off|window
      binary_sensor|Wassermelder Keller|off|moisture
      binary_sensor|Rauchmelder Flur|off|smoke
      binary_sensor|Bewegung Garten|off|motion
      binary_sensor|Briefkasten|off|opening
      sensor|Außentemperatur|12|temperature|°C
      sensor|Temperatur Wohnzimmer|21|temperature|°C
      sensor|Temperatur Bad|22|temperature|°C
      sensor|Luftfeuchtigkeit Keller|55|humidity|%
      sensor|Heizungsdruck|1.7|pressure|bar
      sensor|PV Leistung|600|power|W
      sensor|Hausspeicher Ladestand|62|battery|%
      sensor|Waschmaschine|aus|aus,läuft,fertig
      sensor|Spülmaschine|aus|aus,läuft,fertig
      cover|Garagentor|closed|garage
      lock|Haustürschloss|locked
      light|Licht Keller|off
      switch|Kaffeemaschine|off
      person|Katrin|home
      person|Jörg|home
      person|Lena|home
      sun|Sonne|above_horizon
  pavillon:
    language: fr
    entities: |
      binary_sensor|Porte d'entrée|off|door
      binary_sensor|Porte du frigo|off|door
      binary_sensor|Baie vitrée|off|door
      binary_sensor|Velux|off|window
      binary_sensor|Fenêtre chambre|off|window
      binary_sensor|Fuite chauffe-eau|off|moisture
      binary_sensor|Détecteur de fumée|off|smoke
      binary_sensor|Mouvement salon|off|motion
      binary_sensor|Pluie|off|moisture
      sensor|Température congélateur|-19|temperature|°C
      sensor|Température chambre bébé|19.5|temperature|°C
      sensor|Température salon|20|temperature|°C
      sensor|Température extérieure|13|temperature|°C
      sensor|Puissance Linky|900|power|W
      sensor|Pile détecteur de fumée|81|battery|%
      sensor|Niveau granulés|65||%
      sensor|Lave-vaisselle|arrêt|arrêt,lavage,séchage,terminé
      cover|Portail|closed|gate
      cover|Porte de garage|closed|garage
      lock|Serrure entrée|locked
      alarm_control_panel|Alarme|disarmed
      light|Lumière terrasse|off
      person|Camille|home
      person|Julien|home
      person|Inès|home
      sun|Soleil|above_horizon
  adosado:
    language: es
    entities: |
      binary_sensor|Puerta principal|off|door
      binary_sensor|Puerta del trastero|off|door
      binary_sensor|Ventana salón|off|window
      binary_sensor|Ventana dormitorio|off|window
      binary_sensor|Fuga fregadero|off|moisture
      binary_sensor|Detector de gas|off|gas
      binary_sensor|Movimiento patio|off|motion
      sensor|Temperatura salón|23|temperature|°C
      sensor|Temperatura dormitorio|22|temperature|°C
      sensor|Temperatura exterior|24|temperature|°C
      sensor|Humedad baño|50|humidity|%
      sensor|Velocidad del viento|8|wind_speed|km/h
      sensor|Precio de la luz|0.17||€/kWh
      sensor|Batería cerradura|77|battery|%
      sensor|Batería coche|58|battery|%
      sensor|Lavadora|parada|parada,lavando,centrifugando,terminada
      cover|Toldo|closed|awning
      cover|Puerta del garaje|closed|garage
      lock|Cerradura|locked
      switch|Aire acondicionado|off
      switch|Estufa baño|off
      light|Luz cocina|off
      person|Marta|home
      person|Íñigo|home
      person|Lucía|home
      sun|Sol|above_horizon
sentences:
  # English, large
  - say: Tell me if there's motion in the office, except on weekends
    home: large
    language: en
    wakes: [office_motion=on, "fri 21:00 office_motion=on", "mon 06:00 office_motion=on"]
    quiet: ["sat office_motion=on", "sun 15:00 office_motion=on", kitchen_motion=on]
  - say: let me know when the dishwasher is done but not at night
    home: large
    language: en
    wakes: ["13:00 dishwasher=running > dishwasher=finished", "sat 17:00 dishwasher=running > dishwasher=finished"]
    quiet: ["02:00 dishwasher=running > dishwasher=finished", "13:00 dishwasher=running"]
  - say: It's not urgent, but I'd like to know if the basement humidity stays over 70% for two hours
    home: large
    language: en
    wakes: [basement_humidity=76 for 150, "sun 09:00 basement_humidity=85 for 200"]
    quiet: [basement_humidity=76 for 60, basement_humidity=66 for 200, bathroom_humidity=85 for 200]
    critical: false
  - say: tell me when we run out of salt
    home: large
    language: en
    wakes: [water_softener_salt=0, "sat 10:00 water_softener_salt=30 > water_softener_salt=0"]
    quiet: [water_softener_salt=45, water_softener_salt=0 > water_softener_salt=100, oil_tank_level=0]
  - say: Warn me if the nursery gets above 80 F
    home: large
    language: en
    wakes: [nursery_temperature=28, "02:00 nursery_temperature=31"]
    quiet: [nursery_temperature=25, nursery_temperature=15, attic_temperature=33]
  - say: driveway motion, at most once an hour
    home: large
    language: en
    wakes: [driveway_motion=on, driveway_motion=on again 90]
    quiet: [driveway_motion=on for 5 again 20, driveway_motion=on for 5 again 40, garage_motion=on]
  - say: patio door left open 10 minutes
    home: large
    language: en
    wakes: [patio_door=on for 13, "sat 20:00 patio_door=on for 40"]
    quiet: [patio_door=on for 6, back_door=on for 30, patio_door=on > patio_door=off]
  - say: If any of the leak sensors gets wet wake me up, that's an emergency!
    home: large
    language: en
    wakes: ["03:00 basement_leak=on for 2", kitchen_sink_leak=on for 2, "sun laundry_leak=on for 2"]
    quiet: [bathroom_humidity=80, ficus_soil_moisture=75]
    critical: true
  - say: front door opens while nobodys home
    home: large
    language: en
    wakes: [anna=not_home ben=not_home clara=not_home > front_door=on, "sat 02:00 anna=not_home ben=not_home clara=not_home > front_door=on"]
    quiet: [front_door=on, anna=not_home ben=not_home > front_door=on, clara=not_home > front_door=on]
  - say: Remind me on the first of each month at 9am to read the meters
    home: large
    language: en
    wakes: ["day1 09:00", "day1 09:00 anna=not_home >"]
    quiet: ["day15 09:00", "day2 09:00", "day1 21:00"]
  # English, small
  - say: Monday to Friday at 7 remind me to pack Maisie's lunch for school
    home: cottage
    language: en
    wakes: ["mon 07:00", "wed 07:00", "fri 07:00"]
    quiet: ["sat 07:00", "sun 07:00", "wed 12:00"]
  - say: If the garage door is still open at 7 in the evening, give me a nudge
    home: cottage
    language: en
    wakes: ["19:00 garage_door=open >", "sun 19:00 garage_door=open >"]
    quiet: ["19:00", "07:00 garage_door=open >", "14:00 garage_door=open"]
  - say: cat's tablets 7am and 7pm every day
    home: cottage
    language: en
    wakes: ["07:00", "19:00", "sun 19:00"]
    quiet: ["13:00", "22:00", "03:00"]
  - say: remind me tomorrow at 8 to ring the dentist before work
    home: cottage
    language: en
    wakes: ["+1 08:00", "+1 08:00 tom=not_home >"]
    quiet: ["+2 08:00", "+1 12:00", "+1 20:00"]
  - say: Notify me when the front door lock battery is critically low.
    home: cottage
    language: en
    wakes: [front_door_lock_battery=2, front_door_lock_battery=35 > front_door_lock_battery=1]
    quiet: [front_door_lock_battery=45, thermostat_battery=2, front_door_lock=unlocked]
  - say: The dog got out again last week so please tell me when someone leaves the gate open
    home: cottage
    language: en
    wakes: [side_gate=on for 60, "sat 17:00 side_gate=on for 90"]
    quiet: [side_gate=on > side_gate=off, kitchen_door=on for 60]
  - say: towel rail has been on for six hours
    home: cottage
    language: en
    wakes: ["08:00 towel_rail=on for 380", "sat 21:00 towel_rail=on for 480"]
    quiet: [towel_rail=on for 30, "08:00 towel_rail=on for 300", electric_blanket=on for 400]
  - say: ping me when Maisie gets home
    home: cottage
    language: en
    wakes: ["15:45 maisie=not_home > maisie=home", "sat 22:00 maisie=not_home > maisie=home"]
    quiet: [maisie=not_home, tom=not_home > tom=home]
  - say: greenhouse temprature under 4 degrees
    home: cottage
    language: en
    wakes: ["04:00 greenhouse_temperature=2", greenhouse_temperature=-1]
    quiet: [greenhouse_temperature=6, outside_temperature=1, greenhouse_temperature=32]
  - say: My NAS calls a webhook after every backup job. Only tell me when the backup failed.
    home: cottage
    language: en
    body: {"job": "photos", "status": "failed", "duration_s": 412}
    wakes:
      - {"job": "photos", "status": "failed", "duration_s": 37}
      - {"job": "documents", "status": "failed", "duration_s": 905}
    quiet:
      - {"job": "photos", "status": "success", "duration_s": 412}
      - {"job": "documents", "status": "success", "duration_s": 88}
  # German
  - say: Sag mir Bescheid, wenn das Badfenster länger als eine Viertelstunde offen ist und es draußen unter 5 Grad hat
    home: reihenhaus
    language: de
    wakes: [aussentemperatur=1 > badfenster=on for 20, "sat 07:00 aussentemperatur=-6 > badfenster=on for 40"]
    quiet: [aussentemperatur=1 > badfenster=on for 8, badfenster=on for 40, aussentemperatur=1 > kuchenfenster=on for 40]
  - say: waschmaschiene fertig
    home: reihenhaus
    language: de
    wakes: [waschmaschine=läuft > waschmaschine=fertig, "sun 18:00 waschmaschine=läuft > waschmaschine=fertig"]
    quiet: [waschmaschine=läuft, spulmaschine=läuft > spulmaschine=fertig]
  - say: Wasser im Keller - sofort Alarm, auch nachts, das ist dringend!
    home: reihenhaus
    language: de
    wakes: [wassermelder_keller=on for 2, "03:00 wassermelder_keller=on for 2"]
    quiet: [luftfeuchtigkeit_keller=65, licht_keller=on]
    critical: true
  - say: Erinnere mich jeden Dienstag um halb acht abends an die Mülltonnen
    home: reihenhaus
    language: de
    wakes: ["tue 19:30", "tue 19:30 lena=not_home >"]
    quiet: ["tue 07:30", "tue 20:30", "wed 19:30"]
  - say: wenn das garagentor zwischen 22 und 6 uhr aufgeht
    home: reihenhaus
    language: de
    wakes: ["23:15 garagentor=open", "sat 03:00 garagentor=open"]
    quiet: ["14:00 garagentor=open", "07:30 garagentor=open", "23:15 garagentor=open > garagentor=closed"]
  - say: Eilt nicht, aber gib mir bitte einen Hinweis, wenn der Heizungsdruck unter 1,2 bar fällt.
    home: reihenhaus
    language: de
    wakes: [heizungsdruck=1.1, "sat heizungsdruck=0.7"]
    quiet: [heizungsdruck=1.4, heizungsdruck=2.3]
    critical: false
  - say: Ich möchte wissen, wann Lena heimkommt, aber nur unter der Woche
    home: reihenhaus
    language: de
    wakes: ["mon 13:30 lena=not_home > lena=home", "thu 17:00 lena=not_home > lena=home"]
    quiet: ["sat 13:30 lena=not_home > lena=home", "07:30 lena=not_home", jorg=not_home > jorg=home]
  - say: Meld dich wenn die PV mehr als 3 kW liefert, dann schmeiß ich die Spülmaschine an
    home: reihenhaus
    language: de
    wakes: [pv_leistung=3400, "sun 13:00 pv_leistung=5200"]
    quiet: [pv_leistung=2500, pv_leistung=0 > pv_leistung=150, spulmaschine=läuft]
  # French
  - say: Préviens-moi si le congélateur reste au-dessus de -12 °C pendant une demi-heure
    home: pavillon
    language: fr
    wakes: [temperature_congelateur=-9 for 40, "03:00 temperature_congelateur=2 for 60"]
    quiet: [temperature_congelateur=-9 for 15, temperature_congelateur=-15 for 60, temperature_congelateur=-25 for 60]
  - say: porte du frigo ouverte depuis 3 min
    home: pavillon
    language: fr
    wakes: [porte_du_frigo=on for 5, "sun 23:00 porte_du_frigo=on for 20"]
    quiet: [porte_du_frigo=on for 1, porte_d_entree=on for 10]
  - say: dis moi si il se met a pleuvoir alors que le velux est ouvert
    home: pavillon
    language: fr
    wakes: [velux=on > pluie=on, "sat 02:00 velux=on > pluie=on"]
    quiet: [pluie=on, velux=on, fenetre_chambre=on > pluie=on]
  - say: Tous les soirs à 22h30, préviens-moi si la serrure de l'entrée n'est pas verrouillée.
    home: pavillon
    language: fr
    wakes: ["22:30 serrure_entree=unlocked >", "sat 22:30 serrure_entree=unlocked >"]
    quiet: ["22:30", "10:30 serrure_entree=unlocked >", "15:00 serrure_entree=unlocked"]
  - say: Alerte urgente si de la fumée est détectée
    home: pavillon
    language: fr
    wakes: [detecteur_de_fumee=on for 2, "sun 03:00 detecteur_de_fumee=on for 2"]
    quiet: [pile_detecteur_de_fumee=60, fuite_chauffe_eau=on]
    critical: true
  - say: Je veux savoir quand le portail s'ouvre, sauf si Julien est à la maison
    home: pavillon
    language: fr
    wakes: [julien=not_home > portail=open, "sat 21:00 julien=not_home camille=not_home ines=not_home > portail=open"]
    quiet: [portail=open, camille=not_home > portail=open, julien=not_home > porte_de_garage=open]
  - say: chambre du bébé en dessous de 17 ou au dessus de 24 degrés
    home: pavillon
    language: fr
    wakes: ["03:00 temperature_chambre_bebe=15.5", temperature_chambre_bebe=26]
    quiet: [temperature_chambre_bebe=22.5, temperature_chambre_bebe=18, temperature_salon=27]
  - say: Rien de pressé, mais fais-moi signe quand il reste moins de 20 % de granulés, que je pense à en recommander
    home: pavillon
    language: fr
    wakes: [niveau_granules=17, "sat 10:00 niveau_granules=25 > niveau_granules=8"]
    quiet: [niveau_granules=26, niveau_granules=10 > niveau_granules=95, pile_detecteur_de_fumee=15]
    critical: false
  # Spanish
  - say: Avísame si el viento pasa de 35 km/h y el toldo está abierto
    home: adosado
    language: es
    wakes: [toldo=open > velocidad_del_viento=42, "sun 18:00 toldo=open > velocidad_del_viento=65"]
    quiet: [velocidad_del_viento=50, toldo=open > velocidad_del_viento=25, toldo=open]
  - say: avisame cuando acabe la lavadora, menos entre las 23:00 y las 8:00
    home: adosado
    language: es
    wakes: [lavadora=centrifugando > lavadora=terminada, "sat 21:00 lavadora=centrifugando > lavadora=terminada"]
    quiet: ["02:00 lavadora=centrifugando > lavadora=terminada", "23:30 lavadora=centrifugando > lavadora=terminada", lavadora=lavando > lavadora=centrifugando]
  - say: bateria de la cerradura por debajo del 15%
    home: adosado
    language: es
    wakes: [bateria_cerradura=12, "sun bateria_cerradura=20 > bateria_cerradura=5"]
    quiet: [bateria_cerradura=22, bateria_coche=10]
  - say: Recuérdame los lunes y jueves a las nueve menos cuarto de la noche que riegue las plantas
    home: adosado
    language: es
    wakes: ["mon 20:45", "thu 20:45"]
    quiet: ["tue 20:45", "mon 08:45", "thu 21:15"]
  - say: Si hay movimiento en el patio cuando no hay nadie en casa, avísame, pero como mucho una vez cada media hora
    home: adosado
    language: es
    wakes: [marta=not_home inigo=not_home lucia=not_home > movimiento_patio=on, marta=not_home inigo=not_home lucia=not_home > movimiento_patio=on again 50]
    quiet: [movimiento_patio=on, marta=not_home inigo=not_home > movimiento_patio=on, marta=not_home inigo=not_home lucia=not_home > movimiento_patio=on for 5 again 10]
  - say: Siempre se nos olvida apagar la estufa del baño, dime algo si lleva más de hora y media encendida porfa
    home: adosado
    language: es
    wakes: [estufa_bano=on for 100, "sat 07:00 estufa_bano=on for 180"]
    quiet: [estufa_bano=on for 40, estufa_bano=on for 75, aire_acondicionado=on for 180]
  - say: cuando el precio de la luz baje de 0,10
    home: adosado
    language: es
    wakes: [precio_de_la_luz=0.08, "sun 15:00 precio_de_la_luz=0.02"]
    quiet: [precio_de_la_luz=0.12, precio_de_la_luz=0.31, luz_cocina=on]
  - say: Quiero saber cuándo llegan a casa Marta o Lucía, cualquiera de las dos.
    home: adosado
    language: es
    wakes: [marta=not_home lucia=not_home > marta=home, "fri 23:00 lucia=not_home > lucia=home"]
    quiet: [inigo=not_home > inigo=home, lucia=not_home, marta=not_home]
  # For the large home, which is the default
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
