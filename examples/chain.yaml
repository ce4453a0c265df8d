# Chains with scripted answers: Each person sees the latest answers in a chain, some secretly replaced by the truth.
slug: chain
title: Large numbers
consent: |
  This study takes about three minutes. We store your answers and how long they took. Later
  participants see an average that includes your answers. Some details of the study are explained
  only at its end. You may stop at any time.
instructions: |
  First you estimate three quantities on your own. Then you see an average of earlier answers, and
  answer once more. Please do not look anything up.
debriefing: |
  We told you that the averages came from earlier participants. For some people that was not wholly
  true: we replaced some of those answers with the correct value, to learn how a few well-informed
  voices spread through a crowd. If you no longer want to take part, you can withdraw your answers
  on this page.
protocol: resistant
chains: 4 # In each condition.
social:
  show: geometric_mean
  advisers: 3
  select: latest
conditions:
  - name: unscripted
    social: {scripted_share: 0}
  - name: scripted
    social: {scripted_share: 0.4}
questions:
  - id: sun
    text: What is the diameter of the Sun?
    kind: number
    unit: km
    min: 0
    truth: 1391400
    social: {scripted: [1391400]}
  - id: railway
    text: How long is the Trans-Siberian Railway, from Moscow to Vladivostok?
    kind: number
    unit: km
    min: 0
    truth: 9289
    social: {scripted: [9289]}
  - id: neptune
    text: How many Earth days does Neptune take to go round the Sun?
    kind: number
    unit: days
    min: 0
    truth: 60190
    social: {scripted: [60190]}
