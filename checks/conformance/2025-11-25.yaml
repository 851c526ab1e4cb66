# What a stateless server that answers in JSON cannot do. A scenario that passes must not be listed.
server:
  # Need notifications ahead of the result.
  - tools-call-with-progress
  - tools-call-with-logging
  # Need a request to the client in mid-call.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # Would promise notifications that never come.
  - logging-set-level
  - resources-subscribe
  - resources-unsubscribe
