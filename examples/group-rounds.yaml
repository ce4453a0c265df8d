# Rounds in live groups: Twelve people estimate five times, seeing nothing, their mean, or every answer.
slug: group-rounds
title: Estimating in a group
consent: |
  This study takes about fifteen minutes, in a group of twelve who are online together. We store
  your answers and how long they took. The others may see your answers, without your name. You may
  stop at any time.
instructions: |
  You estimate three quantities five times each. Before some estimates you see what your group
  said in the last round. Each page has a time limit. Please do not look anything up.
protocol: resistant
rounds: 5
time_limit: 60
groups:
  size: 12
  wait: 600
social:
  include_self: true
assignment:
  between: questions # Each group meets every condition, on a different question.
conditions:
  - name: none
    social: {show: none}
  - name: mean
    social: {show: mean}
  - name: full
    social: {show: list}
questions:
  - id: channel
    text: How long is the Channel Tunnel?
    kind: number
    unit: km
    min: 0
    max: 1000 # Bounds keep one wild answer from taking over the mean.
    scale: log
    truth: 50.5
  - id: kilimanjaro
    text: How high is the summit of Kilimanjaro above sea level?
    kind: number
    unit: m
    min: 0
    max: 50000
    scale: log
    truth: 5895
  - id: bones
    text: How many bones does an adult human have?
    kind: number
    min: 0
    max: 3000
    scale: log
    truth: 206
