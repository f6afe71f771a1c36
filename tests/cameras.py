"""A camera that shows whatever it is given."""

from io import BytesIO

from PIL import Image

from homeassistant.components import camera
from homeassistant.setup import async_setup_component


def drawing(colour="red", size=(3000, 2000)):
    Image.new("RGB", size, colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


def colour_of(content):
    """Return the strongest of red, green and blue, and the size."""
    image = Image.open(BytesIO(content))
    pixel = image.getpixel((0, 0))
    return ("red", "green", "blue")[pixel.index(max(pixel))], image.size


class Eye(camera.Camera):
    def __init__(self, name, picture):
        super().__init__()
        self._attr_name, self.picture = name, picture

    async def async_camera_image(self, width=None, height=None):
        return self.picture


async def add_camera(hass, name="Front door", colour="red"):
    assert await async_setup_component(hass, "camera", {})
    eye = Eye(name, colour and drawing(colour))
    await hass.data[camera.DATA_COMPONENT].async_add_entities([eye])
    return eye
