// Keeps a page current while its run or its search goes on, without disturbing the form, the folds or a selection.
async function refresh() {
  if (!document.hidden && getSelection().isCollapsed) {
    const reply = await fetch(location.href).catch(() => null);
    if (!reply) return; // The viewer has been stopped.
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    const part = document.getElementById("changing");
    const next = fresh.getElementById("changing");
    if (!part || !next) return location.reload();
    const title = fold => fold.querySelector("summary").textContent;
    const open = new Set([...part.querySelectorAll("details[open]")].map(title));
    for (const fold of next.querySelectorAll("details")) fold.open ||= open.has(title(fold));
    if (next.innerHTML !== part.innerHTML) part.replaceWith(next);
    if (!fresh.querySelector("script")) return;
  }
  setTimeout(refresh, 2000);
}
setTimeout(refresh, 2000);
