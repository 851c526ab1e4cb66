# What a stateless server that answers in JSON cannot do. A scenario that passes must not be listed.
server:
  # Needs notifications ahead of the result.
  - tools-call-with-progress
