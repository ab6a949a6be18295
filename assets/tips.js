// Shows an element's data-tip on hover or focus, above whatever would clip it.
(() => {
  const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", popover: "manual" });
  let owner;

  function show({ target }) {
    const element = target.closest?.("[data-tip]");
    if (element === owner) return;
    owner?.removeAttribute("aria-describedby");
    owner = element;
    if (!tip.isConnected) document.body.append(tip);
    tip.togglePopover(false);
    if (!element) return;
    element.setAttribute("aria-describedby", tip.id);
    tip.textContent = element.dataset.tip;
    tip.showPopover();
    const { left, width, top, bottom } = element.getBoundingClientRect();
    const fits = bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${fits ? bottom + 6 : top - tip.offsetHeight - 6}px`;
  }

  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show({ target: document }));
})();
