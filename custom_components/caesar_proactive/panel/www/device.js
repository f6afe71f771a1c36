// The fields of a change of state. Only those that fit the chosen devices are shown.

import { choice, list, many, NUMBER, pair, SECONDS } from "./selectors.js";
import { when } from "./vendor/lit.js";
import { set } from "./work.js";

export function device(f) {
  const { hass } = f.panel;
  const [ids, classes] = [list(f.trigger.entity_id), list(f.trigger.device_class)];
  const hasGlob = ids.some(isGlob);
  const areNamed = ids.length > 0 && !hasGlob;
  const sensors = Object.values(hass.states).filter(
    ({ entity_id, attributes }) => attributes.device_class && /^(binary_)?sensor\./.test(entity_id),
  );
  const word = (one, key) =>
    hass.localize(
      `component.${one.entity_id.split(".")[0]}.entity_component.${one.attributes.device_class}.${key}`,
    );
  const kinds = new Map(
    sensors.map((one) => [
      one.attributes.device_class,
      word(one, "name") || one.attributes.device_class,
    ]),
  );
  const ofClasses = sensors.filter((one) => classes.includes(one.attributes.device_class));
  const [example] = ofClasses;
  const plain = ["on", "off", "unavailable"].map((value) => [
    value,
    example ? hass.formatEntityState(example, value) : value,
  ]);
  const several = { multiple: true, custom_value: true };
  const values = {
    ...many(areNamed ? { state: { entity_id: ids, multiple: true } } : choice(plain, several)),
    show: (value) => list(value).map(String),
  };
  const chosen = areNamed ? ids.map((id) => hass.states[id]) : ofClasses;
  const isKnown = chosen.length > 0 && chosen.every(Boolean);
  const hasLimits = "above" in f.trigger || "below" in f.trigger;
  const devices = many(hasGlob ? { text: { multiple: true } } : { entity: { multiple: true } });
  const kindsOf = many(choice([...kinds], { ...several, sort: true }));
  return [
    // In a file, a class narrows the devices. The form offers one or the other.
    when(ids.length || !classes.length, () =>
      f.field("entity_id", devices, { change: (given) => chooseDevices(f, devices.read(given)) }),
    ),
    when(!ids.length || classes.length, () =>
      f.field("device_class", kindsOf, ids.length ? { name: "narrowing_class" } : {}),
    ),
    when("label" in f.trigger, () => f.field("label", many({ text: { multiple: true } }))),
    when("to" in f.trigger || !(isKnown && chosen.every(isNumber)), () => f.field("to", values)),
    when("from" in f.trigger, () => f.field("from", values)),
    when(hasLimits || (isKnown ? chosen.some(isNumber) : hasGlob), () =>
      pair(f.field("above", NUMBER), f.field("below", NUMBER)),
    ),
    f.field("for_seconds", SECONDS),
  ];
}

const isGlob = (id) => /[*?]/.test(id);

const isNumber = ({ state, attributes }) =>
  "unit_of_measurement" in attributes ||
  "state_class" in attributes ||
  Number.isFinite(Number(state));

/** A state or a limit was meant for the old devices, so it goes when none of their sort is left. */
function chooseDevices(f, entity_id) {
  const sortOf = (id) => {
    const { device_class, unit_of_measurement } = f.panel.hass.states[id]?.attributes ?? {};
    return [id.split(".")[0], device_class, unit_of_measurement].join();
  };
  const before = list(f.trigger.entity_id).map(sortOf);
  const isOtherSort =
    before.length > 0 && !list(entity_id).some((id) => before.includes(sortOf(id)));
  const hadGlob = list(f.trigger.entity_id).some(isGlob);
  const { to: _to, from: _from, above: _above, below: _below, ...others } = f.trigger;
  f.update({
    trigger: set(isOtherSort && !hadGlob ? others : f.trigger, ["entity_id"], entity_id),
  });
}
