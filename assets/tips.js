// Shows an element's data-tip on hover or focus, or else the whole of any text that is cut off.
(() => {
  const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", popover: "manual" });
  let owner;

  const isCut = (element) => element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 4;

  function tipped(target) {
    const short = target.closest?.("[data-tip], .typed input, td.words, .chosen, .change");
    return short?.dataset.tip || (short && isCut(short)) ? short : null;
  }

  function show({ target }) {
    const element = tipped(target);
    if (element === owner) return;
    owner?.removeAttribute("aria-describedby");
    owner = element;
    if (!tip.isConnected) document.body.append(tip);
    tip.togglePopover(false);
    if (!element) return;
    element.setAttribute("aria-describedby", tip.id);
    tip.textContent = element.dataset.tip ?? element.value ?? element.textContent;
    tip.classList.toggle("long", tip.textContent.length > 200);
    tip.showPopover();
    const { left, width, top, bottom } = element.getBoundingClientRect();
    const fits = bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${fits ? bottom + 6 : top - tip.offsetHeight - 6}px`;
  }

  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("keydown", () => show({ target: document }));
})();
