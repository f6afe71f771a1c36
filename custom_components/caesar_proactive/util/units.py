"""Convert between the units that Home Assistant knows."""

from homeassistant.util import unit_conversion as units

_CONVERTERS = (
    units.TemperatureConverter,
    units.PowerConverter,
    units.EnergyConverter,
    units.DurationConverter,
    units.DistanceConverter,
    units.MassConverter,
    units.PressureConverter,
    units.SpeedConverter,
    units.VolumeConverter,
    units.VolumeFlowRateConverter,
    units.ElectricCurrentConverter,
    units.ElectricPotentialConverter,
    units.InformationConverter,
    units.DataRateConverter,
)


def like(unit: str) -> list[str]:
    """Return a unit, and then the others that measure the same thing."""
    for converter in _CONVERTERS:
        if unit in converter.VALID_UNITS:
            return [unit, *sorted(map(str, converter.VALID_UNITS - {unit}))]
    return [unit]


def convert(value: float, unit: str, wanted: str) -> float | None:
    """Return a value in another unit, unless that measures something else."""
    if unit == wanted:
        return value
    for converter in _CONVERTERS:
        if {unit, wanted} <= converter.VALID_UNITS:
            return round(converter.convert(value, unit, wanted), 6)
    return None
