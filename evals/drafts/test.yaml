# Model-labelled. Held out: only scored, never used for working on the drafter.
homes:
  ranch:
    language: en
    entities: |
      binary_sensor|Front Door|off|door
      binary_sensor|Deck Slider|off|door
      binary_sensor|Pool Gate|off|opening
      binary_sensor|Medicine Cabinet|off|opening
      binary_sensor|Mailbox|off|opening
      binary_sensor|Water Heater Leak Sensor|off|moisture
      binary_sensor|Upstairs Smoke Detector|off|smoke
      binary_sensor|Backyard Motion|off|motion
      binary_sensor|Doorbell|off|occupancy
      sensor|Chest Freezer Temp|-2|temperature|°F
      sensor|Upstairs Temp|70|temperature|°F
      sensor|Outside Temp|58|temperature|°F
      sensor|Crawlspace Humidity|52|humidity|%
      sensor|Deadbolt Battery|74|battery|%
      sensor|Tyler Phone Battery|66|battery|%
      sensor|Propane Tank|62||%
      sensor|Washer Status|idle|idle,washing,rinsing,spinning,complete
      sensor|Dryer Status|idle|idle,drying,cooling,complete
      cover|Garage Door|closed|garage
      lock|Deadbolt|locked
      switch|Space Heater|off
      light|Porch Light|off
      input_boolean|Babysitter Mode|off
      person|Denise|home
      person|Marcus|home
      person|Tyler|home
      sun|Sun|above_horizon
  reihenhaus:
    language: de
    entities: |
      binary_sensor|Haustür|off|door
      binary_sensor|Terrassentür|off|door
      binary_sensor|Fenster Bad|off|window
      binary_sensor|Dachfenster|off|window
      binary_sensor|Fenster Küche|off|window
      binary_sensor|Wassermelder Keller|off|moisture
      binary_sensor|Rauchmelder Flur|off|smoke
      binary_sensor|Bewegung Carport|off|motion
      binary_sensor|Regensensor|off|moisture
      binary_sensor|Briefkasten|off|opening
      sensor|Temperatur Wohnzimmer|21|temperature|°C
      sensor|Temperatur Gewächshaus|14|temperature|°C
      sensor|Außentemperatur|11|temperature|°C
      sensor|Luftfeuchtigkeit Bad|52|humidity|%
      sensor|Luftfeuchtigkeit Keller|55|humidity|%
      sensor|PV Leistung|800|power|W
      sensor|Hausspeicher Ladestand|55|battery|%
      sensor|Batterie Türschloss|78|battery|%
      sensor|Waschmaschine|aus|aus,läuft,fertig
      sensor|Geschirrspüler|aus|aus,läuft,fertig
      cover|Garagentor|closed|garage
      lock|Türschloss|locked
      light|Licht Keller|off
      input_boolean|Urlaubsmodus|off
      person|Katrin|home
      person|Jörg|home
      person|Finn|home
      sun|Sonne|above_horizon
  pavillon:
    language: fr
    entities: |
      binary_sensor|Porte d'entrée|off|door
      binary_sensor|Baie vitrée|off|door
      binary_sensor|Porte du frigo|off|door
      binary_sensor|Fenêtre chambre|off|window
      binary_sensor|Fuite chauffe-eau|off|moisture
      binary_sensor|Détecteur de fumée|off|smoke
      binary_sensor|Mouvement jardin|off|motion
      binary_sensor|Boîte aux lettres|off|opening
      sensor|Température salon|20|temperature|°C
      sensor|Température chambre bébé|19.5|temperature|°C
      sensor|Température extérieure|13|temperature|°C
      sensor|Humidité cave|60|humidity|%
      sensor|Puissance Linky|900|power|W
      sensor|Couleur Tempo demain|bleu|bleu,blanc,rouge
      sensor|Vitesse du vent|12|wind_speed|km/h
      sensor|Batterie voiture|55|battery|%
      sensor|Niveau granulés|70||%
      sensor|Lave-vaisselle|arrêt|arrêt,lavage,séchage,terminé
      sensor|Sèche-linge|arrêt|arrêt,séchage,terminé
      cover|Portail|closed|gate
      cover|Porte de garage|closed|garage
      cover|Store terrasse|closed|awning
      alarm_control_panel|Alarme|disarmed
      switch|Sèche-serviettes|off
      person|Élodie|home
      person|Karim|home
      person|Manon|home
      sun|Soleil|above_horizon
  adosado:
    language: es
    entities: |
      binary_sensor|Puerta principal|off|door
      binary_sensor|Puerta del trastero|off|door
      binary_sensor|Puerta de la terraza|off|door
      binary_sensor|Ventana salón|off|window
      binary_sensor|Ventana dormitorio|off|window
      binary_sensor|Fuga fregadero|off|moisture
      binary_sensor|Detector de gas|off|gas
      binary_sensor|Movimiento patio|off|motion
      binary_sensor|Timbre|off|occupancy
      sensor|Temperatura salón|23|temperature|°C
      sensor|Temperatura dormitorio|22|temperature|°C
      sensor|Temperatura congelador|-20|temperature|°C
      sensor|Temperatura exterior|24|temperature|°C
      sensor|Humedad tierra limonero|45|moisture|%
      sensor|Precio de la luz|0.16||€/kWh
      sensor|Consumo casa|450|power|W
      sensor|Batería móvil Lucía|70|battery|%
      sensor|Batería cerradura|85|battery|%
      sensor|Lavadora|parada|parada,lavando,centrifugando,terminada
      cover|Puerta del garaje|closed|garage
      cover|Toldo|closed|awning
      lock|Cerradura|locked
      switch|Aire acondicionado|off
      switch|Riego|off
      person|Nuria|home
      person|Iñaki|home
      person|Lucía|home
      sun|Sol|above_horizon
sentences:
  - say: Tell me when the dishwasher's done
    home: large
    language: en
    wakes: ["dishwasher=running > dishwasher=finished", "sun 21:30 dishwasher=running > dishwasher=finished"]
    quiet: ["dishwasher=running", "dishwasher=finished > dishwasher=idle"]
  - say: water leak anywhere - this is an emergency, wake me up
    home: large
    language: en
    wakes: ["03:00 basement_leak=on", "kitchen_sink_leak=on", "sat 18:00 laundry_leak=on"]
    quiet: ["basement_leak=on > basement_leak=off", "bathroom_humidity=75"]
    critical: true
  - say: fridge door open more than 3 mins
    home: large
    language: en
    wakes: ["fridge_door=on for 6", "23:00 fridge_door=on for 30"]
    quiet: ["fridge_door=on for 1", "back_door=on for 20"]
  - say: Let me know if the nursery drops below 17 degrees between 7pm and 7am.
    home: large
    language: en
    wakes: ["02:00 nursery_temperature=15.5", "21:30 nursery_temperature=16"]
    quiet: ["13:00 nursery_temperature=15", "02:00 nursery_temperature=18", "02:00 bedroom_temperature=15"]
  - say: ping me when clara gets home on weekdays
    home: large
    language: en
    wakes: ["mon 15:40 clara=not_home > clara=home", "fri 17:10 clara=not_home > clara=home"]
    quiet: ["sat 15:40 clara=not_home > clara=home", "tue 08:00 clara=not_home", "tue 16:00 ben=not_home > ben=home"]
  - say: any of the sensor batterys under 15%, no rush
    home: large
    language: en
    wakes: ["pantry_sensor_battery=10", "office_sensor_battery=12", "guest_room_sensor_battery=5"]
    quiet: ["hall_sensor_battery=25", "water_softener_salt=10"]
    critical: false
  - say: Remind me to put the bins out every Tuesday at 7.30pm
    home: large
    language: en
    wakes: ["tue 19:30", "tue 19:30 ben=not_home >"]
    quiet: ["tue 07:30", "wed 19:30", "mon 19:30"]
  - say: I keep forgetting the iron, so could you give me a shout if it's been on for half an hour?
    home: large
    language: en
    wakes: ["iron=on for 40", "sun 19:00 iron=on for 120"]
    quiet: ["iron=on for 20", "coffee_machine=on for 60"]
  - say: Alert me if the patio door or the back door opens while nobody is home
    home: large
    language: en
    wakes: ["anna=not_home ben=not_home clara=not_home > patio_door=on", "22:00 anna=not_home ben=not_home clara=not_home > back_door=on"]
    quiet: ["patio_door=on", "anna=not_home ben=not_home > back_door=on", "anna=not_home ben=not_home clara=not_home > letterbox=on"]
  - say: motion on the driveway, but not more than once an hour
    home: large
    language: en
    wakes: ["driveway_motion=on for 2", "driveway_motion=on for 2 again 90"]
    quiet: ["driveway_motion=on for 2 again 20", "garage_motion=on for 2"]
  - say: At 10pm check if the back door is still unlocked and tell me if so
    home: large
    language: en
    wakes: ["22:00 back_door_lock=unlocked >", "sat 22:00 back_door_lock=unlocked >"]
    quiet: ["22:00", "15:00 back_door_lock=unlocked", "22:00 front_door_lock=unlocked >"]
  - say: My NAS calls this webhook after each backup. Only tell me when it failed.
    home: large
    language: en
    body: {"job": "photos", "status": "failed", "duration_s": 412, "host": "nas01"}
    wakes:
      - {"job": "photos", "status": "failed", "duration_s": 37, "host": "nas01"}
      - {"job": "documents", "status": "failed", "duration_s": 980, "host": "nas01"}
    quiet:
      - {"job": "photos", "status": "success", "duration_s": 412, "host": "nas01"}
      - {"job": "documents", "status": "success", "duration_s": 55, "host": "nas01"}

  - say: you've got mail (when the mailbox opens)
    home: ranch
    language: en
    wakes: ["mailbox=on for 1", "sat 10:15 mailbox=on for 1"]
    quiet: ["front_door=on", "medicine_cabinet=on"]
  - say: Notify me if the garage has been left open for 15 minutes
    home: ranch
    language: en
    wakes: ["garage_door=open for 25", "23:10 garage_door=open for 90"]
    quiet: ["garage_door=open for 8", "pool_gate=on for 30"]
  - say: chest freezer above 15F for 20 min
    home: ranch
    language: en
    wakes: ["chest_freezer_temp=22 for 30", "04:00 chest_freezer_temp=34 for 120"]
    quiet: ["chest_freezer_temp=22 for 10", "chest_freezer_temp=8 for 90"]
  - say: URGENT if the pool gate opens, we have a toddler
    home: ranch
    language: en
    wakes: ["pool_gate=on for 1", "sun 06:30 pool_gate=on"]
    quiet: ["pool_gate=on > pool_gate=off", "garage_door=open"]
    critical: true
  - say: tell me wen the dryer finishes
    home: ranch
    language: en
    wakes: ["dryer_status=cooling > dryer_status=complete", "sat 20:00 dryer_status=drying > dryer_status=complete"]
    quiet: ["dryer_status=drying", "washer_status=spinning > washer_status=complete"]
  - say: Let me know when Marcus leaves work so I can start dinner
    home: ranch
    language: en
    wakes: ["17:20 marcus=Work > marcus=not_home", "fri 18:05 marcus=Work > marcus=not_home"]
    quiet: ["08:00 marcus=not_home", "08:40 marcus=not_home > marcus=Work", "17:20 denise=Work > denise=not_home"]
  - say: We need to reorder propane once the tank is down under 25 percent. Just a normal heads up, nothing loud.
    home: ranch
    language: en
    wakes: ["propane_tank=22", "sun 09:00 propane_tank=27 > propane_tank=18"]
    quiet: ["propane_tank=33", "deadbolt_battery=20"]
    critical: false
  - say: backyard motion after dark
    home: ranch
    language: en
    wakes: ["23:30 sun=below_horizon > backyard_motion=on", "02:00 sun=below_horizon > backyard_motion=on"]
    quiet: ["13:00 backyard_motion=on", "23:30 sun=below_horizon > porch_light=on"]
  - say: Tell me whenever the deadbolt gets unlocked, unless babysitter mode is on
    home: ranch
    language: en
    wakes: ["deadbolt=unlocked", "sat 22:00 deadbolt=unlocked"]
    quiet: ["babysitter_mode=on > deadbolt=unlocked", "deadbolt=unlocked > deadbolt=locked"]
  - say: remind me on the 1st of every month at 9am to give the dog his heartworm pill
    home: ranch
    language: en
    wakes: ["day1 09:00", "day1 09:00 tyler=not_home >"]
    quiet: ["day15 09:00", "day1 21:00", "day2 09:00"]
  - say: If Tyler's phone goes below 10% while he's out I want to know
    home: ranch
    language: en
    wakes: ["tyler=not_home > tyler_phone_battery=7", "sat 21:00 tyler=not_home > tyler_phone_battery=4"]
    quiet: ["tyler_phone_battery=7", "tyler=not_home > tyler_phone_battery=20", "marcus=not_home > tyler_phone_battery=6"]
  - say: smoke alarm goes off
    home: ranch
    language: en
    wakes: ["upstairs_smoke_detector=on", "03:00 upstairs_smoke_detector=on for 2"]
    quiet: ["space_heater=on > space_heater=off", "doorbell=on"]

  - say: Sag mir Bescheid, wenn die Waschmaschine fertig ist.
    home: reihenhaus
    language: de
    wakes: ["waschmaschine=läuft > waschmaschine=fertig", "sat 18:00 waschmaschine=läuft > waschmaschine=fertig"]
    quiet: ["waschmaschine=läuft", "geschirrspuler=läuft > geschirrspuler=fertig"]
  - say: badfenster länger als ne viertelstunde offen
    home: reihenhaus
    language: de
    wakes: ["fenster_bad=on for 25", "07:00 fenster_bad=on for 60"]
    quiet: ["fenster_bad=on for 8", "fenster_kuche=on for 40"]
  - say: Wasser im Keller! Sofort Alarm, auch nachts
    home: reihenhaus
    language: de
    wakes: ["wassermelder_keller=on for 2", "03:00 wassermelder_keller=on"]
    quiet: ["regensensor=on", "wassermelder_keller=on > wassermelder_keller=off"]
    critical: true
  - say: Wenn es anfängt zu regnen und das Dachfenster noch auf ist, bitte melden
    home: reihenhaus
    language: de
    wakes: ["dachfenster=on > regensensor=on", "sun 23:00 dachfenster=on > regensensor=on"]
    quiet: ["regensensor=on", "dachfenster=on", "fenster_kuche=on > regensensor=on"]
  - say: Gewächshaus unter 4 Grad
    home: reihenhaus
    language: de
    wakes: ["04:00 temperatur_gewachshaus=2.5", "temperatur_gewachshaus=-1"]
    quiet: ["temperatur_gewachshaus=6", "aussentemperatur=2"]
  - say: Ich würde gern wissen, wenn die PV mehr als 3 kW liefert, dann kann ich was einschalten. Einmal am Tag reicht aber.
    home: reihenhaus
    language: de
    wakes: ["pv_leistung=3600", "sat 13:30 pv_leistung=5200"]
    quiet: ["pv_leistung=2400", "14:00 pv_leistung=3600 again 150"]
  - say: wenn finn nach hause kommt
    home: reihenhaus
    language: de
    wakes: ["13:30 finn=not_home > finn=home", "sat 23:00 finn=not_home > finn=home"]
    quiet: ["07:30 finn=not_home", "jorg=not_home > jorg=home"]
  - say: Erinnere mich montags und donnerstags um 7 Uhr morgens an Finns Sportbeutel
    home: reihenhaus
    language: de
    wakes: ["mon 07:00", "thu 07:00"]
    quiet: ["tue 07:00", "thu 19:00", "sun 07:00"]
  - say: Baterie vom Türschloss unter 20 %, ist nicht dringend
    home: reihenhaus
    language: de
    wakes: ["batterie_turschloss=15", "sun 10:00 batterie_turschloss=8"]
    quiet: ["batterie_turschloss=30", "hausspeicher_ladestand=12"]
    critical: false
  - say: Benachrichtige mich, wenn zwischen 23 und 5 Uhr die Terrassentür geöffnet wird
    home: reihenhaus
    language: de
    wakes: ["23:40 terrassentur=on", "sun 03:00 terrassentur=on"]
    quiet: ["14:00 terrassentur=on", "07:00 terrassentur=on", "02:00 fenster_bad=on"]
  - say: Bewegung am Carport nur melden wenn der Urlaubsmodus an ist
    home: reihenhaus
    language: de
    wakes: ["urlaubsmodus=on > bewegung_carport=on", "02:00 urlaubsmodus=on > bewegung_carport=on"]
    quiet: ["bewegung_carport=on", "urlaubsmodus=on"]
  - say: Gib mir einen Hinweis, wenn die Luftfeuchte im Keller seit zwei Stunden über 70 Prozent liegt
    home: reihenhaus
    language: de
    wakes: ["luftfeuchtigkeit_keller=76 for 150", "sat 08:00 luftfeuchtigkeit_keller=85 for 240"]
    quiet: ["luftfeuchtigkeit_keller=76 for 60", "luftfeuchtigkeit_keller=65 for 240", "luftfeuchtigkeit_bad=85 for 180"]

  - say: Préviens-moi quand le lave-vaisselle a fini
    home: pavillon
    language: fr
    wakes: ["lave_vaisselle=séchage > lave_vaisselle=terminé", "sun 21:00 lave_vaisselle=séchage > lave_vaisselle=terminé"]
    quiet: ["lave_vaisselle=lavage", "seche_linge=séchage > seche_linge=terminé"]
  - say: portail ouvert depuis plus de 10 min
    home: pavillon
    language: fr
    wakes: ["portail=open for 18", "22:00 portail=open for 60"]
    quiet: ["portail=open for 4", "porte_de_garage=open for 30"]
  - say: Si le chauffe-eau fuit, c'est urgent, il faut me réveiller
    home: pavillon
    language: fr
    wakes: ["02:30 fuite_chauffe_eau=on", "fuite_chauffe_eau=on for 3"]
    quiet: ["fuite_chauffe_eau=on > fuite_chauffe_eau=off", "humidite_cave=80"]
    critical: true
  - say: Dis-moi s'il fait moins de 17 ou plus de 23 degrés dans la chambre du bébé
    home: pavillon
    language: fr
    wakes: ["03:00 temperature_chambre_bebe=15.5", "15:00 temperature_chambre_bebe=25"]
    quiet: ["temperature_chambre_bebe=21.5", "temperature_chambre_bebe=18", "temperature_salon=26"]
  - say: quand manon arrive au college
    home: pavillon
    language: fr
    wakes: ["08:05 manon=not_home > manon=Collège", "mon 08:55 manon=not_home > manon=Collège"]
    quiet: ["17:00 manon=not_home > manon=home", "16:30 manon=Collège > manon=not_home", "07:40 manon=not_home"]
  - say: Rappelle-moi demain à 18h30 d'aller chercher le colis
    home: pavillon
    language: fr
    wakes: ["+1 18:30", "+1 18:30 karim=not_home >"]
    quiet: ["+2 18:30", "+1 06:30"]
  - say: Coucou, j'aimerais bien savoir quand la couleur Tempo de demain passe au rouge, histoire de lancer les lessives avant
    home: pavillon
    language: fr
    wakes: ["11:00 couleur_tempo_demain=rouge", "mon 11:00 couleur_tempo_demain=blanc > couleur_tempo_demain=rouge"]
    quiet: ["11:00 couleur_tempo_demain=blanc", "11:00 couleur_tempo_demain=rouge > couleur_tempo_demain=bleu"]
  - say: vent à plus de 40 km/h alors que le store est ouvert
    home: pavillon
    language: fr
    wakes: ["store_terrasse=open > vitesse_du_vent=52", "sat 17:00 store_terrasse=open > vitesse_du_vent=70"]
    quiet: ["vitesse_du_vent=55", "store_terrasse=open > vitesse_du_vent=28"]
  - say: Alerte-moi si la baie vitrée s'ouvre quand il n'y a personne à la maison
    home: pavillon
    language: fr
    wakes: ["elodie=not_home karim=not_home manon=not_home > baie_vitree=on", "sat 23:00 elodie=not_home karim=not_home manon=not_home > baie_vitree=on"]
    quiet: ["baie_vitree=on", "elodie=not_home manon=not_home > baie_vitree=on"]
  - say: previens moi quand la boite au lettres s'ouvre sauf le dimanche
    home: pavillon
    language: fr
    wakes: ["11:00 boite_aux_lettres=on for 1", "sat 10:00 boite_aux_lettres=on for 1"]
    quiet: ["sun 11:00 boite_aux_lettres=on for 1", "porte_d_entree=on"]
  - say: Batterie de la voiture en dessous de 20 %. Rien d'urgent, une simple notif suffit.
    home: pavillon
    language: fr
    wakes: ["batterie_voiture=15", "fri 19:00 batterie_voiture=9"]
    quiet: ["batterie_voiture=28", "niveau_granules=12"]
    critical: false
  - say: Tous les soirs à 22h30, préviens-moi si la porte du garage est restée ouverte
    home: pavillon
    language: fr
    wakes: ["22:30 porte_de_garage=open >", "sun 22:30 porte_de_garage=open >"]
    quiet: ["22:30", "14:00 porte_de_garage=open", "22:30 store_terrasse=open >"]

  - say: avisame cuando acabe la lavadora
    home: adosado
    language: es
    wakes: ["lavadora=centrifugando > lavadora=terminada", "sun 10:00 lavadora=centrifugando > lavadora=terminada"]
    quiet: ["lavadora=lavando", "lavadora=lavando > lavadora=centrifugando"]
  - say: Si salta el detector de gas avísame inmediatamente, es una emergencia
    home: adosado
    language: es
    wakes: ["detector_de_gas=on for 2", "04:00 detector_de_gas=on"]
    quiet: ["detector_de_gas=on > detector_de_gas=off", "fuga_fregadero=on"]
    critical: true
  - say: Que me avise si alguien abre el trastero
    home: adosado
    language: es
    wakes: ["puerta_del_trastero=on for 2", "sat 03:00 puerta_del_trastero=on"]
    quiet: ["puerta_principal=on", "puerta_del_trastero=on > puerta_del_trastero=off"]
  - say: congelador por encima de -12 grados durante media hora
    home: adosado
    language: es
    wakes: ["temperatura_congelador=-8 for 45", "02:00 temperatura_congelador=1 for 90"]
    quiet: ["temperatura_congelador=-8 for 15", "temperatura_congelador=-15 for 90"]
  - say: Avísame cuando Lucía llegue a casa, pero solo los fines de semana
    home: adosado
    language: es
    wakes: ["sat 22:30 lucia=not_home > lucia=home", "sun 02:00 lucia=not_home > lucia=home"]
    quiet: ["tue 18:00 lucia=not_home > lucia=home", "sat 19:00 lucia=not_home", "sat 22:30 inaki=not_home > inaki=home"]
  - say: Recuérdame de lunes a viernes a las 8 de la mañana que me tome la pastilla
    home: adosado
    language: es
    wakes: ["mon 08:00", "wed 08:00", "fri 08:00"]
    quiet: ["sat 08:00", "wed 20:00"]
  - say: Oye, si se abre la ventana del salón con el aire puesto dímelo, que luego la factura es un susto
    home: adosado
    language: es
    wakes: ["aire_acondicionado=on > ventana_salon=on", "sun 16:00 aire_acondicionado=on > ventana_salon=on"]
    quiet: ["ventana_salon=on", "aire_acondicionado=on"]
  - say: cuando el precio de la luz baje de 0,10 €/kWh, sin prisa, no es urgente
    home: adosado
    language: es
    wakes: ["14:00 precio_de_la_luz=0.07", "sun 15:00 precio_de_la_luz=0.03"]
    quiet: ["precio_de_la_luz=0.13", "precio_de_la_luz=0.28"]
    critical: false
  - say: Movimiento en el patio por la noche, como mucho un aviso cada 30 minutos
    home: adosado
    language: es
    wakes: ["02:00 sol=below_horizon > movimiento_patio=on for 2", "03:00 sol=below_horizon > movimiento_patio=on for 2 again 60"]
    quiet: ["13:00 movimiento_patio=on for 2", "02:00 sol=below_horizon > movimiento_patio=on for 2 again 10"]
  - say: si llaman al timbre y Nuria no esta en casa
    home: adosado
    language: es
    wakes: ["nuria=not_home > timbre=on for 1", "18:00 nuria=not_home inaki=not_home lucia=not_home > timbre=on for 1"]
    quiet: ["timbre=on for 1", "inaki=not_home > timbre=on for 1", "nuria=not_home"]
  - say: Quiero saber cuándo a la cerradura le queda menos del 15% de batería
    home: adosado
    language: es
    wakes: ["bateria_cerradura=11", "sat 09:00 bateria_cerradura=5"]
    quiet: ["bateria_cerradura=24", "bateria_movil_lucia=8"]
  - say: Avísame cuando llegue por el webhook de la tienda un pedido de más de 100 euros
    home: adosado
    language: es
    body: {"pedido": 1042, "cliente": "Marta Gil", "total": 59.9, "moneda": "EUR"}
    wakes:
      - {"pedido": 1043, "cliente": "Raúl Soto", "total": 135.5, "moneda": "EUR"}
      - {"pedido": 1044, "cliente": "Marta Gil", "total": 1020, "moneda": "EUR"}
    quiet:
      - {"pedido": 1045, "cliente": "Marta Gil", "total": 24.9, "moneda": "EUR"}
      - {"pedido": 1046, "cliente": "Eva Ríos", "total": 89, "moneda": "EUR"}
