# A self-assessment: Home Assistant grades only its own integrations.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: exempt
    comment: No entity polls. Only the times of the user's files are read, every 5 seconds.
  brands:
    status: done
    comment: The icons ship in brand/.
  common-modules:
    status: done
    comment: The base entities are in entity.py. Nothing is fetched, so there is no coordinator.
  config-flow: done
  config-flow-test-coverage: done
  dependency-transparency: done
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: It adds no condition to automations.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers:
    status: exempt
    comment: It adds no trigger to automations. Its own triggers are in docs/triggers.md.
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data:
    status: done
    comment: Only what outlasts a reload, such as the webhook routes, is in hass.data.
  test-before-configure: done
  test-before-setup:
    status: exempt
    comment: >-
      Triggers must arm while the model or a channel is down, so that alerts go out and
      notifications wait for a retry. A refused token starts reauth when it is used.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable:
    status: done
    comment: >-
      A trigger's entities are unavailable while it has a mistake. They show local
      state, so they stay available while the model or a channel is down.
  integration-owner:
    status: todo
    comment: The manifest names no code owner, and its two addresses are placeholders.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow: done
  test-coverage: done

  # Gold
  devices: done
  diagnostics: done
  discovery:
    status: exempt
    comment: Neither a model server nor ntfy announces itself on the network.
  discovery-update-info:
    status: exempt
    comment: Nothing is discovered.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices:
    status: exempt
    comment: It connects to no device. The supported servers are in docs/models.md.
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices: done
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default:
    status: exempt
    comment: No entity is noisy or of rare use.
  entity-translations: done
  exception-translations:
    status: done
    comment: Each has a key. Some quote a server or Home Assistant in its own words.
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices: done

  # Platinum
  async-dependency:
    status: done
    comment: All requests use aiohttp. The requirements only compute.
  inject-websession: done
  strict-typing: done
