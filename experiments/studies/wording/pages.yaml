consent_default:
  en: You are invited to answer some questions. Taking part is voluntary, and you may stop at any time.
agree:
  en: I agree to take part
decline:
  en: I do not want to take part
declined_title:
  en: Thank you for considering it
declined:
  en: You have not been enrolled, and nothing about you has been stored. You can close this page.
expired_form:
  en: This page was out of date. Please choose again.
resume_title:
  en: Welcome back
resume:
  en: This browser has been used for this study before.
resume_continue:
  en: Continue where I left off
resume_new:
  en: I am someone else
instructions_title:
  en: Before you start
next:
  en: Continue
progress:
  en: Step {step} of {total}
bookmark:
  en: Your answers are saved as you go. To come back later, keep this page's address.
preview:
  en: This is a preview. These answers count nowhere.
image_alt:
  en: Picture for this question
finished_title:
  en: Thank you
finished:
  en: All your answers are saved. You can close this page.
completion_code:
  en: Your completion code
unopened_title:
  en: This study has not started yet
unopened:
  en: Please come back later.
closed_title:
  en: This study is closed
closed:
  en: It takes no more answers. Any that you gave before are saved. Thank you for your interest.
full_title:
  en: This study is full
full:
  en: Every place is taken. Thank you for your interest; a place may come free later.
wait_title:
  en: Please wait a moment
wait_for_pool:
  en: We are waiting for a few more people to answer. This page moves on by itself.
wait_check:
  en: Check now
retry_title:
  en: That did not go through
retry:
  en: We could not reach our database. What you entered is kept on this page, so please try again in a moment.
retry_button:
  en: Try again
