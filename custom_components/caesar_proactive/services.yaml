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
approve: &answer
  fields:
    approval_id:
      required: true
      selector:
        text:
reject: *answer
