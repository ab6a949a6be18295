// Beside the picker, the partial regression plot of the candidate under the pointer or the keyboard's focus.
// It floats and takes no pointer events. A callback in components/picker.py draws it.
(() => {
  const DELAY = 350;
  let row, timer, asked;

  function hide() {
    clearTimeout(timer);
    asked = false;
    document.querySelector("#preview.shown")?.classList.remove("shown");
  }

  function ask() {
    if (!row.dataset.preview || !row.isConnected) return;
    asked = true;
    const words = row.querySelector("input").getAttribute("aria-description");
    dash_clientside.set_props("previewed", { data: { name: row.dataset.preview, words } });
  }

  addEventListener("pagedrawn", () => {
    if (!asked) return;
    const box = document.getElementById("preview");
    const { right, top } = row.getBoundingClientRect();
    box.classList.add("shown");
    box.style.left = `${right + 8}px`;
    box.style.top = `${Math.max(8, Math.min(top - 12, innerHeight - box.offsetHeight - 8))}px`;
  });

  function moveTo(target) {
    const next = target.closest?.(".candidates li");
    if (next === row) return;
    hide();
    row = next;
    if (row) timer = setTimeout(ask, DELAY);
  }

  document.addEventListener("pointermove", ({ target, pointerType }) => pointerType === "touch" || moveTo(target));
  document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && moveTo(target));
  document.documentElement.addEventListener("pointerleave", () => moveTo(document));
  // Any of these may change the model, which the plot would then no longer describe.
  for (const name of ["click", "change", "submit"]) addEventListener(name, hide, true);
  addEventListener("keydown", ({ key }) => key.startsWith("Arrow") || hide(), true);
})();
