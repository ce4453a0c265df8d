# The German, Spanish and French texts are machine-made.
consent_default:
  en: You are invited to answer some questions. Taking part is voluntary, and you may stop at any time.
  de: Wir laden Sie ein, einige Fragen zu beantworten. Die Teilnahme ist freiwillig, und Sie können jederzeit aufhören.
  es: Le invitamos a responder algunas preguntas. La participación es voluntaria y puede dejarla en cualquier momento.
  fr: Nous vous invitons à répondre à quelques questions. La participation est volontaire et vous pouvez arrêter à tout moment.
agree:
  en: I agree to take part
  de: Ich möchte teilnehmen
  es: Acepto participar
  fr: J’accepte de participer
decline:
  en: I do not want to take part
  de: Ich möchte nicht teilnehmen
  es: No quiero participar
  fr: Je ne souhaite pas participer
expired_form:
  en: This page was out of date. Please choose again.
  de: Diese Seite war nicht mehr aktuell. Bitte wählen Sie erneut.
  es: Esta página había caducado. Vuelva a elegir, por favor.
  fr: Cette page n’était plus à jour. Veuillez choisir à nouveau.
resume_title:
  en: Welcome back
  de: Willkommen zurück
  es: Le damos de nuevo la bienvenida
  fr: Bon retour
resume:
  en: This browser has been used for this study before.
  de: Dieser Browser wurde schon einmal für diese Studie benutzt.
  es: Este navegador ya se ha usado para este estudio.
  fr: Ce navigateur a déjà servi pour cette étude.
resume_continue:
  en: Continue where I left off
  de: Dort weitermachen, wo ich aufgehört habe
  es: Continuar donde lo dejé
  fr: Reprendre où j’en étais
resume_new:
  en: I am someone else
  de: Ich bin eine andere Person
  es: Soy otra persona
  fr: Je suis une autre personne
instructions_title:
  en: Before you start
  de: Bevor Sie beginnen
  es: Antes de empezar
  fr: Avant de commencer
next:
  en: Continue
  de: Weiter
  es: Continuar
  fr: Continuer
progress:
  en: Step {step} of {total}
  de: Schritt {step} von {total}
  es: Paso {step} de {total}
  fr: Étape {step} sur {total}
bookmark:
  en: Your answers are saved as you go. To come back later, keep this page's address.
  de: Ihre Antworten werden laufend gespeichert. Um später weiterzumachen, bewahren Sie die Adresse dieser Seite auf.
  es: Sus respuestas se guardan a medida que avanza. Para volver más tarde, conserve la dirección de esta página.
  fr: Vos réponses sont enregistrées au fur et à mesure. Pour revenir plus tard, conservez l’adresse de cette page.
preview:
  en: This is a preview. These answers count nowhere.
  de: Dies ist eine Vorschau. Diese Antworten zählen nirgends.
  es: Esto es una vista previa. Estas respuestas no cuentan.
  fr: Ceci est un aperçu. Ces réponses ne comptent pas.
image_alt:
  en: Picture for this question
  de: Bild zu dieser Frage
  es: Imagen de esta pregunta
  fr: Image de cette question
finished_title:
  en: Thank you
  de: Vielen Dank
  es: Gracias
  fr: Merci
finished:
  en: All your answers are saved.
  de: Alle Ihre Antworten sind gespeichert.
  es: Todas sus respuestas se han guardado.
  fr: Toutes vos réponses sont enregistrées.
completion_code:
  en: Your completion code
  de: Ihr Abschlusscode
  es: Su código de finalización
  fr: Votre code de fin d’étude
unopened_title:
  en: This study has not started yet
  de: Diese Studie hat noch nicht begonnen
  es: Este estudio aún no ha empezado
  fr: Cette étude n’a pas encore commencé
unopened:
  en: Please come back later.
  de: Bitte kommen Sie später wieder.
  es: Vuelva más tarde, por favor.
  fr: Veuillez revenir plus tard.
closed_title:
  en: This study is closed
  de: Diese Studie ist beendet
  es: Este estudio está cerrado
  fr: Cette étude est terminée
closed:
  en: It takes no more answers. Any that you gave before are saved. Thank you for your interest.
  de: Sie nimmt keine Antworten mehr an. Ihre bisherigen Antworten sind gespeichert. Danke für Ihr Interesse.
  es: Ya no admite respuestas. Las que haya dado antes están guardadas. Gracias por su interés.
  fr: Elle n’accepte plus de réponses. Celles que vous avez déjà données sont enregistrées. Merci de votre intérêt.
full_title:
  en: This study is full
  de: Diese Studie ist voll
  es: Este estudio está completo
  fr: Cette étude est complète
full:
  en: Every place is taken. Thank you for your interest; a place may come free later.
  de: Alle Plätze sind vergeben. Danke für Ihr Interesse; vielleicht wird später ein Platz frei.
  es: Todas las plazas están ocupadas. Gracias por su interés; puede que más tarde quede una libre.
  fr: Toutes les places sont prises. Merci de votre intérêt ; une place se libérera peut-être plus tard.
wait_title:
  en: Please wait a moment
  de: Bitte warten Sie einen Moment
  es: Espere un momento, por favor
  fr: Veuillez patienter un instant
wait_for_pool:
  en: We are waiting for a few more people to answer. This page moves on by itself.
  de: Wir warten noch auf die Antworten einiger Personen. Die Seite geht von selbst weiter.
  es: Estamos esperando a que respondan algunas personas más. Esta página avanzará sola.
  fr: Nous attendons les réponses de quelques personnes de plus. Cette page avancera d’elle-même.
wait_check:
  en: Check now
  de: Jetzt nachsehen
  es: Comprobar ahora
  fr: Vérifier maintenant
retry_title:
  en: That did not go through
  de: Das hat nicht geklappt
  es: No se ha podido completar
  fr: Cela n’a pas abouti
retry:
  en: We could not reach our database. What you entered is kept on this page, so please try again in a moment.
  de: Unsere Datenbank war nicht erreichbar. Ihre Eingabe bleibt auf dieser Seite erhalten; bitte versuchen Sie es gleich noch einmal.
  es: No hemos podido conectar con nuestra base de datos. Lo que ha escrito se conserva en esta página; inténtelo de nuevo en un momento.
  fr: Notre base de données était injoignable. Votre saisie est conservée sur cette page ; veuillez réessayer dans un instant.
retry_button:
  en: Try again
  de: Erneut versuchen
  es: Intentar de nuevo
  fr: Réessayer
busy_title:
  en: Too many people at once
  de: Zu viele Personen auf einmal
  es: Demasiadas personas a la vez
  fr: Trop de monde à la fois
busy:
  en: Please open the link again in a minute.
  de: Bitte öffnen Sie den Link in einer Minute noch einmal.
  es: Vuelva a abrir el enlace dentro de un minuto.
  fr: Veuillez rouvrir le lien dans une minute.
