error_text_empty:
  en: Write an answer.
  de: Bitte schreiben Sie eine Antwort.
  es: Escriba una respuesta.
  fr: Écrivez une réponse.
error_text_long:
  en: Use at most {longest} characters. This has {length}.
  de: Bitte höchstens {longest} Zeichen. Dies sind {length}.
  es: Use como máximo {longest} caracteres. Este texto tiene {length}.
  fr: Utilisez au plus {longest} caractères. Ce texte en compte {length}.
