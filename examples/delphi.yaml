# Delphi panel: Experts forecast over three weekly rounds, with intervals, reasons and anonymous feedback.
slug: delphi
title: Our town in ten years
consent: |
  This panel has three rounds, a week apart, of about ten minutes each. We store your answers and
  how long they took. The other members read your reasons and a summary of the answers, without
  names. You may stop at any time.
instructions: |
  Give your best estimate, a plausible range and, if you like, your reason. From the second round
  you see what the panel said. **Keep the address of this page**: it is your way back in.
protocol: resistant
rounds: 3
interval: 90
reasons: true
delphi:
  days: 7
social:
  show: quartiles
  include_self: true
analysis:
  stage: final
  primary: median # Of each member's last revision.
questions:
  - id: cycling
    text: Ten years from now, how many of every 100 journeys to work in our town will be by bicycle?
    kind: number
    min: 0
    max: 100
  - id: chargers
    text: Ten years from now, how many public charging points for cars will our town have?
    kind: number
    min: 0
  - id: centre
    text: How likely is it that the town centre is closed to private cars within ten years?
    kind: probability
    interval: 0
