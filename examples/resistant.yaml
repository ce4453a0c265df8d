# Wisdom of the resistant: Estimate, see what others said, and estimate again. Those who stay put often know.
slug: resistant
title: How big is it really?
consent: |
  This study takes about three minutes. We store your answers and how long they took, and nothing
  that identifies you. Later participants see a summary of the answers. You may stop at any time.
instructions: |
  First you estimate a few quantities on your own. Then you see what others said, and answer once
  more. Please do not look anything up.
protocol: resistant
social:
  show: median
questions:
  - id: danube
    text: How long is the Danube?
    kind: number
    unit: km
    min: 0
    truth: 2850
  - id: moon
    text: How far is the Moon from the Earth, on average?
    kind: number
    unit: km
    min: 0
    truth: 384400
  - id: reading
    text: How many days are there in one week?
    kind: number
    unit: days
    min: 0
    trap: attention
    truth: 7
  - id: baikal
    text: How deep is Lake Baikal at its deepest?
    kind: number
    unit: m
    min: 0
    truth: 1642
