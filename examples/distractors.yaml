# Distractors: Two options against the same two among decoys, which draw off the votes of those who guess.
slug: distractors
title: A short quiz
consent: |
  This study takes about two minutes. We store your answers and how long they took, and nothing
  that identifies you. You may stop at any time.
instructions: |
  Choose the answer that you think is right, and guess if you do not know. Please do not look
  anything up.
shuffle_questions: true
conditions:
  - name: two options
    hide_distractors: true
  - name: with distractors
analysis:
  primary: credible_vote
questions:
  - id: tungsten
    text: Which metal has the highest melting point?
    kind: choice
    options: [tungsten, rhenium, lead, zinc, tin]
    distractors: [lead, zinc, tin]
    shuffle_options: true
    truth: tungsten
  - id: nigeria
    text: What is the capital of Nigeria?
    kind: choice
    options: [Abuja, Lagos, Accra, Dakar, Niamey]
    distractors: [Accra, Dakar, Niamey]
    shuffle_options: true
    truth: Abuja
  - id: density
    text: Which planet is the densest?
    kind: choice
    options: [Earth, Mercury, Saturn, Uranus, Jupiter]
    distractors: [Saturn, Uranus, Jupiter]
    shuffle_options: true
    truth: Earth
  - id: bolero
    text: Who composed *Boléro*?
    kind: choice
    options: [Ravel, Debussy, Telemann, Purcell, Rameau]
    distractors: [Telemann, Purcell, Rameau]
    shuffle_options: true
    truth: Ravel
  - id: crust
    text: Which element makes up most of the Earth's crust, by mass?
    kind: choice
    options: [oxygen, silicon, nickel, carbon, sulphur]
    distractors: [nickel, carbon, sulphur]
    shuffle_options: true
    truth: oxygen
  - id: lake
    text: Which lake holds the most fresh water?
    kind: choice
    options: [Baikal, Tanganyika, Balaton, Chad, Okeechobee]
    distractors: [Balaton, Chad, Okeechobee]
    shuffle_options: true
    truth: Baikal
