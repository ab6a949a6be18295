// Copying a link, and playing a history step by step.
(() => {
  document.addEventListener("click", ({ target }) => {
    const field = target.closest("[data-copy-link]")?.parentElement.querySelector("input");
    if (!field) return;
    field.select();
    // navigator.clipboard does not exist on a classroom's plain HTTP.
    if (document.execCommand("copy")) fittingroom.notify("done", "Link copied.");
  });

  setInterval(() => document.querySelector('main[aria-busy="false"] [data-playing]')?.click(), 1500);
})();
