// Keeps a page current while its run or its search goes on, without disturbing the form, the folds or a selection.
// A page that has settled only watches for the folder to be run again.
let state = document.currentScript.dataset;

async function refresh() {
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const part = document.getElementById("changing");
  const next = fresh.getElementById("changing");
  if (!part || !next) return location.reload();
  const title = fold => fold.querySelector("summary").textContent;
  const open = new Set([...part.querySelectorAll("details[open]")].map(title));
  for (const fold of next.querySelectorAll("details")) fold.open ||= open.has(title(fold));
  if (next.innerHTML !== part.innerHTML) part.replaceWith(next);
  state = fresh.querySelector("script").dataset;
}

async function watch() {
  if ((await (await fetch("/sitting")).text()) !== state.sitting) location.reload();
}

async function follow() {
  try {
    if (!document.hidden && getSelection().isCollapsed) await ("live" in state ? refresh() : watch());
  } catch {
    return; // The viewer has been stopped.
  }
  setTimeout(follow, 2000);
}
setTimeout(follow, 2000);
