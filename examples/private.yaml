# Private answers: Everyone answers alone, with their confidence. The classic wisdom of the crowd.
slug: private
title: Guess it on your own
consent: |
  This quiz takes about two minutes. We store your answers and how long they took, and nothing
  that identifies you. You may stop at any time.
instructions: |
  Give your **best guess** for each question. Please do not look anything up.
protocol: private
confidence: true
questions:
  - id: piano
    text: How many keys does a standard piano have?
    kind: number
    min: 0
    truth: 88
  - id: bones
    text: How many bones does an adult human have?
    kind: number
    min: 0
    truth: 206
  - id: planet
    text: Which planet has the hottest surface?
    kind: choice
    options: [Mercury, Venus, Mars, Neptune]
    distractors: [Neptune]
    shuffle_options: true
    truth: Venus
  - id: reading
    text: Which of these is a fruit?
    kind: choice
    options: [hammer, banana, bicycle, cloud]
    trap: attention
    truth: banana
  - id: dice
    text: You roll two dice. How likely is it that at least one shows a six?
    kind: probability
    truth: 0.3056
