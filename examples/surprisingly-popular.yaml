# Surprisingly popular: Answer, then predict the others. It can find the truth when the majority is wrong.
slug: surprisingly-popular
title: Capital cities
consent: |
  This quiz takes about two minutes. We store your answers and how long they took, and nothing
  that identifies you. You may stop at any time.
instructions: |
  Answer each question, then predict what **the other participants** will say. Please do not look
  anything up.
protocol: surprisingly_popular
questions:
  - id: australia
    text: Is Sydney the capital of Australia?
    kind: choice
    options: [yes, no]
    truth: no
  - id: turkey
    text: Is Istanbul the capital of Türkiye?
    kind: choice
    options: [yes, no]
    truth: no
  - id: reading
    text: Is Paris the name of a city?
    kind: choice
    options: [yes, no]
    trap: attention
    truth: yes
  - id: switzerland
    text: Is Bern the seat of the Swiss government?
    kind: choice
    options: [yes, no]
    truth: yes
  - id: morocco
    text: Which city is the capital of Morocco?
    kind: choice
    options: [Casablanca, Marrakesh, Rabat]
    shuffle_options: true
    truth: Rabat
