// When an item of an arranged list moves, the keyboard's focus goes with it.
(() => {
  let moving;
  document.addEventListener("click", ({ target }) => {
    moving = target.closest("[data-moves]")?.dataset;
    moving &&= { ...moving };
  });
  addEventListener("pagedrawn", () => {
    if (!moving) return;
    const buttons = [...document.querySelectorAll(`[data-moves="${CSS.escape(moving.moves)}"]:enabled`)];
    (buttons.find((button) => button.dataset.way === moving.way) ?? buttons[0])?.focus();
    moving = null;
  });
})();
