"""Two leak sensors, and a trigger with an alert for them."""

SINK, BATH = "binary_sensor.sink_leak", "binary_sensor.bath_leak"


def leak(alert=None, **fields):
    return {
        "id": "leak",
        "prompt": "Look.",
        "entity_id": "binary_sensor.*_leak",
        "to": "on",
        "alert": {"message": "{name} is wet", "priority": 5, **(alert or {})},
        **fields,
    }


async def start_dry(home, *triggers, **more):
    for sensor in (SINK, BATH):
        await home.set(sensor, "off")
    await home.start(list(triggers), **more)


async def flap(home, times, sensor=SINK):
    """Make a sensor wet so many times, and leave it wet."""
    for _ in range(times):
        await home.set(sensor, "off")
        await home.set(sensor, "on")


def texts(events):
    return [event.get("message", event["event"]) for event in events]
