# Both together: Answer, predict the others, see what they said, and revise. Every method applies.
slug: combined
title: What does the crowd know?
consent: |
  This study takes about three minutes. We store your answers and how long they took, and nothing
  that identifies you. Later participants see a summary of the answers. You may stop at any time.
instructions: |
  For each question you give **your own answer** and predict **the others' answers**. At the end you
  see what others said, and may change your mind. Please do not look anything up.
protocol: combined
questions:
  - id: kilimanjaro
    text: How high is Kilimanjaro?
    kind: number
    unit: m
    min: 0
    truth: 5895
  - id: canada
    text: Is Toronto the capital of Canada?
    kind: choice
    options: [yes, no]
    truth: no
  - id: birthday
    text: How likely is it that among 30 strangers at least two share a birthday?
    kind: probability
    truth: 0.706
