"""Cameras: what the model sees, what the phone gets, and who else can look."""

import asyncio
from base64 import b64decode

import pytest

from custom_components.caesar_proactive.audit import pictures
from homeassistant.components import ai_task
from homeassistant.setup import async_setup_component
from tests.brains.test_ai_task import DATA, model  # noqa: F401
from tests.cameras import add_camera, colour_of, drawing
from tests.editing import RefusedError
from tests.family import ANNA
from tests.home import DOMAIN, POLICY, Held, hook, notify

DOOR = hook(cameras="camera.front_door", recipients="person.anna")
SMALL_RED = ("red", (1024, 683))


def compatible(home):
    return {"brain": "openai", "brain_url": f"{home.brain.url}/v1"}


def shown(request):
    """Return the colour and size of each picture in a request."""
    parts = [
        p
        for m in request["messages"]
        if isinstance(m["content"], list)
        for p in m["content"]
    ]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [colour_of(b64decode(url.partition(",")[2])) for url in urls]


async def fetched(home, path):
    """Return the colour of what an address shows to anyone, or else its status."""
    response = await (await home.client()).get(path)
    return colour_of(await response.read())[0] if response.ok else response.status


async def test_a_waiting_run_keeps_the_picture_of_its_match(hass, home, family):
    eye = await add_camera(hass)
    await home.start([DOOR], data=compatible(home))
    home.brain.say(first := Held(), notify("A courier"))
    await home.post(settle=False)
    await first.asked.wait()
    eye.picture = drawing("blue")
    response = await home.post(settle=False)
    await hass.data[pictures.PICTURES].of((await response.json())["decision_id"])
    eye.picture = drawing("green")
    first.release()
    await home.settle()

    assert list(map(shown, home.brain.requests)) == [
        [SMALL_RED],
        [("blue", (1024, 683))],
    ]
    [push] = family.relay.pushes[ANNA]
    path = push["data"]["image"]
    await home.restart()
    assert await fetched(home, path) == "blue"
    assert "base64" not in str(home.audit)

    await home.advance(31 * 24 * 3600)
    assert not list(home.folder.parent.rglob("*.jpg"))
    assert await fetched(home, path) == 404


async def test_an_address_is_good_at_once_and_shows_the_first_picture(hass, home):
    await add_camera(hass, "Dead", None)
    await add_camera(hass, "Yard", "green")
    slow = await add_camera(hass, "Slow")
    answer = asyncio.Event()

    async def slowly(width=None, height=None):
        await answer.wait()
        return slow.picture

    slow.async_camera_image = slowly
    await home.start([hook()])
    store = hass.data[pictures.PICTURES]
    path = store.take("run", ["camera.dead", "camera.slow", "camera.yard"])
    early = asyncio.create_task(fetched(home, path))
    await home.idle()
    assert not early.done()
    answer.set()
    assert await early == "red"
    first, second = await store.of("run")
    assert (first.url, await fetched(home, second.url)) == (path, "green")
    assert await fetched(home, store.take("other", ["camera.dead"])) == 404


async def test_an_address_outlasts_the_hours_and_a_restart(hass, home, admin):
    assert await async_setup_component(hass, "websocket_api", {})
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door")])
    run = (await (await home.post()).json())["decision_id"]
    [path] = (await (await admin())("run", decision_id=run))["pictures"]
    await home.advance(2 * 3600)
    assert await fetched(home, path) == "red"
    await (after_restart := pictures.Pictures(hass)).load()
    assert [one.url for one in await after_restart.of(run)] == [path]


async def test_a_wrong_address_is_no_failed_login(hass, home, caplog):
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door")])
    run = (await (await home.post()).json())["decision_id"]
    for wrong in (f"{'0' * 32}.jpg", "ä.jpg?authSig=old", f"{run}.jpg", f"{run}/0"):
        assert await fetched(home, pictures.URL_PREFIX + wrong) == 404
    assert "Login attempt" not in caplog.text


async def test_a_user_who_is_no_admin_finds_no_picture(
    hass, home, admin, hass_ws_client, hass_read_only_access_token
):
    for domain in ("websocket_api", "media_source"):
        assert await async_setup_component(hass, domain, {})
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door")])
    run = (await (await home.post()).json())["decision_id"]
    user = await hass_ws_client(hass, hass_read_only_access_token)

    async def media(command, identifier=""):
        await user.send_json_auto_id(
            {
                "type": f"media_source/{command}_media",
                "media_content_id": f"media-source://{DOMAIN}{identifier}",
            }
        )
        return await user.receive_json()

    assert (await media("browse"))["result"]["children"] == []
    for guess in ("", f"/{run}", f"/{run} 0 camera.front_door"):
        assert (await media("resolve", guess))["error"][
            "code"
        ] == "resolve_media_failed"
    ask = await admin(hass, hass_read_only_access_token)
    with pytest.raises(RefusedError, match="unauthorized"):
        await ask("run", decision_id=run)
    [picture] = await hass.data[pictures.PICTURES].of(run)
    states = [state.as_dict() for state in hass.states.async_all()]
    assert picture.token not in str([states, home.events(), home.brain.requests])


async def test_ntfy_can_fetch_its_picture_for_as_long_as_it_is_kept(hass, home):
    await hass.config.async_update(external_url="https://home.example")
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door", alert={"message": "It rang"})])
    await home.post()
    url = (await home.phone())[0]["attachment"]["url"]
    path = url.removeprefix("https://home.example")
    await home.advance(3700)
    await home.restart()
    assert colour_of(await (await (await home.client()).get(path)).read()) == SMALL_RED
    await home.advance(31 * 24 * 3600)
    assert (await (await home.client()).get(path)).status == 404


async def test_caesar_cannot_see_and_the_phone_gets_it_anyway(hass, home, family):
    await add_camera(hass)
    await home.start([DOOR])
    assert "Hook" in home.repairs()["cannot_see"]
    home.brain.say(notify("It rang"))
    await home.post()
    assert "You cannot see it" in home.told()
    assert "image" in family.relay.pushes[ANNA][0]["data"]


@pytest.mark.parametrize("sees", [True, False])
async def test_an_ai_task_gets_attachments_if_it_takes_them(hass, home, model, sees):  # noqa: F811
    got, generate = [], model._async_generate_data

    async def note(task, chat_log):
        for one in task.attachments or ():
            got.append(  # noqa: PERF401
                (
                    one.mime_type,
                    colour_of(await hass.async_add_executor_job(one.path.read_bytes)),
                )
            )
        return await generate(task, chat_log)

    model._async_generate_data = note
    model._attr_supported_features |= (
        ai_task.AITaskEntityFeature.SUPPORT_ATTACHMENTS * sees
    )
    model.async_write_ha_state()
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door")], data=DATA)
    await home.post()
    assert got == [("image/jpeg", SMALL_RED)] * sees
    assert home.outcomes() == ["quiet"]
    assert ("cannot_see" in home.repairs()) != sees


async def test_a_refusal_of_pictures_is_learnt_and_the_run_goes_on(hass, home, brain):
    brain.is_blind = True
    await add_camera(hass)
    await home.start([hook(cameras="camera.front_door")], data=compatible(home))
    await home.post()
    await home.post()
    await home.advance(6)
    assert [len(shown(one)) for one in brain.requests] == [1, 0, 0]
    assert home.outcomes() == ["quiet", "quiet"]
    assert "cannot_see" in home.repairs()


async def test_no_other_camera_and_no_hidden_one_is_seen(hass, home, brain):
    for name, colour in {
        "Door": "red",
        "Bed_zq": "blue",
        "Yard": "green",
        "Dead": None,
    }.items():
        await add_camera(hass, name, colour)
    trigger = hook(
        cameras=["camera.dead", "camera.bed_zq", "camera.door"],
        prompt="See camera.yard",
    )
    policy = f"{POLICY}\nhidden_entities: [camera.bed_zq]"
    await home.start([trigger], policy, data=compatible(home))
    await home.post()
    assert shown(brain.requests[0]) == [SMALL_RED]
    assert "camera.dead gave no picture" in str(brain.requests)
    assert "_zq" not in str(home.told()[-1])
    assert "token" not in str(home.told()[-1])
