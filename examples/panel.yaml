# Panel study: Paid participants all see the same cue, from a pilot's answers, under a locked analysis plan.
slug: panel
title: Estimating everyday quantities
consent: |
  This study takes about three minutes. We store your answers and how long they took. Taking part
  is voluntary, and you may stop at any time.
instructions: |
  First you estimate some quantities on your own. Then you see other answers, and estimate once
  more. Please do not look anything up.
protocol: resistant
shuffle_questions: true
capacity: 100
social:
  source: fixed
  show: median
  origin: simulated # The answers below are made up. Put in your pilot's, and write: pilot
analysis:
  preregister: true
  primary: resistant
  cost: log_ratio
questions:
  - id: marathon
    text: How long is a marathon?
    kind: number
    unit: m
    min: 0
    truth: 42195
    social:
      answers: [20000, 26000, 30000, 35000, 40000, 42000, 50000]
  - id: chess
    text: How many different first moves does White have in chess?
    kind: number
    min: 0
    truth: 20
    social:
      answers: [8, 10, 12, 16, 16, 20, 32]
  - id: reading
    text: How many wheels does a bicycle have?
    kind: number
    min: 0
    trap: attention
    truth: 2
    social:
      answers: [2, 2, 2, 2, 2, 2, 2]
