# Advisers: People revise after seeing the answers of two, four or eight others, drawn at random.
slug: advisers
title: When did it happen?
consent: |
  This study takes about five minutes. We store your answers and how long they took. Later
  participants may see your answers, without your name. You may stop at any time.
instructions: |
  First you date six events on your own. Then you see the answers of a few other people, and answer
  once more. Please do not look anything up.
protocol: resistant
shuffle_questions: true
social:
  show: list
  select: random
  across_conditions: true # First answers are given before any advice, so all conditions share them.
assignment:
  between: questions # Each person meets every number of advisers.
conditions:
  - name: two
    social: {advisers: 2}
  - name: four
    social: {advisers: 4}
  - name: eight
    social: {advisers: 8}
questions:
  - {id: principia, text: "In which year was Newton's *Principia* published?", kind: number, min: 1400, max: 2000, truth: 1687}
  - {id: lisbon, text: "In which year did an earthquake destroy most of Lisbon?", kind: number, min: 1400, max: 2000, truth: 1755}
  - {id: balloon, text: "In which year did people first fly in a hot-air balloon?", kind: number, min: 1400, max: 2000, truth: 1783}
  - {id: stamp, text: "In which year was the first adhesive postage stamp issued?", kind: number, min: 1400, max: 2000, truth: 1840}
  - {id: krakatoa, text: "In which year was the great eruption of Krakatoa?", kind: number, min: 1400, max: 2000, truth: 1883}
  - {id: panama, text: "In which year did the Panama Canal open?", kind: number, min: 1400, max: 2000, truth: 1914}
