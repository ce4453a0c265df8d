cue_median:
  en: Median answer
explain_median:
  en: The middle one, when the answers are put in order.
cue_mean:
  en: Average answer
explain_mean:
  en: The sum of the answers, divided by their number.
cue_geometric_mean:
  en: Geometric mean of the answers
explain_geometric_mean:
  en: An average that very large answers sway little. Answers of zero are left out.
cue_list:
  en: List of answers
cue_shares:
  en: How often each answer was given
basis:
  en: Based on
basis_others:
  en: first answers of other participants ({count})
basis_own:
  en: your own first answer
basis_pilot:
  en: answers from an earlier study ({count})
basis_researcher:
  en: values provided by the researchers ({count})
basis_simulated:
  en: simulated answers, from no real person ({count})
basis_example:
  en: stand-ins for the preview, as too few people have answered yet ({count})
