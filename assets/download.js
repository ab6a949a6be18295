// Starts the job that makes a file, and hands the file to the browser. See components/downloads.py.
(() => {
  const KEY = `downloads ${location.pathname}`;
  const UNREACHABLE = { problem: "The server cannot be reached.", hint: "Try again in a moment." };
  const HELD_BACK =
    "This page is not on HTTPS, so the browser may hold the file back as insecure. If so, open its downloads and choose Keep or Allow.";
  let names = JSON.parse(sessionStorage.getItem(KEY)) ?? {};

  function track(changes) {
    names = Object.fromEntries(Object.entries({ ...names, ...changes }).filter(([, name]) => name));
    sessionStorage.setItem(KEY, JSON.stringify(names));
    dash_clientside.set_props("downloads", { data: names });
  }

  document.addEventListener("click", async ({ target }) => {
    const address = target.closest("[data-download]")?.dataset.download;
    if (!address) return;
    // The click may itself have ended some typing, which belongs in the file.
    while (document.querySelector('main[aria-busy="true"] #sheet')) {
      await new Promise((resolve) => addEventListener("pagedrawn", resolve, { once: true }));
    }
    const fields = Object.entries(fittingroom.link.options).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
    for (const id of ["problem", "done"]) fittingroom.notify(id);
    const answer = await fetch(address, { method: "POST", body: new URLSearchParams(fields) })
      .then((response) => response.json())
      .catch(() => UNREACHABLE);
    if (answer.options) track(answer.options);
    else fittingroom.notify("problem", answer.problem, answer.hint);
  });

  addEventListener("pagedrawn", () => Object.keys(names).length && track({}), { once: true });
  // A page cannot learn whether the browser then saves the file, so it does not say so.
  addEventListener("pagedrawn", () => {
    for (const ended of document.querySelectorAll("[data-ended]")) {
      if (!names[ended.dataset.ended]) continue;
      track({ [ended.dataset.ended]: null });
      ended.click();
      if (ended.download) fittingroom.notify("done", `Sent ${ended.download} to your browser.`, ...(isSecureContext ? [] : [HELD_BACK]));
      else fittingroom.notify("problem", ended.textContent);
    }
  });
})();
