# Wiki survey: People choose between two ideas at a time and add their own. The ideas come out ranked.
slug: wiki-survey
title: A better library
consent: |
  This survey takes about three minutes. We store your choices and how long they took. Ideas that
  you add may be shown to others, without your name. You may stop at any time.
wiki:
  question: Which would make you use the library more?
  votes: 15
  suggestions: 3
  ideas:
    - Open on Sundays
    - Open until ten in the evening
    - A café on the ground floor
    - More desks with sockets
    - Rooms that groups can book
    - A silent reading room
    - No fines for late returns
    - Tools and instruments to borrow
    - Books delivered to your home
    - Story hours for children
    - More books in other languages
    - Talks by local authors
