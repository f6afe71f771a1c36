reload:
check_policy:
  fields:
    tool:
      required: true
      example: call_service
      selector:
        text:
    input:
      example: '{"service": "lock.unlock", "target": {"area_id": "hall"}}'
      selector:
        object:
    trigger_id:
      example: garage_open_at_night
      selector:
        text:
fire:
  fields:
    trigger_id: &trigger_id
      required: true
      example: morning_brief
      selector:
        text:
    body:
      example: '{"status": "down"}'
      selector:
        object:
    dry_run:
      default: false
      selector:
        boolean:
    test:
      default: false
      selector:
        boolean:
    state:
      example: "on"
      selector:
        text:
    entity_id:
      selector:
        entity:
    decision_id:
      selector:
        text:
explain:
  fields:
    trigger_id: *trigger_id
backtest:
  fields:
    trigger_id: *trigger_id
    days:
      default: 7
      selector:
        number: {min: 1, max: 90, mode: box}
draft:
  fields:
    text:
      required: true
      example: Tell me if the freezer is warmer than -12 for half an hour
      selector:
        text: {multiline: true}
    body:
      example: '{"status": "down"}'
      selector:
        object:
    trigger_id:
      selector:
        text:
ask:
  fields:
    text:
      required: true
      selector:
        text: {multiline: true}
snooze:
  fields:
    trigger_id: *trigger_id
    duration:
      selector:
        duration: {enable_day: true}
    entity_id: &entity_id
      selector:
        entity:
acknowledge:
  fields:
    incident_id:
      selector:
        text:
    trigger_id:
      selector:
        text:
    entity_id: *entity_id
approve: &answer
  fields:
    approval_id:
      required: true
      selector:
        text:
reject: *answer
