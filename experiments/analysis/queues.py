"""Large analyses have a queue of their own, so they hold up neither the sweep nor small studies."""

QUICK, HEAVY = "quick", "heavy"
