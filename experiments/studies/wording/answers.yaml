your_answer:
  en: Your answer
your_first_answer:
  en: Your first answer
your_second_answer:
  en: Your answer now
confidence:
  en: How sure are you?
hint_confidence:
  en: From 0 (not at all) to 100 (certain)
hint_probability:
  en: From 0 (impossible) to 100 (certain)
hint_share:
  en: From 0 (nobody) to 100 (everybody)
hint_number:
  en: A number
hint_number_min:
  en: A number, {min} or more
hint_number_max:
  en: A number, {max} or less
hint_number_min_max:
  en: A number from {min} to {max}
predict_caption:
  en: Now predict the others
predict_mean:
  en: What will the other participants answer, on average?
predict_share:
  en: What percentage of the other participants will answer “{option}”?
predict_shares:
  en: What percentage of the other participants will choose each answer? Together they make 100.
predict_majority:
  en: Which answer will the other participants choose most often?
revise_caption:
  en: Answer once more
revise_hint:
  en: You may give the same answer or another.
error_title:
  en: Please check your answer
error_empty:
  en: Enter a number.
error_number:
  en: Enter a number in digits, such as {large} or {decimal}.
error_separator:
  en: The comma or point in this number is ambiguous. Write decimals as in {decimal}, and thousands as in {large}.
error_huge:
  en: This number is too large.
error_low:
  en: Enter {min} or more.
error_high:
  en: Enter {max} or less.
error_fraction:
  en: This is a percentage. Enter {large} if you mean {large}%, or type {small}% with the sign.
error_option:
  en: Choose one of the answers.
error_sum:
  en: These add up to {total}. They must add up to 100.
