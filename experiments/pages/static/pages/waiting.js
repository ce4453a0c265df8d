// Without this script the Refresh header reloads a waiting page, but a reload that finds the
// server away ends on the browser's error page. This asks in the background until it answers.
const pause = 1000 * document.currentScript.dataset.seconds;

async function ask() {
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    if (reply.status < 500 && !reply.headers.has("Refresh")) return location.reload();
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const news = page.getElementById("waiting");
    if (news) document.getElementById("waiting").textContent = news.textContent;
  } catch {
    // The next attempt may get through.
  }
  setTimeout(ask, pause);
}

addEventListener("load", () => {
  setTimeout(stop); // Cancels the header's reload, which is set once the page has loaded.
  setTimeout(ask, pause);
});
