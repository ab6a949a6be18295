// Starts the job that makes a file, and hands the file to the browser. See components/downloads.py.
(() => {
  const UNREACHABLE = { problem: "The server cannot be reached.", hint: "Try again in a moment." };
  const HELD_BACK =
    "This page is not on HTTPS, so the browser may hold the file back as insecure. If so, open its downloads and choose Keep or Allow.";

  document.addEventListener("click", async ({ target, detail: clicks }) => {
    const address = target.closest("[data-download]")?.dataset.download;
    if (!address || clicks > 1) return;
    const { link, screen } = fittingroom;
    const fields = Object.entries(link.options).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
    screen.setStatus({ problem: null, done: null });
    const answer = await fetch(address, { method: "POST", body: new URLSearchParams(fields) })
      .then((response) => response.json())
      .catch(() => UNREACHABLE);
    if (answer.options) link.setOptions(answer.options);
    else screen.setStatus({ problem: answer });
  });

  // A page cannot learn whether the browser then saves the file, so it does not say so.
  addEventListener("pagedrawn", () => {
    for (const file of document.querySelectorAll("a[data-finished]")) {
      file.click();
      fittingroom.link.setOptions({ [file.dataset.finished]: null });
      fittingroom.screen.confirm(`Sent ${file.download} to your browser.`, isSecureContext ? undefined : HELD_BACK);
    }
  });
})();
