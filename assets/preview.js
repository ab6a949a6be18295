// Beside the picker, the partial regression plot of the candidate under the pointer or the keyboard's focus.
// It floats and takes no pointer events, and it asks the server on its own, so the page is never busy for it.
(() => {
  const { createElement: h } = React;
  const DELAY = 350;
  const box = Object.assign(document.createElement("div"), { id: "preview", role: "tooltip", hidden: true });
  let root, row, timer, asking;

  function hide() {
    clearTimeout(timer);
    asking?.abort();
    if (!box.hidden) root.render(null);
    box.hidden = true;
  }

  async function show() {
    const own = row;
    if (!own.dataset.preview) return;
    const address = `${own.closest("[data-previews]").dataset.previews}&column=${encodeURIComponent(own.dataset.preview)}`;
    asking = new AbortController();
    const { signal } = asking;
    const plot = await fetch(address, { signal }).then((answer) => (answer.ok ? answer.json() : {})).catch(() => ({}));
    if (signal.aborted || !own.isConnected) return;
    root ??= ReactDOM.createRoot(document.body.appendChild(box));
    box.hidden = false;
    const words = own.querySelector("input").getAttribute("aria-description");
    const picture = plot.figure && h(fittingroom.Plot, { ...plot, stamp: address });
    ReactDOM.flushSync(() => root.render(h(React.Fragment, null, h("h2", null, own.dataset.preview), h("p", null, words), picture)));
    const { right, top } = own.getBoundingClientRect();
    box.style.left = `${right + 8}px`;
    box.style.top = `${Math.max(8, Math.min(top - 12, innerHeight - box.offsetHeight - 8))}px`;
    fittingroom.plots.draw();
  }

  function moveTo(target) {
    const next = target.closest?.(".candidates li");
    if (next === row) return;
    hide();
    row = next;
    if (row) timer = setTimeout(show, DELAY);
  }

  document.addEventListener("pointermove", ({ target, pointerType }) => pointerType === "touch" || moveTo(target));
  document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && moveTo(target));
  document.documentElement.addEventListener("pointerleave", () => moveTo(document));
  // Any of these may change the model, which the plot would then no longer describe.
  for (const name of ["click", "change", "submit"]) document.addEventListener(name, hide, true);
  document.addEventListener("keydown", hide, true);
})();
